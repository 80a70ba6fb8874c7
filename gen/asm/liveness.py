"""Which variables and flags are still needed after each instruction."""

from collections.abc import Sequence

from falconet.asm.code import BuilderError, Flags, Flow, Instruction, Label, Reg, set_bits
from falconet.asm.program import Program

FLAG_BITS = 3
EVERYTHING = -1


class Liveness:
    """Sets are integers: the flags in the lowest bits, then one bit for each variable."""

    def __init__(self, program: Program, *, strict: bool = True) -> None:
        """If `strict`, a variable that may be read before it is set is an error."""
        self.program = program
        self.code = program.steps
        mentioned = (reg for step in self.code for reg in (*step.defs, *step.uses))
        self.variables = list(dict.fromkeys((*program.parameters, *mentioned)))
        self._position = {reg: i + FLAG_BITS for i, reg in enumerate(self.variables)}
        self._after: dict[Instruction, int] = {}
        self._before: dict[Instruction, int] = {}

        self._effects = {
            step: (
                ~(self.set_of(step.defs) | int(step.kills)),
                self.set_of(step.uses) | int(step.reads),
            )
            for step in self.code
        }

        # What a subroutine reads, and what it may leave untouched. Callees come before callers.
        self._summaries: dict[Label, tuple[int, int]] = {}
        for sub in program.subroutines:
            self._summaries[sub.entry] = self._solve(sub.code, 0), self._solve(sub.code, EVERYTHING)
        at_entry = self._solve(program.code, 0)
        for sub in reversed(program.subroutines):
            at_exit = 0
            for step in self.code:
                if step.flow is Flow.SUBROUTINE and step.target is sub.entry:
                    at_exit |= self._after[step]
            self._solve(sub.code, at_exit)

        for reg in self._members(at_entry & ~self.set_of(program.parameters)) if strict else ():
            origin = next(step.origin for step in self.code if reg in step.uses)
            raise BuilderError(f"{reg.name or 'a value'} may be read before it is set, at {origin}")

    def after(self, step: Instruction, among: int = EVERYTHING) -> list[Reg]:
        return self._members(self._after[step] & among)

    def before(self, step: Instruction) -> list[Reg]:
        return self._members(self._before[step])

    def outlives(self, reg: Reg, step: Instruction) -> bool:
        return bool(self._after[step] >> self._position[reg] & 1)

    def flags_after(self, step: Instruction) -> Flags:
        return Flags(self._after[step] & Flags.ALL.value)

    def _members(self, live: int) -> list[Reg]:
        return [self.variables[i] for i in set_bits(live >> FLAG_BITS)]

    def set_of(self, registers: Sequence[Reg]) -> int:
        bits = 0
        for reg in registers:
            bits |= 1 << self._position[reg]
        return bits

    def _solve(self, code: Sequence[Instruction], at_exit: int) -> int:
        """Fill in the sets of one routine, and return what is live on entry."""
        at_label = {step.target: 0 for step in code if step.flow is Flow.LABEL}
        for step in code:
            if step.flow in (Flow.JUMP, Flow.BRANCH) and step.target not in at_label:
                raise BuilderError(f"the branch at {step.origin} has no label in its routine")
        while True:
            previous = dict(at_label)
            live = 0
            for step in reversed(code):
                if step.flow is Flow.RETURN:
                    live = at_exit
                elif step.flow is Flow.JUMP:
                    live = at_label[step.target]
                elif step.flow is Flow.BRANCH:
                    live |= at_label[step.target]
                self._after[step] = live
                if step.flow is Flow.SUBROUTINE:
                    read, untouched = self._summaries[step.target]
                    live = read | live & untouched
                kept, read = self._effects[step]
                live = live & kept | read
                self._before[step] = live
                if step.flow is Flow.LABEL:
                    at_label[step.target] = live
            if at_label == previous:
                return live
