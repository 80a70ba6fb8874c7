"""When an instruction has a compressed, 16-bit encoding."""

from falconet.asm.code import Assignment, Flags, Flow, Form, Frame, Instruction, Memory, Reg
from falconet.asm.encoding import Encoding
from falconet.asm.widths import Sized
from falconet.isa.instruction import Instruction as Decoded
from falconet.isa.riscv.builder.operands import COMPRESSED
from falconet.isa.riscv.builder.syntax import Printer
from falconet.isa.riscv.facts import facts_of
from falconet.timing.facts import Facts

SMALL = range(-32, 32)
# How far a compressed branch and a compressed jump go either way.
BRANCH_REACH, JUMP_REACH = 256, 2048
# These are an auipc and a jalr, which reach any address.
FAR_CALLS = ("call", "tail")


def _form(*low: Reg, same: tuple[Reg, Reg] | None = None) -> Form:
    return Form(low, same, among=COMPRESSED)


class Compressed(Encoding):
    def forms(self, step: Instruction, live_flags: Flags) -> list[Form]:
        match step.mnemonic, step.operands:
            case "mov" | "j" | "jr", _:
                return [_form()]
            case "jal", _ if step.flow is Flow.SUBROUTINE:
                return [_form()]
            case "li", (_, int(value)) if value in SMALL:
                return [_form()]
            case "lui", (_, int(value)) if (value ^ 0x80000) - 0x80000 in SMALL:
                return [_form()]
            case "beq" | "bne", (Reg() as a, "zero", _):
                return [_form(a)]
            case "address", (Reg() as result, _):
                return [_form(result)]
            case "lw" | "sw", (value, Memory(base, int(offset))):
                if isinstance(base, Frame):
                    return [_form()] if base.offset + offset in range(0, 256, 4) else []
                fits = offset in range(0, 128, 4)
                return [_form(value, base)] if isinstance(value, Reg) and fits else []
            case "addi", ("sp", "sp", int(value)) if value in range(-512, 512, 16):
                return [_form()]
            case "addi", (Reg() as result, "sp", int(value)) if value in range(4, 1024, 4):
                return [_form(result)]
            case "add", (Reg() as result, Reg() as a, "sp"):
                return [_form(same=(result, a))]
            case _, (Reg() as result, Reg() as a, Reg() | int() as b):
                return _in_place_forms(step.mnemonic, result, a, b)
        return []

    def sizes(self, step: Instruction, form: Form | None) -> tuple[int, ...]:
        if step.flow is Flow.LABEL:
            return (0,)
        return (8,) if step.mnemonic in FAR_CALLS else (2, 4) if form else (4,)

    def facts(self, step: Instruction, assignment: Assignment, size: int) -> Facts:
        (line,) = Printer("", assignment).lines(Sized(step, (4,), size=4))
        return facts_of(Decoded(size, line.mnemonic, line.mnemonic, line.operands))

    def reaches(self, branch: Instruction, size: int, distance: int) -> bool:
        """A conditional branch that falls short even at 32 bits is mended by another pass."""
        reach = BRANCH_REACH if branch.flow is Flow.BRANCH else JUMP_REACH
        return size == 4 or -reach <= distance < reach


def _in_place_forms(name: str, result: Reg, a: Reg, b: Reg | int) -> list[Form]:
    if isinstance(b, Reg):
        overwritten = (a,) if name == "sub" else (a, b)
        low = () if name == "add" else (result, a, b)
        has_form = name in ("add", "sub", "and", "or", "xor")
        return [_form(*low, same=(result, reg)) for reg in overwritten if has_form]
    if name == "slli" or (name == "addi" and b in SMALL):
        return [_form(same=(result, a))]
    if name in ("srli", "srai") or (name == "andi" and b in SMALL):
        return [_form(result, a, same=(result, a))]
    return []
