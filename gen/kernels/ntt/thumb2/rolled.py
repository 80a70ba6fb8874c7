"""Several passes of one or two layers from one piece of code, with the stride in a register."""

from collections import Counter

from falconet.isa.thumb.builder import Kernel, Reg, Slot
from falconet.kernels.ntt.arithmetic import Integer
from falconet.kernels.ntt.blocks import UNIT
from falconet.kernels.ntt.ranges import require
from falconet.kernels.ntt.sweep import Design, Task
from falconet.kernels.ntt.thumb2.sweep import DspSweep


class RolledSweeps(DspSweep):
    """`task` names the first of `count` passes. Its range must hold for the input of each."""

    def __init__(self, k: Kernel, design: Design, task: Task, count: int) -> None:
        super().__init__(k, design, task)
        self.count = count
        self.stride = k.register("stride in bytes")
        self.upper = k.register("upper half of the block")

    def run(self, pointer: Reg, demand: Counter[int], slots: list[Slot]) -> None:
        k, layers, stride = self.k, self.layers, self.stride
        self.pointer = pointer
        k.comment(
            f"The next {self.count * layers} layers, {layers} in each pass: blocks of "
            f"{1 << layers} values in {self.incoming}."
        )
        self._assign_homes(
            [*demand, "group end", "twiddles", "end"], 4 if layers == 2 else 5, slots
        )
        block = self._prepare()
        self._keep(UNIT, k.constant(self._constant_factor(UNIT)))
        self._begin_groups()
        first = 2 * self.step.stride
        k.constant(first, into=stride, comment="bytes between the values of a block")
        with k.repeat_while("ne"):
            with k.repeat_while("ne"):
                self._load_twiddles()
                self._keep("group end", k.add(pointer, stride))
                if layers == 2:
                    k.add(pointer, stride, lsl=1, into=self.upper)
                with k.repeat_while("ne"):
                    block()
                    k.cmp(pointer, self._get("group end"))
                k.add(self.upper if layers == 2 else pointer, stride, into=pointer)
                k.cmp(pointer, self._get("end"))
            k.sub(pointer, 2 << self.step.logn, into=pointer)
            (k.lsl if self.inverse else k.lsr)(stride, layers, into=stride)
            total = layers * self.count
            k.cmp(stride, first << total if self.inverse else first >> total)

    def load(self, position: int) -> Integer:
        base = self.upper if position & 2 else self.pointer
        return Integer(self.k.ldrsh(base, self.stride if position & 1 else 0), self.incoming)

    def store(self, position: int, value: Integer) -> None:
        """An odd position must be stored before the even one below it, which moves their base."""
        require(value.range, self.incoming, "a value for the next pass")
        self.outgoing |= value.range
        base = self.upper if position & 2 else self.pointer
        if position & 1:
            self.k.strh(value.reg, base, self.stride)
        else:
            self.k.strh(value.reg, base, post=2)
