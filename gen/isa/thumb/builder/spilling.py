"""Registers for a Thumb-2 function that has more live values than there are registers."""

from collections.abc import Sequence

from falconet.asm.code import Assignment, BuilderError, Frame, Home, Memory, Transfer
from falconet.asm.fit import Fitter, Room
from falconet.asm.liveness import Liveness
from falconet.asm.timing import Timing
from falconet.isa.thumb.builder.encoding import Thumb2
from falconet.isa.thumb.builder.kernel import Kernel
from falconet.isa.thumb.builder.operands import REGISTERS

FRAME_REACH = 4095


def allocate_with_spills(
    kernel: Kernel, palette: Sequence[int], timing: Timing
) -> tuple[Liveness, Assignment]:
    """The spilled words get a frame of their own, above the others."""
    room = Room(REGISTERS, palette, len(REGISTERS.arguments), FRAME_REACH)
    fitted = Fitter(room, Thumb2(), timing, kernel.optimize).fit(kernel.program, 0)
    start = kernel.frame_bytes
    kernel.frame_bytes += fitted.spill_bytes
    for step in fitted.liveness.code:
        match step.operands:
            case (Transfer(), *_):
                raise BuilderError(f"a function that spills cannot have {step.mnemonic}")
            case (value, Home() as home):
                step.loads = step.mnemonic == "unstash"
                step.mnemonic = "ldr" if step.loads else "str"
                step.operands = (value, Memory(Frame(start + 4 * fitted.words[home])))
                step.defs, step.uses = (step.defs, ()) if step.loads else ((), step.uses)
    return fitted.liveness, fitted.assignment
