"""Orders straight-line code by a core's timing.

Registers are already chosen. An instruction, or a run of loads, moves only past instructions that
it is independent of, and only if that saves a cycle.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from falconet.asm.code import (
    Assignment,
    Code,
    Flags,
    Flow,
    Frame,
    Instruction,
    Memory,
    Reg,
    Transfer,
    registers_in,
)
from falconet.asm.encoding import Encoding
from falconet.asm.timing import Timing, Usage

# How many places an instruction may move at a time.
REACH = 48
# A set of resources is an integer: up to 32 registers, the flags, then an encoding's hidden state.
CONDITION_FLAGS, FIRST_HIDDEN = 1 << 32, 33


@dataclass(frozen=True)
class Place:
    """Bytes at constant offsets from a register or, without one, from the stack pointer."""

    base: int | None
    start: int
    end: int


@dataclass(frozen=True)
class Node(Usage):
    place: Place | None

    def may_swap(self, other: "Node") -> bool:
        """Whether two neighbours have the same effect in either order."""
        if self.writes & (other.reads | other.writes) or self.reads & other.writes:
            return False
        if not (self.accesses and other.accesses and (self.stores or other.stores)):
            return True
        a, b = self.place, other.place
        return bool(a and b and a.base == b.base and (a.end <= b.start or b.end <= a.start))


def _node(step: Instruction, live_flags: Flags, assignment: Assignment, encoding: Encoding) -> Node:
    def bits(registers: Sequence[Reg]) -> int:
        return sum({1 << assignment[reg] for reg in registers})

    reads, writes = (state << FIRST_HIDDEN for state in encoding.hidden_state(step))
    address, place = 0, None
    single_load = indexed = advances = False
    match step.operands[-1]:
        case Transfer(base, _, advances):
            address = bits(registers_in(base))
        case Memory(base, offset, mode, _, size):
            address = bits(registers_in(base, offset))
            single_load = step.loads and size <= 4
            indexed, advances = isinstance(offset, Reg), mode != "offset"
            if isinstance(offset, int) and not advances:
                number = None if isinstance(base, Frame) else assignment[base]
                offset += base.offset if isinstance(base, Frame) else 0
                place = Place(number, offset, offset + size)
    return Node(
        step,
        reads=reads | bits(step.uses) | (CONDITION_FLAGS if step.reads else 0),
        writes=writes | bits(step.defs) | (CONDITION_FLAGS if step.kills or step.sets_flags else 0),
        address=address,
        wide=not any(form.fits(assignment) for form in encoding.forms(step, live_flags)),
        accesses=step.accesses_memory,
        stores=step.accesses_memory and not step.loads,
        single_load=single_load,
        indexed=indexed,
        advances=advances,
        from_flash=single_load and step.loads_from_flash,
        place=place,
    )


def _is_fixed(step: Instruction) -> bool:
    """Branches, labels, calls, entry and exit code, and what the builder knows nothing about."""
    return step.flow is not Flow.NEXT or step.fixed or not (step.defs or step.uses)


def reorder(code: Code, assignment: Assignment, encoding: Encoding, timing: Timing) -> Code:
    result: Code = []
    for fixed, group in groupby(code, key=lambda entry: _is_fixed(entry[0])):
        block = list(group)
        result += block if fixed else _reorder_block(block, assignment, encoding, timing)
    return result


def _reorder_block(block: Code, assignment: Assignment, encoding: Encoding, timing: Timing) -> Code:
    nodes = [_node(step, flags, assignment, encoding) for step, flags in block]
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
        return timing.stalls(first, second) if first and second else 0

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
