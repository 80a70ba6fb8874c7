"""The code that enters and leaves a function. Only low registers, lr and pc fit push and pop."""

from collections.abc import Collection, Sequence

from falconet.asm.code import Flow, Instruction
from falconet.isa.thumb.builder.operands import LR, PC, register_name

SAVED_LOW, SAVED_HIGH = (4, 5, 6, 7), (8, 10, 11)
LONGEST_STEP = 508


class Stack:
    """From sp upwards: spilled words, frames, padding, saved high and low registers, lr."""

    def __init__(self, used: Collection[int], local: int, *, aligned: bool, short: bool) -> None:
        """If `aligned`, sp stays a multiple of 8. If `short`, bytes matter more than cycles."""
        self.high = [number for number in SAVED_HIGH if number in used]
        # The high registers pass through as many low ones.
        ranked = sorted(SAVED_LOW, key=lambda number: number not in used)
        self.low = sorted(ranked[: max(len(self.high), len(set(SAVED_LOW) & set(used)))])
        # Popping into pc takes the cycles of a pop and a bx, and one more for the push.
        self.link = [LR] if LR in used or (short and self.low) else []
        self.local = local
        if aligned and self.size % 8:
            spare = [number for number in SAVED_LOW if number not in self.low]
            if spare and not local:
                self.low = sorted([*self.low, spare[0]])
            else:
                self.local += 4

    @property
    def size(self) -> int:
        return self.local + 4 * (len(self.high) + len(self.low) + len(self.link))

    def prologue(self) -> list[Instruction]:
        return [
            *_list("push", self.low + self.link),
            *(_copy(low, high) for low, high in zip(self.low, self.high, strict=False)),
            *_list("push", self.low[: len(self.high)]),
            *self._adjust("sub"),
        ]

    def epilogue(self) -> list[Instruction]:
        code = [
            *self._adjust("add"),
            *_list("pop", self.low[: len(self.high)]),
            *(_copy(high, low) for low, high in zip(self.low, self.high, strict=False)),
            *_list("pop", self.low + [PC] * len(self.link)),
            *([] if self.link else [Instruction("bx", ("lr",))]),
        ]
        code[-1].flow = Flow.RETURN
        return code

    def _adjust(self, mnemonic: str) -> list[Instruction]:
        amounts = (min(LONGEST_STEP, left) for left in range(self.local, 0, -LONGEST_STEP))
        return [Instruction(mnemonic, ("sp", amount)) for amount in amounts]


def _copy(result: int, source: int) -> Instruction:
    return Instruction("mov", (register_name(result), register_name(source)))


def _list(mnemonic: str, numbers: Sequence[int]) -> list[Instruction]:
    names = ", ".join(map(register_name, numbers))
    return [Instruction(mnemonic, (f"{{{names}}}",))] if numbers else []
