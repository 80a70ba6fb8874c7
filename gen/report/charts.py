"""Sorts a report's points into charts. Only comparable builds share an axis or a Pareto front."""

from collections.abc import Sequence
from dataclasses import dataclass

from falconet.report.peers import PeerMark, peer_marks
from falconet.report.points import Point, Report, pareto_front
from falconet.report.words import scheme_title, series_of, target_title
from falconet.spec.model import OPERATIONS

# The fields of an operation's cost that can rank builds, best first, and what they are called.
UNITS = {"cycles": "Cycles (est.)", "instructions": "Instructions", "seconds": "Time, ms"}


@dataclass(frozen=True)
class Mark:
    """One build in one chart. `index` is its place in the report."""

    index: int
    name: str
    flash_bytes: int
    ram_bytes: int
    cost: float
    known_exposure: bool


@dataclass(frozen=True)
class Series:
    """Interchangeable builds. `front` is their Pareto front over flash, RAM and cost."""

    title: str
    marks: tuple[Mark, ...]
    front: tuple[Mark, ...]


@dataclass(frozen=True)
class Chart:
    """One operation on one target. `conditions` are those that all its series share."""

    operation: str
    target: str
    unit: str
    conditions: str
    series: tuple[Series, ...]
    peers: tuple[PeerMark, ...]

    @property
    def name(self) -> str:
        return f"{self.operation}-{self.target}"

    @property
    def title(self) -> str:
        place = "the host" if self.target == "host" else f"the {target_title(self.target)}"
        return f"{self.operation.capitalize()} on {place}"

    @property
    def marks(self) -> list[Mark]:
        return [mark for series in self.series for mark in series.marks]


def charts_of(report: Report) -> list[Chart]:
    charts = []
    for operation in [report.operation] if report.operation else reversed(OPERATIONS):
        by_target: dict[str, dict[int, Point]] = {}
        for index, point in enumerate(report.points):
            if operation in point.measurement.operations:
                by_target.setdefault(point.measurement.target, {})[index] = point
        charts += [_chart(operation, target, own) for target, own in by_target.items()]
    return charts


def with_fronts(title: str, points: Sequence[Point]) -> Report:
    """A report on all operations. A point is `on_front` if it is on any one's Pareto front."""
    charts = charts_of(Report(title=title, points=list(points)))
    best = {mark.index for chart in charts for series in chart.series for mark in series.front}
    marked = [point.model_copy(update={"on_front": i in best}) for i, point in enumerate(points)]
    return Report(title=title, points=marked)


def _chart(operation: str, target: str, points: dict[int, Point]) -> Chart:
    costs = [point.measurement.operations[operation] for point in points.values()]
    unit = next(unit for unit in UNITS if all(getattr(cost, unit) is not None for cost in costs))
    groups: dict[tuple[str, ...], list[Mark]] = {}
    for (index, point), cost in zip(points.items(), costs, strict=True):
        build = point.measurement
        figures = build.flash_bytes, build.ram_bytes(operation), getattr(cost, unit)
        mark = Mark(index, build.name, *figures, build.known_exposure)
        groups.setdefault(_conditions(point), []).append(mark)

    shared = [word for word in next(iter(groups)) if all(word in other for other in groups)]
    series = tuple(
        Series(
            title="; ".join(
                ["Falconet", *(word for word in conditions if word not in shared)]
            ).replace(";", ":", 1),
            marks=tuple(marks),
            front=tuple(
                pareto_front(marks, lambda mark: (mark.flash_bytes, mark.ram_bytes, mark.cost))
            ),
        )
        for conditions, marks in groups.items()
    )
    peers = tuple(peer_marks(list(points.values()), operation, unit))
    return Chart(operation, target, unit, "; ".join(shared), series, peers)


def _conditions(point: Point) -> tuple[str, ...]:
    """What must be equal before one build can be said to beat another."""
    build = point.measurement
    place = [build.device] if build.device else []
    # A target with several pipelines has cycles that cannot be compared.
    if (model := build.timing_model) and not build.target.startswith(model.name):
        place.append(model.title)
    if build.clock_hz:
        place.append(f"{build.clock_hz / 1e6:g} MHz")
    if build.cycles_are_estimates:
        waits = build.wait_states or "no"
        place.append(f"{waits} wait state{'' if waits == 1 else 's'}")
    words = (
        f"{scheme_title(build.scheme)}-{build.degree}",
        ", ".join(place),
        f"flash holds {series_of(point.operations)}",
    )
    return tuple(filter(None, words))
