"""Brings instructions into the shapes that Armv6-M has, before registers are chosen.

Most overwrite their first source, name only r0 to r7, and change flags. The copies that this
adds use mov, which changes none, and most of them vanish in allocation.
"""

from collections.abc import Iterator
from dataclasses import replace

from falconet.asm.code import WORD, BuilderError, Instruction, Outer, Reg, move
from falconet.asm.liveness import Liveness
from falconet.asm.program import Program
from falconet.isa.thumb.builder.armv6m.kernel import CHANGES
from falconet.isa.thumb.builder.operands import LOW

# The addition that overwrites its first source, takes any registers and changes no flag.
QUIET_ADD = "quiet add"
ANY_REGISTERS = ("mov", QUIET_ADD, "cmp", "bl", "bx", "label")
COMMUTATIVE = ("and", "orr", "eor", "mul", "adc", QUIET_ADD)


def is_high(reg: Reg) -> bool:
    return isinstance(reg, Outer) if reg.pin is None else reg.pin not in LOW


def overwrites_source(step: Instruction) -> bool:
    match step.mnemonic, step.operands:
        case "add" | "sub", (_, _, last):
            return isinstance(last, int) and last >= 8
        case _, (_, _, Reg()):
            return True
    return False


def lower(program: Program) -> Program:
    liveness = Liveness(program)

    def change(original: Instruction) -> Iterator[Instruction]:
        kept = {reg for reg in original.uses if liveness.outlives(reg, original)}
        for quiet in _sparing_flags(original, liveness):
            for step in _on_low_registers(quiet):
                yield from _in_place(step, kept) if overwrites_source(step) else [step]

    return program.rewritten(change)


def _sparing_flags(step: Instruction, liveness: Liveness) -> Iterator[Instruction]:
    if step.sets_flags or step.mnemonic not in CHANGES:
        yield step
        return
    at_risk = CHANGES[step.mnemonic] & liveness.flags_after(step)
    result, a, b = (*step.operands, None)[:3]
    is_sum = step.mnemonic == "add" or (step.mnemonic == "sub" and isinstance(b, int))
    has_high = any(map(is_high, step.uses)) and (isinstance(b, Reg) or result is a)
    if is_sum and (at_risk or has_high):
        assert isinstance(a, Reg)
        if isinstance(b, int):
            value, b = (b if step.mnemonic == "add" else -b) & WORD, Reg()
            yield Instruction("constant", (b, value), (b,))
        assert isinstance(b, Reg)
        yield replace(step, mnemonic=QUIET_ADD, operands=(*step.defs, a, b), uses=(a, b))
    elif at_risk:
        raise BuilderError(
            f"{step.mnemonic} at {step.origin} would change flags that are read later; on Armv6-M "
            "only add, mov, constants, extensions, loads and stores leave all flags alone"
        )
    else:
        yield step


def _on_low_registers(step: Instruction) -> Iterator[Instruction]:
    compares_constant = step.mnemonic == "cmp" and len(step.uses) == 1
    if step.mnemonic in ANY_REGISTERS and not (step.sets_flags or compares_constant):
        yield step
        return
    low = {reg: Reg(reg.name) for reg in (*step.uses, *step.defs) if is_high(reg)}
    yield from (move(low[reg], reg) for reg in low if reg in step.uses)
    yield step.renamed(low)
    yield from (move(reg, low[reg]) for reg in low if reg in step.defs)


def _in_place(step: Instruction, kept: set[Reg]) -> Iterator[Instruction]:
    """`kept` are the sources that are read again later."""
    (result,), (_, a, b) = step.defs, step.operands
    assert isinstance(a, Reg)
    if step.mnemonic in COMMUTATIVE and isinstance(b, Reg) and result is not a:
        is_spare = b not in kept and not is_high(b)
        if result is b or (is_spare and (a in kept or is_high(a))):
            a, b = b, a
    target = Reg() if result is b and result is not a else result
    if target is not a:
        yield move(target, a)
    uses = (target, b) if isinstance(b, Reg) else (target,)
    yield replace(step, operands=(target, target, b), defs=(target,), uses=uses)
    if target is not result:
        yield move(result, target)
