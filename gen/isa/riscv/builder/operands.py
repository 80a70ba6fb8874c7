"""RV32's registers, and the ilp32 calling convention."""

from falconet.asm.code import Registers

NAMES = (
    *("zero", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1"),
    *(f"a{i}" for i in range(8)),
    *(f"s{i}" for i in range(2, 12)),
    *(f"t{i}" for i in range(3, 7)),
)
RA = 1
ARGUMENTS = tuple(range(10, 18))
TEMPORARIES = (5, 6, 7, 28, 29, 30, 31)
CALLEE_SAVED = (8, 9, *range(18, 28))
# The registers that every compressed instruction can name.
COMPRESSED = range(8, 16)
# What an instruction can hold as a constant or as an offset.
IMMEDIATES = range(-2048, 2048)

# gp and tp belong to the platform.
REGISTERS = Registers(
    names=NAMES,
    usable=tuple(sorted((RA, *ARGUMENTS, *TEMPORARIES, *CALLEE_SAVED))),
    arguments=ARGUMENTS,
    caller_saved=(*ARGUMENTS, *TEMPORARIES, RA),
    link=RA,
)


def split_constant(value: int) -> tuple[int, int]:
    """The operands of the lui and of the addi that make a word."""
    low = (value + 2048) % 4096 - 2048
    return (value - low) >> 12 & 0xFFFFF, low
