"""Times straight-line code, for the builder. measure/hooks/pipeline.h does the same in C.

It knows no addresses but the banks that it is told, and no branch is taken.
"""

from collections.abc import Iterable

from falconet.timing.description import Description
from falconet.timing.price import FLAGS, SLOTS, TICKS, Price

LONG_AGO = -1 << 30


class Pipeline:
    """`cycles` is what the instructions have cost so far."""

    def __init__(self, description: Description) -> None:
        self.cycles = 0
        self._dual_issue = description.dual_issue
        self._previous: Price | None = None
        self._bank: int | None = None
        # In ticks: when the last instruction started, when the core is free, and each slot ready.
        self._started = self._free = 0
        self._ready = [LONG_AGO] * SLOTS
        self._has_room = False

    def branched_off(self) -> "Pipeline":
        """A copy, in which to try what comes next."""
        other = object.__new__(Pipeline)
        vars(other).update(vars(self))
        other._ready = self._ready.copy()
        return other

    def end_of(self, price: Price, bank: int | None = None) -> int:
        """The ticks spent if this instruction came next; one less if it leaves room for another."""
        start = self._start(price, bank, self._inputs_ready(price))
        added = max(0, start + TICKS * price.cycles - self._free)
        has_room = self._dual_issue and start >= self._free
        return TICKS * (self.cycles - self._overlaps(price)) + added - has_room

    def issue(self, price: Price, bank: int | None = None) -> None:
        """Two loads conflict if their `bank` is known, and equal."""
        inputs = self._inputs_ready(price)
        start = self._start(price, bank, inputs)
        is_second = start < self._free
        head_start = TICKS if price.early_slots > is_second and inputs + TICKS <= start else 0
        for slot, time in price.writes:
            self._ready[slot] = start + time - (0 if slot == FLAGS else head_start)
        free = max(self._free, start + TICKS * price.cycles)
        self.cycles += (free - self._free) // TICKS - self._overlaps(price)
        self._started, self._free, self._has_room = start, free, self._dual_issue and not is_second
        self._previous, self._bank = price, bank if price.banked else None

    def _inputs_ready(self, price: Price) -> int:
        ready = self._ready
        return max([ready[slot] - time for slot, time in price.reads], default=LONG_AGO)

    def _start(self, price: Price, bank: int | None, inputs: int) -> int:
        previous = self._previous
        if (
            self._has_room
            and previous
            and inputs <= self._started
            and not previous.unpaired_as_first & price.unpaired_as_second
            and not (price.banked and bank is not None and bank == self._bank)
        ):
            return self._started
        return max(self._free, inputs + -inputs % TICKS)

    def _overlaps(self, price: Price) -> bool:
        previous = self._previous
        if previous is None:
            return False
        is_dependent = previous.results & price.address_registers
        seconds = price.overlaps_if_dependent if is_dependent else price.overlaps_as_second
        return bool(previous.overlaps_as_first & seconds)


def cycles_of(description: Description, prices: Iterable[Price]) -> int:
    pipeline = Pipeline(description)
    for price in prices:
        pipeline.issue(price)
    return pipeline.cycles
