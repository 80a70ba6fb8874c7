"""Colouring for code whose pressure is within bounds: merges copies, and weighs every choice."""

from collections import Counter
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass
from itertools import pairwise

from falconet.asm.allocate import Colouring, Constraints, cycle_weight
from falconet.asm.code import Assignment, Form, Goal, Reg
from falconet.asm.encoding import Encoding
from falconet.asm.shuffle import SHUFFLE
from falconet.asm.timing import Timing
from falconet.asm.webs import Groups

# When no register is free, how many of the least held it is worth trying to free.
REGISTERS_TO_FREE = 8
# Bounds the variables visited for that in one colouring.
TRADING_EFFORT = 1000


def merge_copies(rules: Constraints, refused: Collection[Reg]) -> dict[Reg, Reg]:
    """New names that make copies idle, the innermost first. Pinned variables keep theirs."""
    groups: Groups[Reg] = Groups()
    conflicts = {reg: set(others) for reg, others in rules.conflicts.items()}
    copies = [step for step in rules.liveness.code if step.is_copy]
    merged = []
    for step in sorted(copies, key=lambda step: -step.depth):
        pair = (*step.uses, *step.defs)
        if not all(
            reg in rules.conflicts and reg.pin is None and reg not in refused for reg in pair
        ):
            continue
        kept, gone = map(groups.find, pair)
        if kept is not gone and gone not in conflicts[kept]:
            groups.join(kept, gone)
            merged.append(gone)
            for other in conflicts.pop(gone):
                conflicts[other].remove(gone)
                conflicts[other].add(kept)
                conflicts[kept].add(other)
    return {reg: groups.find(reg) for reg in merged}


@dataclass(frozen=True)
class Ascending(Form):
    """Two neighbours in a register list, which one instruction can take if they ascend."""

    def fits(self, assignment: Assignment) -> bool:
        first, second = self.low
        return assignment[first] < assignment[second]


class LooseConstraints(Constraints):
    """Here a register list that does not ascend is split, at the price of a cycle."""

    LISTS_ASCEND = False

    def add_wishes(self, encoding: Encoding, timing: Timing, goal: Goal) -> None:
        super().add_wishes(encoding, timing, goal)
        for step in self.liveness.code:
            if step.mnemonic == SHUFFLE and step.defs[0] in self.conflicts:
                for pair in zip(step.defs, step.uses, strict=True):
                    self._wish(4 * cycle_weight(step, goal), [Form(same=pair)])

    def _add_list(self, registers: Sequence[Reg], cycle: int) -> None:
        super()._add_list(registers, cycle)
        for pair in pairwise(registers):
            self._wish(4 * cycle, [Ascending(pair)])


class WeighedColouring(Colouring):
    """Takes the free register that grants the most wishes; of equals, the first in `preference`."""

    LONGEST_TRADE = 24
    POLISH_EFFORT = 30_000

    def __init__(self, constraints: Constraints, preference: Sequence[int]) -> None:
        super().__init__(constraints, preference)
        self.preference = preference

    def _in_order(self, reg: Reg, number: int) -> bool:
        return True

    def _choices(self, reg: Reg, taken: Container[int | None]) -> Sequence[int]:
        gains = {number: 0 for number in self.preference if number not in taken}
        for wish in self.rules.wishes[reg]:
            for number in {n for form in wish.forms for n in self._granting(form, reg, gains)}:
                gains[number] += 2 * wish.weight
        if reg in self.rules.order:
            # Leave room for the members of a list that have no register yet.
            for number in gains:
                gains[number] += Colouring._in_order(self, reg, number)
        if gains:
            return [max(gains, key=gains.__getitem__)]
        if self.effort > TRADING_EFFORT:
            return []
        holders = Counter(map(self.of.get, self.rules.conflicts[reg]))
        return sorted(self.preference, key=holders.__getitem__)[:REGISTERS_TO_FREE]

    def _granting(self, form: Form, reg: Reg, free: Collection[int]) -> Collection[int]:
        """The registers for `reg` with which the form can still fit."""
        of = self.of
        if isinstance(form, Ascending):
            first, second = form.low
            return [n for n in free if of.get(first, -1) < n < of.get(second, 1 << 8)]
        if any(of[other] not in form.among for other in form.low if other in of):
            return ()
        if form.same and (fixed := {of[other] for other in form.same if other in of}):
            if len(fixed) > 1:
                return ()
            free = [n for n in fixed if n in free] if reg in form.same else free
        return [n for n in free if n in form.among] if reg in form.low else free
