"""Reads Thumb instructions, with Capstone. It owes nothing to the builder, and so can check it."""

import struct
from functools import cache

import capstone

from falconet.isa.instruction import Instruction
from falconet.isa.thumb.registers import CONDITIONS

# The name of all that Armv8.1-M added to the integer instructions.
ARMV8_1_M = "(Armv8.1-M)"

_DISASSEMBLER = capstone.Cs(
    capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS | capstone.CS_MODE_V8
)
_OLDER_DISASSEMBLER = capstone.Cs(
    capstone.CS_ARCH_ARM, capstone.CS_MODE_THUMB | capstone.CS_MODE_MCLASS
)


def _is_armv8_1_m(first: int, second: int) -> bool:
    """These reuse encodings of `orrs` and `blx`, and Capstone and Unicorn take some for those."""
    long_shift_or_select = first >> 4 == 0xEA5 and (second & 0xD == 0xD or second >> 15 == 1)
    loop = first >> 11 == 0x1E and second & 0xD001 == 0xC001
    return long_shift_or_select or loop


@cache
def decode(code: bytes, address: int = 0) -> Instruction:
    """Exactly one instruction, read as if outside any `it` block."""
    if len(code) == 2 and code[1] == 0xBF and (mask := code[0] & 15):
        # Capstone would apply this condition to whatever it is given next.
        first, count = code[0] >> 4, 5 - (mask & -mask).bit_length()
        arms = "".join("te"[(mask >> 3 - i ^ first) & 1] for i in range(count - 1))
        return Instruction(2, f"it{arms}", f"it{arms}", list(CONDITIONS)[first])
    if len(code) == 4 and _is_armv8_1_m(*struct.unpack("<HH", code)):
        return Instruction(4, ARMV8_1_M, ".inst", f"0x{code.hex()}")
    # Only its Armv8 mode knows the conversions that the Cortex-M7 added.
    for disassembler in (_OLDER_DISASSEMBLER, _DISASSEMBLER):
        for _, _, mnemonic, text in disassembler.disasm_lite(code, address, 1):
            if not mnemonic.startswith(("cdp", "mcr", "mrc")):
                return Instruction(len(code), mnemonic.partition(".")[0], mnemonic, text)
    return Instruction(len(code), "", ".inst", f"0x{code.hex()}")


def number(operand: str) -> int:
    return int(operand.rpartition("#")[2], 0)
