"""What allocation gives up, step by step, when it cannot colour code that has room enough."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from falconet.asm.allocate import Constraints, cycle_weight
from falconet.asm.code import BuilderError, Flow, Goal, Operand, Reg
from falconet.asm.shuffle import place_of


@dataclass
class Concessions:
    """The cheapest first. Variables have the names that they had before spilling.

    The copies of the `unmerged` may stay. Values may change registers at the places that are
    `shuffled`. The `banished` wait at home between their uses.
    """

    unmerged: set[Reg] = field(default_factory=set)
    shuffled: set[Operand] = field(default_factory=set)
    banished: set[Reg] = field(default_factory=set)

    def add(
        self,
        stuck: Sequence[Reg],
        rules: Constraints,
        merged: Mapping[Reg, Reg],
        former: Mapping[Reg, Reg],
        goal: Goal,
    ) -> None:
        """Concede something for each variable that found no register, or else give up."""
        members: dict[Reg, list[Reg]] = defaultdict(list)
        for reg, group in merged.items():
            members[group] += former[reg], former[group]
        crossed: dict[Reg, list[Operand]] = defaultdict(list)
        depths: Counter[Operand] = Counter()
        costs: Counter[Reg] = Counter()
        for step in rules.liveness.code:
            for reg in (*step.defs, *step.uses):
                costs[reg] += cycle_weight(step, goal)
            if (place := place_of(step)) and place not in self.shuffled:
                depths[place] = max(depths[place], step.depth)
                for reg in rules.liveness.after(step) if step.flow is not Flow.BRANCH else ():
                    crossed[reg].append(place)

        banished = set(self.banished)
        for reg in stuck:
            involved = [other for other in (reg, *rules.conflicts[reg]) if other.pin is None]
            places = [place for other in involved for place in crossed[other]]
            groups = [other for other in involved if other in members]
            movable = [other for other in involved if former[other] not in banished]
            if places and not (reg in members and len(stuck) == 1):
                # Copies cost least outside the loops.
                least = min(depths[place] for place in places)
                self.shuffled.update(place for place in places if depths[place] == least)
            elif groups:
                for group in [reg] if reg in members else groups:
                    self.unmerged.update(members[group])
            elif movable:
                cheapest = min(movable, key=lambda r: costs[r] / (1 + len(rules.conflicts[r])))
                self.banished.add(former[cheapest])
            else:
                raise BuilderError(
                    f"out of registers for the value from {rules.origin(reg)}: pins leave none free"
                )
