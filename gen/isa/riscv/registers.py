"""RISC-V's registers as slots: x0 to x31, under the names of the calling convention."""

import re

from falconet.isa.instruction import Instruction

NAMES = (
    *("zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1"),
    *(f"a{n}" for n in range(8)),
    *(f"s{n}" for n in range(2, 12)),
    *(f"t{n}" for n in range(3, 7)),
)
REGISTERS = {name: slot for slot, name in enumerate(NAMES)}


def slots_named(instruction: Instruction) -> set[int]:
    words = re.findall(r"\w+", instruction.text)
    return {REGISTERS[word] for word in words if word in REGISTERS}
