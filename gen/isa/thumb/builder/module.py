"""A file of Thumb-2 code, and the passes that finish each of its functions."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from falconet.asm.allocate import allocate
from falconet.asm.code import Assignment, Flags, Goal, Instruction
from falconet.asm.listing import Dialect, Function
from falconet.asm.liveness import Liveness
from falconet.asm.module import ModuleOf, finished
from falconet.asm.order import reorder
from falconet.asm.timing import Timing
from falconet.asm.widths import choose_widths
from falconet.isa.thumb.builder.allocate_doubles import allocate_doubles
from falconet.isa.thumb.builder.encoding import Thumb2
from falconet.isa.thumb.builder.features import dialect_for, features_of
from falconet.isa.thumb.builder.kernel import Kernel
from falconet.isa.thumb.builder.operands import LR, REGISTERS
from falconet.isa.thumb.builder.spilling import allocate_with_spills
from falconet.isa.thumb.builder.stack import Stack, place_slots
from falconet.isa.thumb.builder.syntax import Printer

# The order in which registers are taken into use. r12 needs no saving, but has few short forms.
PALETTES = {
    "speed": (0, 1, 2, 3, 12, 4, 5, 6, 7, 8, 10, 11, LR),
    "size": (0, 1, 2, 3, 4, 5, 6, 7, 12, LR, 8, 10, 11),
}


@dataclass
class Module(ModuleOf[Kernel]):
    fpu_registers: bool = False
    optimize: Goal = "speed"
    # The timing by which its instructions are ordered: a name under targets/CORE/timing/.
    pipeline: str = field(default="cortex-m4", kw_only=True)

    @property
    def dialect(self) -> Dialect:
        return dialect_for(self.features)

    def _start(self, name: str) -> Kernel:
        return Kernel(name, fpu_registers=self.fpu_registers, optimize=self.optimize)

    def _finish(self, kernel: Kernel) -> Function:
        encoding, timing, goal = Thumb2(), Timing(self.pipeline), kernel.optimize
        place_slots(kernel)
        doubles = _place_doubles(kernel) if kernel.has_doubles else {}
        if kernel.spills:
            liveness, assignment = allocate_with_spills(kernel, PALETTES[goal], timing)
        else:
            liveness = Liveness(kernel.program)
            assignment = allocate(liveness, REGISTERS, PALETTES[goal], encoding, timing, goal)
        stack = Stack(kernel, assignment, doubles)
        steps = list(_complete(liveness, assignment, stack))
        steps = reorder(steps, {**assignment, **doubles}, encoding, timing)
        code = choose_widths(steps, assignment, encoding, timing, goal)
        lines = tuple(map(Printer(kernel.name, {**assignment, **doubles}).line, code))
        return finished(kernel, lines, stack.size, features_of(lines))


def _place_doubles(kernel: Kernel) -> Assignment:
    """Allocate the FPU's variables, and hide them from the passes that follow."""
    liveness = Liveness(kernel.program)
    doubles = allocate_doubles(liveness)
    for step in liveness.code:
        step.defs = tuple(reg for reg in step.defs if reg not in doubles)
        step.uses = tuple(reg for reg in step.uses if reg not in doubles)
    return doubles


def _complete(
    liveness: Liveness, assignment: Assignment, stack: Stack
) -> Iterator[tuple[Instruction, Flags]]:
    """The instructions with their live flags: entry and exits added, idle copies dropped."""
    for step in stack.prologue():
        yield step, Flags.ALL
    notes: list[str] = []
    for step in liveness.code:
        notes += step.notes
        if step.is_copy and assignment[step.defs[0]] == assignment[step.uses[0]]:
            continue
        stack.resolve(step)
        for actual in stack.epilogue(step) if step.mnemonic == "return" else [step]:
            actual.notes, notes = notes, []
            yield actual, liveness.flags_after(step)
