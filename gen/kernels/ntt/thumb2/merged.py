"""Transforms that take several layers in each pass, and hand ranges from pass to pass."""

from dataclasses import replace

from falconet.isa.thumb.builder import Kernel, Slot
from falconet.kernels.ntt.ranges import require
from falconet.kernels.ntt.sweep import Design, Task
from falconet.kernels.ntt.thumb2.rolled import RolledSweeps
from falconet.kernels.ntt.thumb2.sweep import DspSweep


def transform(k: Kernel, design: Design, *, inverse: bool) -> None:
    (a,) = k.arguments("a")
    passes = list(design.passes[::-1] if inverse else design.passes)
    middle = passes[1:-1] if design.rolled and len(passes) > 3 else []
    bound = design.modulus.residues
    slots: list[Slot] = []
    for step in passes:
        if step in middle[1:]:
            continue
        task = Task(step, bound, inverse=inverse, is_last=step is passes[-1])
        sweep: DspSweep
        if step in middle:
            task = replace(task, incoming=bound | design.modulus.centred, must_reduce=True)
            rehearsal = _rehearsal(design, task)
            sweep = RolledSweeps(k, design, task, len(middle))
        else:
            rehearsal = _best_rehearsal(design, task, fpu_registers=k.fpu_registers)
            sweep = DspSweep(k, design, rehearsal.task)
        sweep.run(a, rehearsal.demand, slots)
        bound = sweep.outgoing
    require(bound, design.modulus.residues, "the result")


def _rehearsal(design: Design, task: Task) -> DspSweep:
    sweep = DspSweep(Kernel("rehearsal"), design, task)
    sweep.rehearse()
    return sweep


def _best_rehearsal(design: Design, task: Task, *, fpu_registers: bool) -> DspSweep:
    single = _rehearsal(design, task)
    if not design.paired or task.step.stride == 1 or task.is_last:
        return single
    # Halfwords overflow sooner, and the reductions may cost more than pairing saves.
    paired = _rehearsal(design, replace(task, paired=True))
    return paired if paired.effort(fpu_registers) < 2 * single.effort(fpu_registers) else single
