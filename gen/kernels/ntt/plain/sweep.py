"""Transforms with twiddles from a table, in the operations that every instruction set has."""

from collections.abc import Callable

from falconet.asm import Reg, Slot
from falconet.kernels.ntt.arithmetic import K
from falconet.kernels.ntt.plain.arithmetic import Plain
from falconet.kernels.ntt.ranges import require
from falconet.kernels.ntt.sweep import Design, Sweep, Task


class PlainSweep(Sweep[K]):
    def __init__(self, k: K, design: Design, task: Task, arithmetic: type[Plain[K]]) -> None:
        super().__init__(k, design, task)
        self.arithmetic = arithmetic
        self.upper = Reg()

    @property
    def _registers(self) -> int:
        return self.arithmetic.REGISTERS

    @property
    def _has_bias(self) -> bool:
        """Adding it to each product is not free here, so the arithmetic adds it where it must."""
        return False

    def _prepare(self) -> Callable[[], None]:
        return self._singly(self.arithmetic(self.k, self.design.modulus))

    def _blocks_in_a_row(self, block: Callable[[], None], count: int, distance: int) -> None:
        if self.arithmetic.POST_INDEXED:
            super()._blocks_in_a_row(block, count, distance)
            return
        if self._has_upper_base:
            self.upper = self.k.add(self.pointer, self._half_bytes)
        for index in range(count):
            self.offset = index * distance
            block()
        self.k.add(self.pointer, count * distance, into=self.pointer)

    def _place_of(self, position: int) -> tuple[Reg, int]:
        """If no offset reaches the upper half of a block, that gets a base of its own."""
        half = 1 << self.layers - 1
        if position < half or not self._has_upper_base:
            return super()._place_of(position)
        return self.upper, super()._place_of(position - half)[1]

    @property
    def _half_bytes(self) -> int:
        return self.step.stride << self.layers

    @property
    def _has_upper_base(self) -> bool:
        return self._half_bytes > self.arithmetic.REACH

    def prefetch(self, *numbers: int) -> None:
        """There are no registers to spare for that."""


def transform(k: K, arithmetic: type[Plain[K]], design: Design, *, inverse: bool) -> None:
    (a,) = k.arguments("a")
    passes = design.passes[::-1] if inverse else design.passes
    bound = design.modulus.residues
    slots: list[Slot] = []
    for step in passes:
        last = step is passes[-1]
        task = Task(step, bound, inverse, last, must_reduce=not arithmetic.SIGNED)
        rehearsal = PlainSweep(type(k)("rehearsal"), design, task, arithmetic)
        rehearsal.rehearse()
        sweep = PlainSweep(k, design, task, arithmetic)
        sweep.run(a, rehearsal.demand, slots)
        bound = sweep.outgoing
    require(bound, design.modulus.residues, "the result")
