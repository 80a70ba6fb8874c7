"""A function's code with its subroutines, as the passes hand it to each other."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from falconet.asm.code import Flow, Instruction, Label, Reg


@dataclass(eq=False)
class Subroutine:
    """Code that shares its caller's variables. `link` holds the return address."""

    entry: Label
    link: Reg
    code: list[Instruction]


@dataclass(frozen=True)
class Program:
    """A subroutine comes after those that it calls."""

    parameters: Sequence[Reg]
    code: list[Instruction]
    subroutines: Sequence[Subroutine]

    @property
    def steps(self) -> list[Instruction]:
        return [*self.code, *(step for sub in self.subroutines for step in sub.code)]

    def rewritten(self, change: Callable[[Instruction], Iterable[Instruction]]) -> "Program":
        """Replace each instruction by any number, which take over its place and comment lines."""

        def rewrite(code: list[Instruction]) -> list[Instruction]:
            result = []
            notes: list[str] = []
            for step in code:
                notes = notes + step.notes
                for new in map(Instruction.copy, change(step)):
                    new.notes, new.depth, new.origin, notes = notes, step.depth, step.origin, []
                    result.append(new)
            return result

        subroutines = [Subroutine(s.entry, s.link, rewrite(s.code)) for s in self.subroutines]
        return Program(self.parameters, rewrite(self.code), subroutines)

    def touched(self, *, only_written: bool = False) -> dict[Label, dict[Reg, None]]:
        """By a subroutine's entry, the variables that it or its callees mention."""
        found: dict[Label, dict[Reg, None]] = {}
        for sub in self.subroutines:
            found[sub.entry] = mentioned(sub.code, found, only_written=only_written)
        return found


def mentioned(
    code: Iterable[Instruction],
    by_subroutine: Mapping[Label, dict[Reg, None]],
    *,
    only_written: bool = False,
) -> dict[Reg, None]:
    found: dict[Reg, None] = {}
    for step in code:
        found |= dict.fromkeys(step.defs if only_written else (*step.defs, *step.uses))
        if step.flow is Flow.SUBROUTINE:
            found |= by_subroutine[step.target]
    return found


def loops_in(code: Sequence[Instruction]) -> dict[Label, range]:
    """For each label that is branched back to, the indices from it to the last such branch."""
    placed: dict[Label, int] = {}
    loops = {}
    for index, step in enumerate(code):
        if step.flow is Flow.LABEL:
            placed[step.target] = index
        elif step.flow in (Flow.JUMP, Flow.BRANCH) and step.target in placed:
            loops[step.target] = range(placed[step.target], index + 1)
    return loops
