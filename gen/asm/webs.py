"""Gives a variable a new name wherever no value flows between its uses.

Each part, called a web, can then have a register of its own.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from falconet.asm.code import Flow, Instruction, Reg
from falconet.asm.liveness import Liveness
from falconet.asm.program import Program
from falconet.asm.shuffle import SHUFFLE

Member = TypeVar("Member", bound=Hashable)
# A variable at an instruction that writes it, at a label, or at a subroutine's exit.
Point = tuple[Hashable, Reg]


class Groups(Generic[Member]):
    """Disjoint sets, each known by one of its members."""

    def __init__(self) -> None:
        self._parent: dict[Member, Member] = {}

    def find(self, member: Member) -> Member:
        root = member
        while root in self._parent:
            root = self._parent[root]
        while member != root:
            self._parent[member], member = root, self._parent[member]
        return root

    def join(self, kept: Member, other: Member) -> None:
        if (kept := self.find(kept)) != (other := self.find(other)):
            self._parent[other] = kept


def split_into_webs(liveness: Liveness) -> tuple[Program, dict[Reg, Reg]]:
    """The renamed program, and the former name of each variable.

    An instruction that reads and writes one variable still does, unless it is a shuffle.
    """
    program, touched = liveness.program, liveness.program.touched()
    groups: Groups[Point] = Groups()
    at_label = {s.target: liveness.before(s) for s in liveness.code if s.flow is Flow.LABEL}
    points: dict[Instruction, dict[Reg, Point]] = {}

    def flow(current: dict[Reg, Point], to: Hashable, variables: Sequence[Reg]) -> None:
        for reg in variables:
            if reg in current:
                groups.join(current[reg], (to, reg))

    def walk(code: Sequence[Instruction], current: dict[Reg, Point]) -> dict[Reg, Point]:
        for index, step in enumerate(code):
            if step.flow in (Flow.LABEL, Flow.JUMP, Flow.BRANCH):
                flow(current, step.target, at_label[step.target])
            if step.flow is Flow.LABEL:
                current = {reg: (step.target, reg) for reg in at_label[step.target]}
            elif step.flow is Flow.SUBROUTINE:
                shared = touched[step.target]
                inputs = [reg for reg in liveness.before(step) if reg in shared]
                flow(current, step.target, inputs)
                current |= {reg: ((step.target, "exit"), reg) for reg in shared}
            points[step] = {reg: current.get(reg, (step, reg)) for reg in step.uses}
            for reg in step.defs:
                is_new = step.mnemonic == SHUFFLE
                current[reg] = (step, reg) if is_new else points[step].setdefault(reg, (step, reg))
            if step.flow in (Flow.JUMP, Flow.RETURN) and index < len(code) - 1:
                current = {}
        return current

    walk(program.code, {reg: (None, reg) for reg in program.parameters})
    for sub in program.subroutines:
        flow(walk(sub.code, {}), (sub.entry, "exit"), liveness.after(sub.code[-1]))

    names = {groups.find((None, reg)): reg for reg in program.parameters}

    def name(point: Point) -> Reg:
        root = groups.find(point)
        return names.get(root) or names.setdefault(root, replace(point[1]))

    def rename(step: Instruction) -> list[Instruction]:
        new = step.renamed({reg: name(point) for reg, point in points[step].items()})
        if step.mnemonic == SHUFFLE:
            new.defs = tuple(name((step, reg)) for reg in step.defs)
        return [new]

    renamed = program.rewritten(rename)
    return renamed, {new: old for (_, old), new in names.items()}
