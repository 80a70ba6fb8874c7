"""What a report holds. These are the fields of its JSON file."""

import tomllib
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, TypeVar

from pydantic import BaseModel

from falconet.measure.results import Measurement
from falconet.spec.model import OPERATIONS

Item = TypeVar("Item")


class Point(BaseModel):
    """One build that passed its known answers and was measured whole.

    `spec` is TOML that builds it again. `checks` holds only those that were run, each with its
    outcome: "pass", "known exposure" or "fail", which a colon and a sentence may follow.
    """

    measurement: Measurement
    spec: str
    flash_by_symbol: dict[str, int]
    checks: dict[str, str]
    on_front: bool

    @property
    def operations(self) -> tuple[str, ...]:
        """Those whose flash is counted. Not all of them need have been measured."""
        built = tomllib.loads(self.spec).get("operations", OPERATIONS)
        return tuple(name for name in OPERATIONS if name in built)


class Report(BaseModel):
    """`operation` is the one that the points were chosen for, or None to show all."""

    format_version: Literal[1] = 1
    title: str
    operation: str | None = None
    points: list[Point]


def pareto_front(items: Iterable[Item], costs: Callable[[Item], Sequence[float]]) -> list[Item]:
    """The items that no other beats, in rising order of their costs.

    One beats another if it costs less in some respect and more in none, so equals all stay.
    """
    # Whatever beats an item sorts before it, and is on the front or beaten by one that is.
    ranked = sorted(((tuple(costs(item)), item) for item in items), key=lambda pair: pair[0])
    kept: list[tuple[tuple[float, ...], Item]] = []
    for own, item in ranked:
        if not any(_beats(other, own) for other, _ in reversed(kept)):
            kept.append((own, item))
    return [item for _, item in kept]


def _beats(one: tuple[float, ...], other: tuple[float, ...]) -> bool:
    return one != other and all(a <= b for a, b in zip(one, other, strict=True))
