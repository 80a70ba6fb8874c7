"""Brings every literal and every branch's target within reach.

A load reaches 1 KiB forwards, so long code has pools among its instructions. A conditional branch
reaches 256 bytes, and beyond that skips over a jump. A jump reaches 2 KiB, and beyond that goes by
way of other jumps. Pools and such relays go where control does not pass, or else in the outermost
loop that will do, behind a jump.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, count

from falconet.asm.code import Flow, Instruction, Label
from falconet.isa.thumb.builder.armv6m.constants import Literal

POOL_REACH, BRANCH_REACH, JUMP_REACH = 1020, 256, 2048
# How far a relay is from the jump to it. The rest of the reach is left for code that grows later.
RELAY_DISTANCES = range(900, 1800)
_PAIRS = dict(eq="ne", mi="pl", cs="cc", hs="lo", vs="vc", hi="ls", ge="lt", gt="le")  # noqa: C408
OPPOSITE = _PAIRS | {b: a for a, b in _PAIRS.items()}
SIZES = {"label": 0, "bl": 4, ".word": 4}


def size_of(step: Instruction) -> int:
    return SIZES.get(step.mnemonic, 2)


def lay_out(code: Sequence[Instruction]) -> list[Instruction]:
    """The function starts on a word boundary. Code only ever grows here, so this ends."""
    layout = _Layout(list(code))
    while True:
        placed = layout.with_pools()
        starts = accumulate(map(size_of, placed), initial=0)
        if not layout.extend_branches(dict(zip(placed, starts, strict=False))):
            return placed


def _label(label: Label, depth: int = 0) -> Instruction:
    return Instruction("label", (label,), flow=Flow.LABEL, depth=depth)


def _jump(label: Label, depth: int = 0) -> Instruction:
    return Instruction("b", (label,), flow=Flow.JUMP, depth=depth)


def _literal(step: Instruction) -> Literal | None:
    return next((operand for operand in step.operands if isinstance(operand, Literal)), None)


class _Layout:
    def __init__(self, code: list[Instruction]) -> None:
        self.code = code
        # Nothing may be put in front of these.
        self.joined: set[Instruction] = set()
        self.numbers = count(1)

    def _is_gap(self, index: int) -> bool:
        return self.code[index - 1].flow in (Flow.JUMP, Flow.RETURN)

    def _best_place(self, indices: Iterable[int]) -> int:
        """Where to insert something. Of equal places, the last one given."""
        free = [index for index in indices if self.code[index] not in self.joined]
        return min(reversed(free), key=lambda i: -1 if self._is_gap(i) else self.code[i].depth)

    def _island(
        self, index: int, name: str, content: Callable[[int], list[Instruction]]
    ) -> list[Instruction]:
        """What to put in front of code[index]. `content` is told of the bytes before it."""
        if self._is_gap(index):
            return content(0)
        over, depth = Label(f"after_{name}"), self.code[index].depth
        return [_jump(over, depth), *content(2), _label(over, depth)]

    def with_pools(self) -> list[Instruction]:
        placed: list[Instruction] = []
        start = address = 0
        for number in count(1):
            end = self._pool_place(start, address)
            labels: dict[Literal, Label] = {}
            for step in self.code[start:end]:
                address += size_of(step)
                if literal := _literal(step):
                    label = labels.setdefault(literal, Label(f"pool_{number}_{len(labels)}"))
                    step = replace(step, operands=(step.operands[0], label))
                placed.append(step)
            if labels:
                pool = self._pool(end, f"pool_{number}", labels, address)
                placed += pool
                address += sum(map(size_of, pool))
            if (start := end) == len(self.code):
                break
        return placed

    def _pool_place(self, start: int, address: int) -> int:
        """The index in front of which the literals from code[start] on must stand."""
        seen: set[Literal] = set()
        first = latest = None
        for index in range(start, len(self.code)):
            step = self.code[index]
            if (literal := _literal(step)) and literal not in seen:
                limit = (address + 4 & -4) + POOL_REACH - 4 * len(seen)
                first, latest = first or index + 1, min(latest or limit, limit)
                seen.add(literal)
            address += size_of(step)
            # A jump and padding may come first.
            if first and latest and address + 4 > latest:
                return self._best_place(range(first, index + 1))
        return len(self.code)

    def _pool(
        self, index: int, name: str, labels: dict[Literal, Label], address: int
    ) -> list[Instruction]:
        def content(before: int) -> list[Instruction]:
            words = [Instruction(".short", ("0",))] if (address + before) % 4 else []
            for literal, label in labels.items():
                value = literal.value
                text = f"{value:#010x}" if isinstance(value, int) else value
                words += _label(label), Instruction(".word", (text,))
            return words

        return self._island(index, name, content)

    def extend_branches(self, at: dict[Instruction, int]) -> bool:
        """Mend the conditional branches that fall short, or else one jump. False if none does."""
        labels = {step.target: at[step] for step in self.code if step.flow is Flow.LABEL}

        def short(flow: Flow, reach: int) -> list[Instruction]:
            found = (step for step in self.code if step.flow is flow)
            return [s for s in found if not -reach <= labels[s.target] - at[s] - 4 < reach]

        if branches := short(Flow.BRANCH, BRANCH_REACH):
            for step in branches:
                self._skip_over_jump(step)
        elif jumps := short(Flow.JUMP, JUMP_REACH):
            self._relay(jumps[0], at, 1 if labels[jumps[0].target] > at[jumps[0]] else -1)
        else:
            return False
        return True

    def _skip_over_jump(self, step: Instruction) -> None:
        skip = Label(f"skip_{next(self.numbers)}_far")
        opposite = replace(step, mnemonic=f"b{OPPOSITE[step.mnemonic[1:]]}", operands=(skip,))
        rest = [_jump(step.target, step.depth), _label(skip, step.depth)]
        index = self.code.index(step)
        self.code[index : index + 1] = [opposite, *rest]
        self.joined.update(rest)

    def _relay(self, step: Instruction, at: dict[Instruction, int], direction: int) -> None:
        places = [
            index
            for index, other in enumerate(self.code)
            if index and other in at and (at[other] - at[step]) * direction in RELAY_DISTANCES
        ]
        index, name = self._best_place(places[::direction]), f"relay_{next(self.numbers)}_far"
        relay = Label(name)
        island = self._island(index, name, lambda _: [_label(relay), _jump(step.target)])
        step.operands = (relay,)
        self.code[index:index] = island
        self.joined.update(island[1:])
