"""Lane complementing, from the Keccak team: chi with one NOT a row, where there is no and-not.

Six lanes are held inverted. Theta, rho and pi are linear, so it is known which words of a row are
inverted when chi reads them. `~a & b` is then an AND or an OR, unless a and b are inverted alike.
"""

from itertools import product
from typing import NamedTuple

from falconet.kernels.keccak.rounds import Position, source_of

INVERTED_LANES = frozenset({(1, 0), (2, 0), (3, 1), (2, 2), (2, 3), (0, 4)})


class Step(NamedTuple):
    """Result x is word x, XOR the AND or the OR of the two words that follow it."""

    x: int
    uses_or: bool


class Chi(NamedTuple):
    """Some results come `before` one word of the row is inverted in place, and the rest `after`."""

    before: list[Step]
    flipped: int
    after: list[Step]


def chi_of(y: int) -> Chi:
    """The steps of row y that leave just the INVERTED_LANES inverted."""
    arriving = [_arrives_inverted(x, y) for x in range(5)]
    for flipped in range(5):
        later = [inverted ^ (x == flipped) for x, inverted in enumerate(arriving)]
        steps: tuple[list[Step], list[Step]] = [], []
        for x in range(5):
            for found, inverted in zip(steps, (arriving, later), strict=True):
                own, near, far = (inverted[(x + i) % 5] for i in range(3))
                # near | ~far is the inverse of ~near & far.
                if near != far and own ^ far == ((x, y) in INVERTED_LANES):
                    found.append(Step(x, uses_or=far))
                    break
        if sum(map(len, steps)) == 5:
            return Chi(steps[0], flipped, steps[1])
    raise AssertionError(f"row {y} needs more than one NOT")


def _arrives_inverted(x: int, y: int) -> bool:
    source, _ = source_of(Position(x, y, 0))
    added = product(((source.x - 1) % 5, (source.x + 1) % 5), range(5))
    return sum(lane in INVERTED_LANES for lane in ((source.x, source.y), *added)) % 2 == 1
