"""A file of Armv6-M code, and the passes that finish each of its functions."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from falconet.asm.code import Assignment, Flags, Form, Goal, Instruction
from falconet.asm.encoding import Encoding
from falconet.asm.fit import Fitted, Fitter, Room
from falconet.asm.listing import Dialect, Function
from falconet.asm.module import ModuleOf, finished
from falconet.asm.timing import Timing
from falconet.asm.widths import Sized
from falconet.isa.thumb.builder.armv6m.expand import FRAME_REACH, expand
from falconet.isa.thumb.builder.armv6m.high import read_in_place
from falconet.isa.thumb.builder.armv6m.kernel import Kernel
from falconet.isa.thumb.builder.armv6m.layout import lay_out, size_of
from falconet.isa.thumb.builder.armv6m.lower import lower
from falconet.isa.thumb.builder.armv6m.stack import Stack
from falconet.isa.thumb.builder.encoding import Thumb2
from falconet.isa.thumb.builder.features import dialect_for, features_of
from falconet.isa.thumb.builder.operands import LOW, LR, REGISTERS
from falconet.isa.thumb.builder.syntax import Printer
from falconet.timing.facts import Facts

# The cycles that it takes to save and restore each high register. For size, r8, r10 and r11 never
# pay, since a copy is no shorter than a load.
NEVER = 1 << 62
PRICES: dict[Goal, dict[int, int]] = {
    "speed": {12: 0, LR: 2, 8: 4, 10: 4, 11: 4},
    "size": {12: 0, LR: 0, 8: NEVER, 10: NEVER, 11: NEVER},
}


class OneWidth(Encoding):
    """No instruction has a choice of encodings, so there is nothing for allocation to wish for."""

    def forms(self, step: Instruction, live_flags: Flags) -> list[Form]:
        return []

    def sizes(self, step: Instruction, form: Form | None) -> tuple[int, ...]:
        return (size_of(step),)

    def facts(self, step: Instruction, assignment: Assignment, size: int) -> Facts:
        return Thumb2().facts(step, assignment, size)

    def reaches(self, branch: Instruction, size: int, distance: int) -> bool:
        return True


@dataclass
class Module(ModuleOf[Kernel]):
    """The order of instructions is the description's, since it costs nothing on these cores.

    If `execute_only`, instructions build each constant, and there are no literal pools.
    """

    optimize: Goal = field(default="speed", kw_only=True)
    execute_only: bool = field(default=False, kw_only=True)

    @property
    def dialect(self) -> Dialect:
        return dialect_for(self.features, execute_only=self.execute_only)

    def _start(self, name: str) -> Kernel:
        return Kernel(name, optimize=self.optimize)

    def _finish(self, kernel: Kernel) -> Function:
        goal = kernel.optimize
        room = Room(REGISTERS, LOW, len(REGISTERS.arguments), FRAME_REACH, PRICES[goal])
        fitter = Fitter(room, OneWidth(), Timing("cortex-m0plus"), goal)
        fitted = read_in_place(fitter.fit(lower(kernel.program), kernel.frame_bytes))
        stack = Stack(
            set(fitted.assignment.values()),
            fitted.local_bytes,
            aligned=bool(kernel.frame_bytes) or kernel.calls_out,
            short=goal == "size",
        )
        printer = Printer(kernel.name, fitted.assignment)
        code = lay_out(list(_complete(fitted, stack, self.execute_only)))
        lines = [printer.line(Sized(step, (), size=size_of(step))) for step in code]
        return finished(kernel, lines, stack.size, features_of(lines))


def _complete(fitted: Fitted, stack: Stack, execute_only: bool) -> Iterator[Instruction]:
    yield from stack.prologue()
    for step, live in fitted.steps(stack.size):
        is_exit = step.mnemonic == "return"
        code = stack.epilogue() if is_exit else expand(step, live, fitted.assignment, execute_only)
        for index, actual in enumerate(code):
            actual.notes, actual.comment = ([], "") if index else (step.notes, step.comment)
            actual.depth = step.depth
            yield actual
