"""Orders a block for a core on which results take several cycles, or instructions issue in pairs.

It is a list scheduler with a beam search: it plays the most promising orders through the core's
pipeline, one instruction at a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nsmallest

from falconet.asm.code import set_bits
from falconet.asm.nodes import Node
from falconet.timing.description import Description
from falconet.timing.pipeline import Pipeline
from falconet.timing.price import TICKS

# How far an instruction may run ahead of the first that still waits.
WINDOW = 24
# How many orders are kept at each step.
BEAM = 6
# Of two orders that are equally far, the better has put more behind it that is hard to place. In
# ticks: for an instruction that cannot pair with its like, and for one with a slow result.
UNPAIRABLE, SLOW = 0.5, 0.25


@dataclass(frozen=True)
class _Order:
    """`placed` has a bit for each node. `trail` is the last of them, with the trail before it."""

    pipeline: Pipeline
    placed: int = 0
    credit: float = 0
    trail: "tuple[int, _Order] | None" = None


def _bank(node: Node) -> int | None:
    return node.place.bank if node.place else None


def cycles_in_order(nodes: Sequence[Node], description: Description) -> int:
    pipeline = Pipeline(description)
    for node in nodes:
        pipeline.issue(node.price, _bank(node))
    return pipeline.cycles


def scheduled(nodes: list[Node], description: Description) -> list[Node]:
    """The given order stays, unless another is faster."""
    after = [
        sum(1 << i for i in range(max(0, j - WINDOW), j) if not nodes[i].may_swap(node))
        for j, node in enumerate(nodes)
    ]
    banks = list(map(_bank, nodes))
    credits = [
        UNPAIRABLE * bool(price.unpaired_as_first & price.unpaired_as_second)
        + SLOW * price.is_slow
        - TICKS * (1 - price.cycles)
        for price in (node.price for node in nodes)
    ]
    everything = (1 << len(nodes)) - 1
    beam = [_Order(Pipeline(description))]
    for _ in nodes:
        # For each set of placed nodes, the best way to it.
        best: dict[int, tuple[float, int, int, int]] = {}
        for rank, order in enumerate(beam):
            waiting = everything & ~order.placed
            first = (waiting & -waiting).bit_length() - 1
            for offset in set_bits(waiting >> first & (1 << WINDOW) - 1):
                if not after[index := first + offset] & waiting:
                    end = order.pipeline.end_of(nodes[index].price, banks[index])
                    placed = order.placed | 1 << index
                    step = (end - order.credit - credits[index], placed, rank, index)
                    best[placed] = min(step, best.get(placed, step))
        steps = [(beam[rank], index) for *_, rank, index in nsmallest(BEAM, best.values())]
        beam = []
        for order, index in steps:
            pipeline = order.pipeline.branched_off()
            pipeline.issue(nodes[index].price, banks[index])
            credit = order.credit + credits[index]
            beam.append(_Order(pipeline, order.placed | 1 << index, credit, (index, order)))
    if beam[0].pipeline.cycles >= cycles_in_order(nodes, description):
        return nodes
    backwards, trail = [], beam[0].trail
    while trail:
        backwards.append(nodes[trail[0]])
        trail = trail[1].trail
    return backwards[::-1]
