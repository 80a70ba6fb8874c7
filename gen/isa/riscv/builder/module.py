"""A file of RV32IMC code, and the passes that finish each of its functions."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import accumulate

from falconet.asm.code import Assignment, Code, Flags, Flow, Goal, Instruction, Label
from falconet.asm.fit import Fitted, Fitter, Room
from falconet.asm.listing import Dialect, Function
from falconet.asm.module import ModuleOf, finished
from falconet.asm.order import reorder
from falconet.asm.timing import Timing
from falconet.asm.widths import Sized, choose_widths
from falconet.isa.riscv.builder.encoding import Compressed
from falconet.isa.riscv.builder.expand import expand
from falconet.isa.riscv.builder.kernel import Kernel
from falconet.isa.riscv.builder.operands import (
    ARGUMENTS,
    CALLEE_SAVED,
    COMPRESSED,
    IMMEDIATES,
    RA,
    REGISTERS,
    TEMPORARIES,
)
from falconet.isa.riscv.builder.stack import Stack
from falconet.isa.riscv.builder.syntax import DIALECT, Printer

# These need no saving. Those that compressed instructions can name come last, so that a value
# takes one only if it gains by that.
FREE = (*TEMPORARIES, *reversed(ARGUMENTS))
PALETTE = (*FREE, *CALLEE_SAVED, RA)
BRANCH_REACH = 4096
OPPOSITE = {"beq": "bne", "bne": "beq", "blt": "bge", "bge": "blt", "bltu": "bgeu", "bgeu": "bltu"}
FEATURES = {
    **dict.fromkeys(("mulh", "mulhu", "mulhsu"), "long-multiply"),
    **dict.fromkeys(("div", "divu", "rem", "remu"), "divide"),
}


@dataclass
class Module(ModuleOf[Kernel]):
    optimize: Goal = field(default="speed", kw_only=True)
    # Order makes no difference on Ibex, so every RV32 core gets the one that suits Hazard3.
    timing: Timing = field(default=Timing("hazard3"), kw_only=True)

    @property
    def dialect(self) -> Dialect:
        return DIALECT

    def _start(self, name: str) -> Kernel:
        return Kernel(name, optimize=self.optimize)

    def _finish(self, kernel: Kernel) -> Function:
        best, used = self._finish_with(kernel, 0)
        # For size it may pay to save s0 and s1 too, if the other compressed registers are taken.
        if kernel.optimize == "size" and used >= set(COMPRESSED) - set(CALLEE_SAVED):
            for saved in range(len(used & set(CALLEE_SAVED)) + 1, 3):
                best = min(best, self._finish_with(kernel, saved)[0], key=lambda each: each.size)
        return best

    def _finish_with(self, kernel: Kernel, saved_at_once: int) -> tuple[Function, set[int]]:
        """The function, and the registers that it uses."""
        encoding, goal = Compressed(), kernel.optimize
        room = Room(REGISTERS, PALETTE, len(FREE) + saved_at_once, IMMEDIATES[-1])
        fitted = Fitter(room, encoding, self.timing, goal).fit(kernel.program, kernel.frame_bytes)
        assignment = fitted.assignment
        stack = Stack(set(assignment.values()), fitted.local_bytes, short=goal == "size")
        steps = [(step, Flags.NONE) for step in self._complete(fitted, stack)]
        code = self._with_widths(
            reorder(steps, assignment, encoding, self.timing), assignment, goal
        )
        printer = Printer(kernel.name, assignment)
        lines = [line for item in code for line in printer.lines(item)]
        features = frozenset(FEATURES[line.mnemonic] for line in lines if line.mnemonic in FEATURES)
        return finished(kernel, lines, stack.size, features), set(assignment.values())

    def _complete(self, fitted: Fitted, stack: Stack) -> Iterator[Instruction]:
        # A function of this file lies within the 1 MiB that a single jump reaches.
        near = {(function.name,) for function in self.functions}
        yield from stack.prologue()
        for step, _ in fitted.steps(stack.size):
            code = stack.epilogue(step) if step.mnemonic == "return" else expand(step)
            notes, comment = step.notes, step.comment
            for actual in code:
                if actual.mnemonic == "call" and actual.operands in near:
                    actual.mnemonic = "jal"
                actual.notes, actual.comment, notes, comment = notes, comment, [], ""
                yield actual

    def _with_widths(self, steps: Code, assignment: Assignment, goal: Goal) -> list[Sized]:
        """A conditional branch that falls short skips over a jump instead."""
        while True:
            code = choose_widths(steps, assignment, Compressed(), self.timing, goal)
            starts = accumulate((item.size for item in code), initial=0)
            at = {item.step: start for item, start in zip(code, starts, strict=False)}
            labels = {step.target: at[step] for step in at if step.flow is Flow.LABEL}
            longer: list[Instruction] = []
            for step in at:
                distance = labels[step.target] - at[step] if step.flow is Flow.BRANCH else 0
                if -BRANCH_REACH <= distance < BRANCH_REACH:
                    longer.append(step)
                else:
                    longer += _skip_over_jump(step, Label(f"skip_{len(steps)}_{at[step]}_far"))
            if len(longer) == len(steps):
                return code
            steps = [(step, Flags.NONE) for step in longer]


def _skip_over_jump(step: Instruction, skip: Label) -> list[Instruction]:
    return [
        replace(step, mnemonic=OPPOSITE[step.mnemonic], operands=(*step.operands[:-1], skip)),
        Instruction("j", (step.target,), flow=Flow.JUMP),
        Instruction("label", (skip,), flow=Flow.LABEL),
    ]
