"""The steps on Armv6-M."""

from collections.abc import Sequence

from falconet.asm import Reg
from falconet.isa.thumb.builder.armv6m import Kernel
from falconet.kernels.wide.steps import Wide
from falconet.kernels.wide.thumb import ByHalves


class Armv6m(ByHalves):
    k: Kernel
    LOADED_AT_ONCE = 3

    def held(self, half: Reg) -> Reg:
        """muls overwrites an operand, so one is copied anyway. It may as well be a high one."""
        return self.k.high(half)

    def load_next(self, pointer: Reg, count: int) -> Sequence[Reg]:
        return self.k.ldm(pointer, count, writeback=True)

    def store_next(self, pointer: Reg, *values: Wide) -> None:
        for value in values:
            self.k.stm(pointer, value, writeback=True)
