"""Other implementations' figures, and which of them may stand beside our builds."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from pydantic import BaseModel, ConfigDict

from falconet.locations import SPECS
from falconet.report.points import Point
from falconet.report.words import scheme_title, series_of


class _Data(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class _Image(_Data):
    """`operations` is empty where the source does not say what its figure holds."""

    operations: tuple[str, ...] = ()
    flash_bytes: int


class _Cost(_Data):
    cycles: int | None = None
    instructions: int | None = None
    ram_bytes: int | None = None
    also_beside: tuple[str, ...] = ()


class _Peer(_Data):
    name: str
    source: str
    modelled: bool
    note: str = ""
    scheme: str
    target: str
    degree: int
    images: tuple[_Image, ...] = ()
    operations: dict[str, _Cost]


@dataclass(frozen=True)
class PeerMark:
    """`cost` is in the chart's unit. `differences` are from the builds that it stands beside."""

    name: str
    source: str
    cost: int
    flash_bytes: int | None
    ram_bytes: int | None
    differences: tuple[str, ...]


@cache
def _peers() -> list[_Peer]:
    table = tomllib.loads((SPECS / "peers.toml").read_text(encoding="utf-8"))
    return [_Peer.model_validate(peer) for peer in table["peers"]]


def peer_marks(points: Sequence[Point], operation: str, unit: str) -> list[PeerMark]:
    """The figures for this operation and unit, at the target, degree and scheme of some build."""
    marks = []
    for peer in _peers():
        cost = peer.operations.get(operation)
        if cost is None or (figure := getattr(cost, unit, None)) is None:
            continue
        beside: dict[_Image | None, list[Point]] = {}
        for point in points:
            build = point.measurement
            alike = (build.target, build.degree) == (peer.target, peer.degree)
            if alike and build.scheme in (peer.scheme, *cost.also_beside):
                beside.setdefault(_nearest_image(peer, operation, point), []).append(point)
        for image, ours in beside.items():
            method = "in our model" if peer.modelled else "as published"
            marks.append(
                PeerMark(
                    name=peer.name,
                    source=f"{peer.source}, {method}",
                    cost=figure,
                    flash_bytes=image.flash_bytes if image else None,
                    ram_bytes=cost.ram_bytes,
                    differences=_differences(peer, image, ours),
                )
            )
    return marks


def _nearest_image(peer: _Peer, operation: str, point: Point) -> _Image | None:
    """Of the peer's programs with this operation, the one whose operations are nearest to ours."""
    ours = set(point.operations)
    usable = [image for image in peer.images if operation in (image.operations or [operation])]
    return min(usable, key=lambda image: len(ours ^ set(image.operations)), default=None)


def _differences(peer: _Peer, image: _Image | None, ours: list[Point]) -> tuple[str, ...]:
    found = []
    if any(point.measurement.scheme != peer.scheme for point in ours):
        found.append(f"its scheme is {scheme_title(peer.scheme)}")
    if any(point.measurement.wait_states for point in ours):
        found.append("at zero wait states" if peer.modelled else "not on this device")
    if image is None:
        found.append("flash unknown")
    elif not image.operations:
        found.append("its flash may hold other operations")
    elif any(point.operations != image.operations for point in ours):
        found.append(f"its flash holds {series_of(image.operations)}")
    return (*found, *filter(None, [peer.note]))
