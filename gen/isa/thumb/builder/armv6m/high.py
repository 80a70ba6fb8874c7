"""Lets add and cmp read a spilled value in its high register, which saves fetching it."""

from dataclasses import replace
from itertools import pairwise

from falconet.asm.code import Instruction, Outer, Reg
from falconet.asm.fit import Fitted
from falconet.asm.liveness import Liveness
from falconet.isa.thumb.builder.armv6m.lower import QUIET_ADD


def read_in_place(fitted: Fitted) -> Fitted:
    liveness, assignment = fitted.liveness, dict(fitted.assignment)
    changes: dict[Instruction, list[Instruction]] = {}
    for fetch, step in pairwise(liveness.code):
        if fetch.mnemonic != "unstash" or fetch.uses[0] not in assignment:
            continue
        (value,), (home,), high = fetch.defs, fetch.uses, Outer()
        if liveness.outlives(value, step):
            continue
        if direct := _reading(step, value, high, assignment):
            assignment[high] = assignment[home]
            changes |= {fetch: [], step: [direct]}
    if not changes:
        return fitted
    program = liveness.program.rewritten(lambda step: changes.get(step, [step]))
    return replace(fitted, liveness=Liveness(program, strict=False), assignment=assignment)


def _reading(
    step: Instruction, value: Reg, high: Reg, assignment: dict[Reg, int]
) -> Instruction | None:
    """The instruction with `high` in place of `value`, if Armv6-M has one."""
    others = [reg for reg in step.uses if reg is not value]
    if len(step.uses) != 2 or len(others) != 1 or step.sets_flags:
        return None
    if step.mnemonic == "cmp":
        return step.renamed({value: high})
    if step.mnemonic in ("add", QUIET_ADD) and assignment[step.defs[0]] == assignment[others[0]]:
        sources = (others[0], high)
        return replace(step, mnemonic=QUIET_ADD, operands=(*step.defs, *sources), uses=sources)
    return None
