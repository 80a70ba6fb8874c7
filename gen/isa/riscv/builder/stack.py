"""The code that enters and leaves a function."""

from collections.abc import Collection

from falconet.asm.code import Flow, Frame, Instruction, Memory
from falconet.isa.riscv.builder.operands import CALLEE_SAVED, NAMES, RA

ALIGNMENT = 16
# The most that one instruction moves sp by, either way, and the reach of a compressed store.
LONGEST_STEP, COMPRESSED_REACH = 2032, 256


def _aligned(size: int) -> int:
    return size + -size % ALIGNMENT


class Stack:
    """From sp upwards: spilled words, frames, padding, saved registers."""

    def __init__(self, used: Collection[int], local: int, *, short: bool) -> None:
        """If `short`, bytes matter more than cycles."""
        self.saved = [number for number in (RA, *CALLEE_SAVED) if number in used]
        self.size = _aligned(local + 4 * len(self.saved))
        # In a large frame sp stops on its way, so that the saved registers are within reach.
        at_once = self.size <= (COMPRESSED_REACH if short else LONGEST_STEP)
        self.first = self.size if at_once else _aligned(4 * len(self.saved))

    def prologue(self) -> list[Instruction]:
        rest = self.size - self.first
        return [*_adjust(self.first, -1), *self._each("sw"), *_adjust(rest, -1)]

    def epilogue(self, leaving: Instruction) -> list[Instruction]:
        mnemonic, operands = ("tail", leaving.operands) if leaving.operands else ("jr", ("ra",))
        return [
            *_adjust(self.size - self.first, 1),
            *self._each("lw"),
            *_adjust(self.first, 1),
            Instruction(mnemonic, operands, flow=Flow.RETURN),
        ]

    def _each(self, mnemonic: str) -> list[Instruction]:
        return [
            Instruction(
                mnemonic, (NAMES[number], Memory(Frame(self.first - 4 * i))), loads=mnemonic == "lw"
            )
            for i, number in enumerate(self.saved, 1)
        ]


def _adjust(size: int, sign: int) -> list[Instruction]:
    amounts = (min(LONGEST_STEP, left) for left in range(size, 0, -LONGEST_STEP))
    return [Instruction("addi", ("sp", "sp", sign * amount)) for amount in amounts]
