"""Orders straight-line code by a core's timing.

Registers are already chosen, and instructions move only past those that they are independent of.
Where only neighbours affect each other, an instruction or a run of loads moves if that saves a
cycle. Other cores get the scheduler of schedule.py.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

from falconet.asm.code import Assignment, Code
from falconet.asm.encoding import Encoding
from falconet.asm.nodes import Node, is_fixed, node_of
from falconet.asm.schedule import scheduled
from falconet.asm.timing import Timing

# How many places an instruction may move at a time.
REACH = 48


def reorder(code: Code, assignment: Assignment, encoding: Encoding, timing: Timing) -> Code:
    result: Code = []
    for fixed, group in groupby(code, key=lambda entry: is_fixed(entry[0])):
        block = list(group)
        result += block if fixed else _reorder_block(block, assignment, encoding, timing)
    return result


def _reorder_block(block: Code, assignment: Assignment, encoding: Encoding, timing: Timing) -> Code:
    nodes = [node_of(step, flags, assignment, encoding, timing) for step, flags in block]
    if timing.looks_ahead:
        nodes = scheduled(nodes, timing.description)
    else:
        # Every move saves a cycle, so this ends.
        while sum(_improve(nodes, start, timing) for start in range(len(nodes))):
            pass
    # Comment lines head a stretch of code, so they keep their places.
    for node, notes in zip(nodes, [step.notes for step, _ in block], strict=True):
        node.step.notes = notes
    ordered: Code = []
    live = block[-1][1]
    for node in reversed(nodes):
        ordered.append((node.step, live))
        live = live & ~node.step.kills | node.step.reads
    return ordered[::-1]


def _improve(nodes: list[Node], start: int, timing: Timing) -> bool:
    """Move the instruction at `start`, or the loads from there on, to the nearest best place."""

    def at(index: int) -> Node | None:
        return nodes[index] if 0 <= index < len(nodes) else None

    def stalls(first: Node | None, second: Node | None) -> int:
        """None is a block's edge."""
        if not (first and second):
            return 0
        return timing.stalls(first.price, second.price) + (first.slows_wide and second.wide)

    ends = [start + 1]
    while all(node and node.single_load for node in (at(ends[-1] - 1), at(ends[-1]))):
        ends.append(ends[-1] + 1)
    for end in ends:
        first, last, before, after = nodes[start], nodes[end - 1], at(start - 1), at(end)
        freed = stalls(before, first) + stalls(last, after) - stalls(before, after)
        best, target = 0, start
        for gap in _gaps(nodes, start, end):
            left, right = at(gap - 1), at(gap)
            saving = freed - stalls(left, first) - stalls(last, right) + stalls(left, right)
            if saving > best:
                best, target = saving, gap
        if best:
            moving = nodes[start:end]
            del nodes[start:end]
            target -= len(moving) if target > start else 0
            nodes[target:target] = moving
            return True
    return False


def _gaps(nodes: Sequence[Node], start: int, end: int) -> Iterator[int]:
    """Each index in front of which nodes[start:end] could stand instead."""
    moving = nodes[start:end]
    earlier = range(start - 1, max(start - REACH, 0) - 1, -1)
    later = range(end, min(end + REACH, len(nodes)))
    for passed, side in ((earlier, 0), (later, 1)):
        for index in passed:
            if not all(node.may_swap(nodes[index]) for node in moving):
                break
            yield index + side
