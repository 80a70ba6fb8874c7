"""Adds loads and stores to a list of operations, so that it fits the registers.

When registers run out, the word needed latest leaves (Belady's rule). Loads then move up to join
earlier ones, because a run of n loads takes n + 1 cycles. Last, every stored word gets a place.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple

from falconet.kernels.keccak.rounds import Operation, Word

REGISTERS = 12  # r0 to r14, without r9, sp and the pointer to the state.


class Place(NamedTuple):
    """A word of the state or of the scratch area, by its offset in bytes."""

    area: Literal["state", "scratch"]
    offset: int


@dataclass(eq=False)
class Transfer:
    """A load or a store. Without a `place` it is a spill that has yet to be given one.

    One that is meant for an FPU register takes a single cycle wherever it stands.
    """

    kind: Literal["load", "store"]
    word: Word
    place: Place | None = None
    fpu: bool = False


Step = Operation | Transfer


@dataclass(frozen=True)
class Boundary:
    """Where the words are before or after the operations: in memory, registers or both."""

    memory: Mapping[Word, Place]
    registers: Collection[Word]


def schedule(
    operations: Sequence[Operation], entry: Boundary, leave: Boundary, *, fpu: bool
) -> list[Step]:
    """The operations in their order, with every transfer that they need."""
    steps = _add_transfers(operations, entry, leave)
    for step in steps:
        if isinstance(step, Transfer) and step.place is None:
            step.fpu = fpu and not step.word.of_state
    steps = _group_loads(steps, leave)
    _place_spills(steps, entry)
    return steps


def is_load(step: Step) -> bool:
    """Whether the step reads memory."""
    if isinstance(step, Operation):
        return step.kind == "constant"
    return step.kind == "load" and not step.fpu


def _add_transfers(operations: Sequence[Operation], entry: Boundary, leave: Boundary) -> list[Step]:
    """Load each word just before it is needed, and store it as soon as it is known."""
    uses: defaultdict[Word, list[int]] = defaultdict(list)  # Latest first.
    for word in leave.registers:
        uses[word].append(len(operations))
    overwritten: dict[Place, int] = {}
    for time, operation in reversed(list(enumerate(operations))):
        for word in operation.operands:
            uses[word].append(time)
        if operation.result in leave.memory:
            overwritten[leave.memory[operation.result]] = time

    # Each group is one step and the stores that follow it. `latest` is where a word can be stored.
    groups: list[list[Step]] = [[]]
    latest = dict.fromkeys(entry.registers, groups[0])
    copies: dict[Word, Place | None] = dict(entry.memory)
    expiry = {word: overwritten.get(place, inf) for word, place in entry.memory.items()}

    def evict(word: Word) -> None:
        group = latest.pop(word)
        if word not in copies or uses[word][-1] > expiry.get(word, inf):
            group.append(Transfer("store", word))
            copies[word] = None
            expiry.pop(word, None)

    def admit(word: Word, step: Step, keep: Collection[Word]) -> None:
        if len(latest) == REGISTERS:
            evict(max((held for held in latest if held not in keep), key=lambda w: uses[w][-1]))
        groups.append([step])
        latest[word] = groups[-1]

    def require(words: Collection[Word], time: int) -> None:
        for word in words:
            if word not in latest:
                if time > expiry.get(word, inf):
                    raise ValueError(f"this order overwrites {word.name} before it reads it")
                admit(word, Transfer("load", word, copies[word]), words)

    for time, operation in enumerate(operations):
        require(operation.operands, time)
        for word in operation.operands:
            uses[word].pop()
            if not uses[word]:
                del latest[word]
        result = operation.result
        admit(result, operation, ())
        if result in leave.memory:
            copies[result] = leave.memory[result]
            groups[-1].append(Transfer("store", result, leave.memory[result]))
        if not uses[result]:
            del latest[result]
    require(leave.registers, len(operations))
    return [step for group in groups for step in group]


def _reads(step: Step) -> tuple[Word, ...]:
    if isinstance(step, Operation):
        return step.operands
    return (step.word,) if step.kind == "store" else ()


def _writes(step: Step) -> Word | None:
    if isinstance(step, Operation):
        return step.result
    return step.word if step.kind == "load" else None


def _group_loads(steps: Sequence[Step], leave: Boundary) -> list[Step]:
    """Move each load up to the previous run of loads, if a register is free from there on."""
    live = set(leave.registers)
    held_after = []
    for step in reversed(steps):
        held_after.append(len(live))
        live.discard(_writes(step))
        live.update(_reads(step))

    result: list[Step] = []
    run: list[Step] = []
    since: list[Step] = []  # What follows the run.
    touched: set[Word | None] = set()
    peak = REGISTERS  # The most registers in use from the end of the run on.
    for step, held in zip(steps, reversed(held_after), strict=True):
        if not is_load(step):
            since.append(step)
            touched.update(_reads(step), [_writes(step)])
            peak = max(peak, held)
        elif peak < REGISTERS and _writes(step) not in touched:
            run.append(step)
            peak += 1
        else:
            result += _pointer_first(run) + since
            run, since, touched, peak = [step], [], set(), held
    return result + _pointer_first(run) + since


def _pointer_first(run: Sequence[Step]) -> list[Step]:
    """A load does not overlap with the one that makes its address, so keep the two apart."""
    pointers = {word for step in run for word in _reads(step)}
    return sorted(run, key=lambda step: _writes(step) not in pointers)


def _place_spills(steps: Sequence[Step], entry: Boundary) -> None:
    """Put each spill in a word of the state that is dead for long enough, or else in scratch.

    Of those words it takes the one that is needed again soonest. Spills for the FPU are placed
    first and never in the state, so that they get the lowest scratch words.
    """
    free_from: dict[Place, float] = {
        place: -1 if place.area == "state" else inf for place in entry.memory.values()
    }
    free_until: defaultdict[Place, float] = defaultdict(lambda: inf)
    spills: defaultdict[Word, list[tuple[int, Transfer]]] = defaultdict(list)
    for time, step in enumerate(steps):
        if not isinstance(step, Transfer):
            continue
        if step.place is None:
            spills[step.word].append((time, step))
        elif step.kind == "store":
            free_until[step.place] = time
        elif free_until[step.place] == inf:
            free_from[step.place] = max(time, free_from[step.place])

    for fpu in (True, False):
        for transfers in (group for group in spills.values() if group[0][1].fpu == fpu):
            start, end = transfers[0][0], transfers[-1][0]
            gaps = [
                place
                for place in free_from
                if free_from[place] < start
                and end < free_until[place]
                and not (fpu and place.area == "state")
            ]
            fresh = Place("scratch", 4 * sum(place.area == "scratch" for place in free_from))
            place = min(gaps, key=lambda gap: free_until[gap], default=fresh)
            free_from[place] = end
            for _, transfer in transfers:
                transfer.place = place
