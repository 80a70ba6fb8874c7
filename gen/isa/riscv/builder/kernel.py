"""What a description for RV32IMC writes to."""

from falconet.asm.code import (
    WORD,
    BuilderError,
    Flow,
    Frame,
    Instruction,
    Label,
    Memory,
    Reg,
    registers_in,
)
from falconet.asm.composed import Binary, ComposedKernel, signed
from falconet.isa.riscv.builder.operands import IMMEDIATES, REGISTERS, split_constant

MNEMONICS = {
    "orr": "or",
    "eor": "xor",
    "lsl": "sll",
    "lsr": "srl",
    "asr": "sra",
    "ldr": "lw",
    "ldrh": "lhu",
    "ldrsh": "lh",
    "ldrb": "lbu",
    "ldrsb": "lb",
    "str": "sw",
    "strh": "sh",
    "strb": "sb",
}
WITH_IMMEDIATE = {
    **{name: name + "i" for name in ("add", "and", "or", "xor", "sll", "srl", "sra", "slt")},
    "sltu": "sltiu",
}
# For each of Arm's names for a comparison: the branch, and whether its operands trade places.
CONDITIONS = {
    "eq": ("beq", False),
    "ne": ("bne", False),
    "lt": ("blt", False),
    "ge": ("bge", False),
    "gt": ("blt", True),
    "le": ("bge", True),
    "lo": ("bltu", False),
    "hs": ("bgeu", False),
    "hi": ("bltu", True),
    "ls": ("bgeu", True),
}


class Kernel(ComposedKernel):
    registers = REGISTERS
    JUMP, CALL, JUMP_TO_REGISTER = "j", "call", "jr"

    slt, sltu = Binary(), Binary()
    mulh, mulhu, mulhsu = Binary(), Binary(), Binary()
    div, divu, rem, remu = Binary(), Binary(), Binary(), Binary()

    def _is_cheap(self, value: int) -> bool:
        return 0 in split_constant(value)

    def _source(self, value: Reg | int) -> Reg | str:
        return "zero" if value == 0 else self._in_register(value)

    def _operate(self, mnemonic: str, result: Reg, *sources: Reg | int | str) -> None:
        self.emit(Instruction(mnemonic, (result, *sources), (result,), registers_in(*sources)))

    def _unary(self, name: str, result: Reg, a: Reg) -> None:
        if name == "mvn":
            self.eor(a, -1, into=result)
        elif name == "uxtb":
            self.and_(a, 0xFF, into=result)
        else:
            unused = 16 if name.endswith("h") else 24
            (self.asr if name.startswith("s") else self.lsr)(
                self.lsl(a, unused), unused, into=result
            )

    def _binary(self, name: str, result: Reg, a: Reg, b: Reg | int) -> None:
        mnemonic = MNEMONICS.get(name, name)
        if name == "rsb":
            self._operate("sub", result, self._source(b), a)
        elif name == "bic":
            self.and_(a, b ^ WORD if isinstance(b, int) else self.mvn(b), into=result)
        elif name == "ror":
            # A shift takes its count modulo 32.
            back = 32 - b if isinstance(b, int) else self.rsb(b, 0)
            self.orr(self.lsr(a, b), self.lsl(a, back), into=result)
        elif isinstance(b, Reg):
            self._operate(mnemonic, result, a, b)
        elif name == "sub":
            self.add(a, -b & WORD, into=result)
        elif mnemonic in WITH_IMMEDIATE and signed(b) in IMMEDIATES:
            self._operate(WITH_IMMEDIATE[mnemonic], result, a, signed(b))
        else:
            self._operate(mnemonic, result, a, self._source(b))

    def _access(self, name: str, value: Reg | int, memory: Memory) -> None:
        base, offset, loads = memory.base, memory.offset, name.startswith("ld")
        if memory.mode == "post":
            assert isinstance(base, Reg)
            self._access(name, value, Memory(base, size=memory.size))
            self.add(base, offset, into=base)
            return
        if not isinstance(base, Frame) and not (isinstance(offset, int) and offset in IMMEDIATES):
            near = 0 if isinstance(offset, Reg) else split_constant(offset)[1]
            far = offset if isinstance(offset, Reg) else offset - near
            base, offset = self.add(base, far), near
        operand = self._source(value)
        defs, stored = (registers_in(operand), ()) if loads else ((), registers_in(operand))
        operands = (operand, Memory(base, offset, size=memory.size))
        uses = stored + registers_in(base)
        self.emit(Instruction(MNEMONICS[name], operands, defs, uses, loads=loads))

    def _branch_if(
        self, label: Label, condition: str, compared: tuple[Reg, Reg | int] | None, comment: str
    ) -> None:
        if condition not in CONDITIONS:
            raise BuilderError(f'unknown condition "{condition}"')
        if compared is None:
            raise BuilderError("RISC-V has no flags: give the branch the values to compare")
        mnemonic, swapped = CONDITIONS[condition]
        sources = [self._source(value) for value in compared][:: -1 if swapped else 1]
        uses = registers_in(*sources)
        self.emit(
            Instruction(mnemonic, (*sources, label), (), uses, flow=Flow.BRANCH, comment=comment)
        )

    def _count_down(self, counter: Reg) -> None:
        self.sub(counter, 1, into=counter)

    def _branch_if_rounds_left(self, label: Label, counter: Reg) -> None:
        self.branch(label, "ne", counter)
