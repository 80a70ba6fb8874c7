"""Places for the values outside the main registers: outer registers first, then stack words."""

from collections import Counter
from collections.abc import Mapping
from itertools import count

from falconet.asm.allocate import Constraints, check
from falconet.asm.coalesce import WeighedColouring
from falconet.asm.code import BuilderError, Home, Reg


def place_homes(
    rules: Constraints, prices: Mapping[int, int]
) -> tuple[dict[Reg, int], dict[Reg, int]]:
    """The variables that get an outer register, and the index of a stack word for each other.

    `prices` are the cycles that it costs to take each outer register into use, the least first.
    An access to one is taken to be a cycle quicker than to the stack.
    """
    homes = [reg for reg in rules.variables if isinstance(reg, Home)]
    colouring = WeighedColouring(rules, list(prices))
    if stuck := colouring.fill(reg for reg in rules.variables if not isinstance(reg, Home)):
        raise BuilderError(f"out of high registers for the value from {rules.origin(stuck)}")
    placed = colouring.of

    gains: Counter[Reg] = Counter()
    for step in rules.liveness.code:
        for reg in (*step.defs, *step.uses):
            gains[reg] += 8 ** min(step.depth, 4)
    # The more others a value overlaps, the more it keeps out.
    waiting = [home for home in homes if not home.on_stack]
    waiting.sort(key=lambda home: -gains[home] / (1 + len(rules.conflicts[home])))
    for number, price in prices.items():
        holders = [reg for reg in placed if placed[reg] == number]
        barred = {other for reg in holders for other in rules.conflicts[reg]}
        chosen = []
        for home in waiting:
            if home not in barred and home not in placed:
                chosen.append(home)
                barred.update(rules.conflicts[home])
        if holders or sum(gains[home] for home in chosen) > price:
            placed |= dict.fromkeys(chosen, number)
    check(rules, list(prices), placed)

    words: dict[Reg, int] = {}
    for home in homes:
        if home not in placed:
            taken = {words.get(other) for other in rules.conflicts[home]}
            words[home] = next(word for word in count() if word not in taken)
    return placed, words
