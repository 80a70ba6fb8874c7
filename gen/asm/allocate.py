"""Register allocation by graph colouring."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from falconet.asm.code import (
    Assignment,
    BuilderError,
    Form,
    Goal,
    Instruction,
    Reg,
    Registers,
    Transfer,
)
from falconet.asm.encoding import Encoding
from falconet.asm.liveness import Liveness
from falconet.asm.timing import Timing

ATTEMPTS = 60


@dataclass(eq=False)
class Wish:
    """Something gained if any of the forms fits: a shorter instruction, or a copy saved."""

    weight: int
    forms: Sequence[Form]


def cycle_weight(step: Instruction, goal: Goal) -> int:
    """What a cycle at this place is worth, where a shorter encoding is worth 1."""
    return 8 << 3 * min(step.depth, 3) if goal == "speed" else 1


class Constraints:
    """What ties some `variables`, which draw on the same registers, to each other.

    With a `room`, it is an error if more than that many are live at once. Dictionaries stand in
    for sets throughout, so that the order of visits repeats.
    """

    LISTS_ASCEND = True

    def __init__(
        self, liveness: Liveness, variables: Sequence[Reg], room: int | None = None
    ) -> None:
        self.liveness, self.variables = liveness, variables
        self.conflicts: dict[Reg, dict[Reg, None]] = {reg: {} for reg in variables}
        # (other, distance): in a register list, `other` comes that many places later.
        self.order: dict[Reg, list[tuple[Reg, int]]] = defaultdict(list)
        self.copies: dict[Reg, list[Reg]] = defaultdict(list)
        self.wishes: dict[Reg, list[Wish]] = defaultdict(list)
        self.pressure = 0

        conflicts, among = self.conflicts, liveness.set_of(variables)
        for step in liveness.code:
            defs = [reg for reg in step.defs if reg in conflicts]
            for a, b in combinations(filter(conflicts.__contains__, step.apart), 2):
                self._separate(a, b)
            if not defs:
                continue
            copied = step.uses if step.is_copy else ()
            live = (*liveness.after(step, among), *defs)
            needed = dict.fromkeys(reg for reg in live if reg not in copied)
            for result in defs:
                for other in needed:
                    self._separate(result, other)
            self.pressure = max(self.pressure, len(needed))
            if room is not None and len(needed) > room:
                names = ", ".join(reg.name for reg in needed if reg.name) or "none"
                raise BuilderError(
                    f"out of registers at {step.origin}: {len(needed)} values are live at "
                    f"{step.mnemonic}, and {room} registers exist (named values: {names})"
                )

    def add_wishes(self, encoding: Encoding, timing: Timing, goal: Goal) -> None:
        """Note the copies, the register lists and the short encodings."""
        wide_stalls = False
        for step in self.liveness.code:
            if not all(reg in self.conflicts for reg in (*step.defs, *step.uses)):
                continue
            cycle = cycle_weight(step, goal)
            if step.operands and isinstance(step.operands[0], Transfer):
                self._add_list(step.operands[0].registers, cycle)
            if step.is_copy:
                (a,), (b,) = step.defs, step.uses
                self.copies[a].append(b)
                self.copies[b].append(a)
                self._wish(4 * cycle, [Form(same=(a, b))])
            else:
                forms = encoding.forms(step, self.liveness.flags_after(step))
                self._wish(cycle if wide_stalls else 1, forms)
            wide_stalls = timing.wide_stalls_after(step)

    def check_pins(self, registers: Registers) -> None:
        for reg in self.variables:
            if reg.pin is not None and any(other.pin == reg.pin for other in self.conflicts[reg]):
                name = registers.names[reg.pin]
                raise BuilderError(f"two live values need {name}, from {self.origin(reg)}")

    def origin(self, reg: Reg) -> str:
        return next(step.origin for step in self.liveness.code if reg in (*step.defs, *step.uses))

    def _add_list(self, registers: Sequence[Reg], cycle: int) -> None:
        for (i, a), (j, b) in combinations(enumerate(registers), 2):
            self.order[a].append((b, j - i))
            self.order[b].append((a, i - j))

    def _separate(self, a: Reg, b: Reg) -> None:
        if a is not b:
            self.conflicts[a][b] = self.conflicts[b][a] = None

    def _wish(self, weight: int, forms: Sequence[Form]) -> None:
        wish = Wish(weight, forms)
        for reg in dict.fromkeys(r for form in forms for r in (*form.low, *(form.same or ()))):
            self.wishes[reg].append(wish)


class Colouring:
    # The most variables that trade registers to free one.
    LONGEST_TRADE: int | None = None
    # Bounds the variables visited while polishing, and so the time that a long kernel takes.
    POLISH_EFFORT = 150_000

    def __init__(self, constraints: Constraints, palette: Sequence[int]) -> None:
        self.rules = constraints
        self.palette = sorted(palette)
        self.rank = {number: i for i, number in enumerate(self.palette)}
        self.of = {reg: reg.pin for reg in constraints.variables if reg.pin is not None}
        self.effort = 0

    def fill(self, sequence: Iterable[Reg]) -> Reg | None:
        """Colour the variables in turn. Returns the first for which no register is found."""
        for reg in sequence:
            if reg not in self.of and not self._colour(reg):
                return reg
        return None

    def _colour(self, reg: Reg) -> bool:
        taken = {self.of.get(other) for other in self.rules.conflicts[reg]}
        choices = self._choices(reg, taken)
        for number in choices:
            if number not in taken:
                self.of[reg] = number
                return True
        # Free a register by exchanging it with another throughout a connected set of variables.
        for number in choices:
            self.of[reg] = number
            holders = [other for other in self.rules.conflicts[reg] if self.of.get(other) == number]
            for spare in self.palette:
                del self.of[reg]
                chain = (
                    self._chain(holders, number, spare, self.LONGEST_TRADE)
                    if spare != number
                    else None
                )
                self.of[reg] = number
                if chain and not any(
                    other in chain and self.of[other] == spare
                    for other in self.rules.conflicts[reg]
                ):
                    if self._exchange(chain, number, spare):
                        return True
                    self._exchange(chain, number, spare)
            del self.of[reg]
        return False

    def _choices(self, reg: Reg, taken: Container[int | None]) -> Sequence[int]:
        """The registers to try, the best first."""
        hinted = [self.of[other] for other in self.rules.copies[reg] if other in self.of]
        return [number for number in (*hinted, *self.palette) if self._in_order(reg, number)]

    def _in_order(self, reg: Reg, number: int) -> bool:
        for other, distance in self.rules.order.get(reg, ()):
            if other in self.of:
                gap = self.rank[self.of[other]] - self.rank[number]
                if gap < distance if distance > 0 else gap > distance:
                    return False
            elif not 0 <= self.rank[number] + distance < len(self.palette):
                return False
        return True

    def _chain(
        self, start: Sequence[Reg], a: int, b: int, limit: int | None = None
    ) -> dict[Reg, None] | None:
        """The variables that must trade a for b along with `start`; None if they cannot."""
        chain = dict.fromkeys(start)
        pending = list(start)
        while pending:
            reg = pending.pop()
            self.effort += 1
            if reg.pin is not None or (limit and len(chain) > limit):
                return None
            wanted = a + b - self.of[reg]
            for other in self.rules.conflicts[reg]:
                if self.of.get(other) == wanted and other not in chain:
                    chain[other] = None
                    pending.append(other)
        return chain

    def _exchange(self, chain: dict[Reg, None], a: int, b: int) -> bool:
        """Trade the two registers; returns whether all lists still ascend."""
        for reg in chain:
            self.of[reg] = a + b - self.of[reg]
        return all(self._in_order(reg, self.of[reg]) for reg in chain)

    def _granted(self, wishes: Iterable[Wish]) -> int:
        return sum(w.weight for w in wishes if any(form.fits(self.of) for form in w.forms))

    def polish(self) -> None:
        """Make every exchange that grants more wishes, the weightiest variables first."""
        wishes = self.rules.wishes
        candidates = sorted(
            (reg for reg in self.rules.variables if reg.pin is None and wishes[reg]),
            key=lambda reg: -sum(wish.weight for wish in wishes[reg]),
        )
        limit = max(12, 20_000 // max(1, len(candidates)))
        self.effort = 0
        improved = True
        while improved:
            improved = False
            for reg in candidates:
                if self.effort > self.POLISH_EFFORT:
                    return
                if self._granted(wishes[reg]) < sum(wish.weight for wish in wishes[reg]):
                    for number in self.palette:
                        improved |= self._try(reg, number, limit)

    def _try(self, reg: Reg, number: int, limit: int) -> bool:
        current = self.of[reg]
        chain = self._chain([reg], current, number, limit) if number != current else None
        if not chain:
            return False
        touched = {wish for member in chain for wish in self.rules.wishes[member]}
        self.effort += len(touched)
        before = self._granted(touched)
        if self._exchange(chain, current, number) and self._granted(touched) > before:
            return True
        self._exchange(chain, current, number)
        return False


class SpreadColouring(Colouring):
    """Takes the register that has been idle longest, so that instructions stay free to move."""

    def __init__(self, constraints: Constraints, palette: Sequence[int]) -> None:
        super().__init__(constraints, palette)
        self._places: dict[Reg, list[int]] = defaultdict(list)
        for place, step in enumerate(constraints.liveness.code):
            for reg in (*step.defs, *step.uses):
                self._places[reg].append(place)
        self._last_used = dict.fromkeys(palette, -1)

    def _colour(self, reg: Reg) -> bool:
        if is_coloured := super()._colour(reg):
            self._last_used[self.of[reg]] = self._places[reg][-1]
        return is_coloured

    def _choices(self, reg: Reg, taken: Container[int | None]) -> Sequence[int]:
        hinted = [self.of[other] for other in self.rules.copies[reg] if other in self.of]
        start = self._places[reg][0]
        idle_since = {n: -1 if last > start else last for n, last in self._last_used.items()}
        # Best is one that this very instruction reads for the last time: that ties nothing new.
        idle = sorted(self.palette, key=lambda n: (idle_since[n] != start, idle_since[n]))
        return [number for number in (*hinted, *idle) if self._in_order(reg, number)]

    def _granted(self, wishes: Iterable[Wish]) -> int:
        """A shorter encoding is not worth a new tie."""
        return super()._granted(wish for wish in wishes if wish.weight > 1)


def allocate(
    liveness: Liveness,
    registers: Registers,
    palette: Sequence[int],
    encoding: Encoding,
    timing: Timing,
    goal: Goal,
) -> Assignment:
    """A register for each variable, from as few as can be found. Nothing is spilled.

    Registers are taken into use in the order of `palette`.
    """
    rules = Constraints(liveness, liveness.variables, len(palette))
    rules.add_wishes(encoding, timing, goal)
    rules.check_pins(registers)
    pinned = dict.fromkeys(reg.pin for reg in rules.variables if reg.pin is not None)
    preference = list(dict.fromkeys((*registers.arguments, *pinned, *palette)))

    stuck = None
    method = SpreadColouring if goal == "speed" and timing.looks_ahead else Colouring
    for size in range(max(rules.pressure, len({*registers.arguments, *pinned})), len(palette) + 1):
        # Program order is best for straight code. Whatever fails goes first the next time.
        urgent = [reg for reg in rules.variables if reg in rules.order]
        for _ in range(ATTEMPTS if size == len(palette) else ATTEMPTS // 4):
            colouring = method(rules, preference[:size])
            stuck = colouring.fill((*urgent, *rules.variables))
            if stuck is None:
                colouring.polish()
                check(rules, palette, colouring.of)
                return colouring.of
            urgent.insert(0, stuck)
    assert stuck is not None
    raise BuilderError(
        f"out of registers for the value from {rules.origin(stuck)}: pins, calls, register "
        "lists or values updated in place leave none free; a copy with mov may help"
    )


def check(rules: Constraints, palette: Sequence[int], assignment: Assignment) -> None:
    """Check the result against the constraints, trusting nothing of the search."""
    for reg, number in assignment.items():
        if (
            number not in palette
            or reg.pin not in (None, number)
            or any(assignment.get(other) == number for other in rules.conflicts[reg])
        ):
            raise BuilderError("the allocator gave one register to two live values")
        for other, distance in rules.order.get(reg, ()) if rules.LISTS_ASCEND else ():
            if (assignment[other] - number) * distance <= 0:
                raise BuilderError("a register list does not ascend; check its pins")
