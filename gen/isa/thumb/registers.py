"""Thumb's registers as slots: r0 to r15, then s0 to s31, then the flags."""

import re

from falconet.isa.flow import FLAG_C, FLAG_N, FLAG_V, FLAG_Z
from falconet.isa.instruction import Instruction

SP, LR, PC, S0 = 13, 14, 15, 16
_NAMED = ("sb", "sl", "fp", "ip", "sp", "lr", "pc")
# The core registers, as the decoder spells them.
REGISTERS = {name: n for n, name in enumerate((*(f"r{n}" for n in range(9)), *_NAMED))}

_TESTED_FLAGS = {
    ("eq", "ne"): [FLAG_Z],
    ("hs", "lo"): [FLAG_C],
    ("mi", "pl"): [FLAG_N],
    ("vs", "vc"): [FLAG_V],
    ("hi", "ls"): [FLAG_C, FLAG_Z],
    ("ge", "lt"): [FLAG_N, FLAG_V],
    ("gt", "le"): [FLAG_N, FLAG_V, FLAG_Z],
    ("al", "nv"): [],
}
# In the order of their encodings.
CONDITIONS = {name: flags for names, flags in _TESTED_FLAGS.items() for name in names}


def slots_of(operand: str) -> list[int]:
    """The words of a register, lowest first; none if this is not a register."""
    if operand in REGISTERS:
        return [REGISTERS[operand]]
    found = re.fullmatch(r"([sd])(\d+)(?:\[([01])\])?", operand)
    if found is None:
        return []
    if found[1] == "s":
        return [S0 + int(found[2])]
    pair = [S0 + 2 * int(found[2]), S0 + 2 * int(found[2]) + 1]
    if pair[1] >= FLAG_N:
        raise KeyError(operand)
    return pair if found[3] is None else [pair[int(found[3])]]


def all_slots(operands: list[str]) -> list[int]:
    return [slot for operand in operands for slot in slots_of(operand)]


def slots_named(instruction: Instruction) -> set[int]:
    words = re.findall(r"\w+", instruction.text)
    return {REGISTERS[word] for word in words if word in REGISTERS}
