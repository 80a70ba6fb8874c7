"""Finds the best build within a budget, or else the one that misses it by least."""

from dataclasses import dataclass, replace
from math import floor, inf

import numpy as np

from falconet.explore.prediction import FLASH, RAM, SPEED, Indices, Numbers
from falconet.explore.search import DEFAULT_EFFORT, Search
from falconet.explore.trials import Trial
from falconet.spec.model import Spec

# What decides between two builds that fit, by what is minimised.
PRIORITIES = {
    "speed": (SPEED, FLASH, RAM),
    "flash": (FLASH, SPEED, RAM),
    "ram": (RAM, SPEED, FLASH),
}
BATCH = 4


@dataclass(frozen=True)
class Limits:
    """The limits of a budget: bytes, and cycles or instructions. A missing limit is infinite."""

    flash: float
    speed: float
    ram: float
    minimize: str
    unit: str = "cycles"

    @property
    def untimed(self) -> "Limits":
        return replace(self, speed=inf)

    def ranks(self, goals: Numbers) -> Numbers:
        """A sort key for each build, compared from the left.

        The first column is 0 if the build fits. Otherwise it is the largest fraction by which the
        build exceeds a limit.
        """
        excess = (goals / [self.flash, self.speed, self.ram] - 1).max(axis=1, initial=0)
        return np.column_stack([excess, goals[:, PRIORITIES[self.minimize]]])

    def rank(self, trial: Trial) -> tuple[float, ...]:
        costs = trial.costs
        goals = [costs.flash, costs.speed, costs.peak_ram + costs.code_ram]
        return tuple(self.ranks(np.array([goals], dtype=np.float64))[0].tolist())

    def admit(self, trial: Trial) -> bool:
        return self.rank(trial)[0] == 0


def limits_of(spec: Spec) -> Limits:
    """The budget's limits, capped by the device's flash and RAM."""
    budget, device, title = spec.budget, spec.profile, spec.core.title
    for key in ("time", "cycles"):
        if getattr(budget, key) is not None and not spec.counts_cycles:
            raise spec.error(
                f"budget.{key}",
                f"there are no cycles for a {title}, and so no times. Limit its instructions.",
            )
    if budget.instructions is not None and spec.core.strict_timing:
        raise spec.error(
            "budget.instructions", f"a {title} is ranked by cycles. Limit its cycles or its time."
        )
    if budget.instructions is not None and (budget.time or budget.cycles):
        raise spec.error(
            "budget.instructions",
            "a search ranks by one unit, and this budget has cycles or a time too. Leave one out.",
        )
    from_time = None
    if budget.time is not None and spec.clock_hz is not None:
        from_time = max(1, floor(round(budget.time * spec.clock_hz, 3)))
    speed = _least(from_time, budget.cycles, budget.instructions)
    wish = budget.minimize or ("speed" if speed == inf else "flash")
    return Limits(
        flash=_least(budget.flash, device.flash_bytes if device else None),
        speed=speed,
        ram=_least(budget.ram, device.ram_bytes if device else None),
        minimize=wish if wish in PRIORITIES else "speed",
        unit=spec.speed_unit,
    )


def _least(*limits: int | None) -> float:
    return min((limit for limit in limits if limit is not None), default=inf)


def best_build(search: Search, limits: Limits, effort: int | None = None) -> Trial | None:
    """Measure the most promising builds until no other can win. None if none could be built."""
    last = search.effort + (effort or DEFAULT_EFFORT[search.operation])
    while True:
        best = min(search.trials.values(), key=limits.rank, default=None)
        hopeful = rivals(search, limits, best)
        if not len(hopeful) or search.effort >= last:
            return best
        predicted = search.predicted()
        likely, at_best = limits.ranks(predicted), limits.ranks(search.yardstick.at_best(predicted))
        # Take the best by its prediction, then those that are best if predictions err their way.
        picks = [*_sorted(likely, hopeful)[:1], *_sorted(at_best, hopeful)[:BATCH]]
        search.measure(list(dict.fromkeys(map(int, picks)))[: min(BATCH, last - search.effort)])


def rivals(search: Search, limits: Limits, best: Trial | None) -> Indices:
    """The untried candidates that may be better, within the margins of a prediction."""
    untried = np.flatnonzero(search.untried)
    if best is None:
        return untried
    # If the best build does not fit, compare only by how far each build misses the budget.
    rank = limits.rank(best)[: None if limits.admit(best) else 1]
    at_best = limits.ranks(search.yardstick.at_best(search.predicted()[untried]))
    return untried[np.flatnonzero([tuple(row) < rank for row in at_best[:, : len(rank)].tolist()])]


def _sorted(ranks: Numbers, rows: Indices) -> Indices:
    return rows[np.lexsort(ranks[rows].T[::-1])]
