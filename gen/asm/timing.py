"""All that the builder asks about a core's timing."""

from dataclasses import dataclass

from falconet.asm.code import Instruction


@dataclass(frozen=True)
class Usage:
    """What an instruction does once it has registers. Each set has a bit for each register.

    `reads` and `writes` also have bits for flags and other state. `address` are the registers from
    which a load or store makes its address. One that is `wide` has no 16-bit encoding.
    """

    step: Instruction
    reads: int
    writes: int
    address: int
    wide: bool
    accesses: bool
    stores: bool
    # It loads one register.
    single_load: bool
    # Its offset is a register.
    indexed: bool
    # It moves its base register.
    advances: bool
    from_flash: bool


class Timing:
    """A core on which neither order nor width matters. Other cores override what does."""

    def stalls(self, first: Usage, second: Usage) -> int:
        """The cycles lost because `second` comes right after `first`; negative if gained."""
        return 0

    def wide_stalls_after(self, step: Instruction) -> bool:
        """Whether the next instruction takes a cycle more if it is 32 bits wide."""
        return False

    def misalignment(self, *, at_label: bool, near_memory: bool) -> int:
        """What a 32-bit instruction costs if it is not word-aligned, in bytes of code."""
        return 0


# The bytes of code that a cycle is worth, where speed is the goal.
CYCLE = 64
