"""All that the builder asks about a core's timing. The answers come from the core's description."""

from dataclasses import dataclass
from functools import cache

from falconet.asm.code import Instruction
from falconet.timing.description import Description, description_named
from falconet.timing.facts import Facts, Kind
from falconet.timing.pipeline import cycles_of
from falconet.timing.price import Price, price_of

# The bytes of code that a cycle is worth, where speed is the goal.
CYCLE = 64


@dataclass(frozen=True)
class Timing:
    """`pipeline` names the description, as a spec's key of that name does."""

    pipeline: str

    @property
    def description(self) -> Description:
        return description_named(self.pipeline)

    @property
    def looks_ahead(self) -> bool:
        """Whether an instruction can wait for more than its neighbour, or for any operand."""
        description = self.description
        return description.dual_issue or price_of(description, _LOAD).is_slow

    def price(self, facts: Facts) -> Price:
        return price_of(self.description, facts)

    def stalls(self, first: Price, second: Price) -> int:
        """The cycles lost because `second` comes right after `first`; negative if gained."""
        return _stalls(self.description, first, second)

    def wide_stalls_after(self, step: Instruction) -> bool:
        """Whether the next instruction takes a cycle more if it is 32 bits wide."""
        return step.loads_from_flash and self.description.fetch.flash_load_before_wide > 0

    def misalignment(self, *, at_label: bool, near_memory: bool) -> int:
        """What a 32-bit instruction costs if it is not word-aligned, in bytes of code."""
        if at_label and (cycles := self.description.branches.straddling_target):
            return CYCLE * cycles
        return self.description.fetch.misaligned_near_memory if near_memory else 0


_LOAD = Facts(4, Kind.LOAD, results=1, base=1, count=1, width=4)


@cache
def _stalls(description: Description, first: Price, second: Price) -> int:
    return cycles_of(description, (first, second)) - first.cycles - second.cycles
