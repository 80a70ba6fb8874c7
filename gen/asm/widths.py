"""The choice between 16-bit and 32-bit encodings."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from falconet.asm.code import Assignment, Code, Flow, Form, Goal, Instruction
from falconet.asm.encoding import Encoding
from falconet.asm.timing import CYCLE, Timing


@dataclass
class Sized:
    """An instruction, the sizes that it may have, its short form if any, and the chosen size."""

    step: Instruction
    sizes: tuple[int, ...]
    form: Form | None = None
    size: int = 0


def choose_widths(
    steps: Code, assignment: Assignment, encoding: Encoding, timing: Timing, goal: Goal
) -> list[Sized]:
    """Branches start short and only ever grow, so this ends."""
    code = []
    for step, flags in steps:
        form = next((form for form in encoding.forms(step, flags) if form.fits(assignment)), None)
        code.append(Sized(step, encoding.sizes(step, form), form))
    while True:
        if goal == "speed":
            _align(code, timing)
        else:
            for item in code:
                item.size = item.sizes[0]
        starts = list(accumulate((item.size for item in code), initial=0))
        placed = list(zip(code, starts, strict=False))
        labels = {item.step.target: at for item, at in placed if item.step.flow is Flow.LABEL}
        settled = True
        for item, at in placed:
            if item.step.flow in (Flow.JUMP, Flow.BRANCH, Flow.SUBROUTINE) and not encoding.reaches(
                item.step, item.size, labels[item.step.target] - at
            ):
                item.sizes, settled = tuple(size for size in item.sizes if size > item.size), False
        if settled:
            return code


def _align(code: Sequence[Sized], timing: Timing) -> None:
    """The cheapest sizes, by dynamic programming over the address modulo 4."""
    costs = {0: 0}
    trail: list[dict[int, int]] = []
    for i, item in enumerate(code):
        before = code[i - 1].step if i else None
        misaligned = timing.misalignment(
            at_label=before is not None and before.flow is Flow.LABEL,
            near_memory=any(near.step.accesses_memory for near in code[max(0, i - 1) : i + 2]),
        )
        wide = CYCLE if before and timing.wide_stalls_after(before) else 0
        reached: dict[int, int] = {}
        trail.append({})
        for phase, cost in costs.items():
            for size in item.sizes:
                total = cost + size + (wide + (misaligned if phase else 0) if size == 4 else 0)
                following = (phase + size) % 4
                if total < reached.get(following, total + 1):
                    reached[following], trail[-1][following] = total, size
        costs = reached
    phase = min(costs, key=costs.__getitem__)
    for item, sizes in zip(reversed(code), reversed(trail), strict=True):
        item.size = sizes[phase]
        phase = (phase - item.size) % 4
