"""The class and the operands of each RV32 instruction, for the timing models."""

from functools import cache

from falconet.isa.instruction import Instruction
from falconet.isa.riscv.decoder import BRANCH, LOAD, STORE, WIDTHS, base_form
from falconet.timing.facts import Facts, Jump, Kind

_KINDS = {
    "mul": Kind.MULTIPLY,
    **dict.fromkeys(("mulh", "mulhu", "mulhsu"), Kind.LONG_MULTIPLY),
    **dict.fromkeys(("div", "divu", "rem", "remu"), Kind.DIVIDE),
}
_JUMPS = {"jal": Jump.DIRECT, "jalr": Jump.REGISTER, "mret": Jump.REGISTER}


def _bits(*registers: int) -> int:
    """x0 holds no value, so nothing waits for it."""
    return sum({1 << register for register in registers}) & ~1


@cache
def facts_of(instruction: Instruction) -> Facts:
    """What the decoder does not know counts as a computation; the emulator refuses it."""
    form = base_form(instruction)
    if LOAD.fullmatch(form.name) or STORE.fullmatch(form.name):
        return Facts(
            instruction.size,
            Kind.LOAD if form.name[0] == "l" else Kind.STORE,
            results=_bits(form.result),
            sources=_bits(*form.sources[:-1]),
            count=1,
            width=WIDTHS[form.name[1]],
            base=form.sources[-1],
            offset=form.immediate or 0,
        )
    jump = Jump.CONDITIONAL if BRANCH.fullmatch(form.name) else _JUMPS.get(form.name, Jump.NONE)
    return Facts(
        instruction.size,
        _KINDS.get(form.name, Kind.ALU),
        jump,
        links=jump != Jump.NONE and form.result != 0,
        results=_bits(form.result),
        sources=_bits(*form.sources),
    )
