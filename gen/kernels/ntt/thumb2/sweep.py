"""A pass under the DSP extension, with one coefficient or two in each register."""

from collections.abc import Callable

from falconet.isa.thumb.builder import USABLE, Kernel
from falconet.kernels.ntt.sweep import Sweep
from falconet.kernels.ntt.thumb2.arithmetic import Paired, Single
from falconet.kernels.ntt.thumb2.paired import forward_paired, inverse_paired


class DspSweep(Sweep[Kernel]):
    @property
    def _registers(self) -> int:
        return len(USABLE)

    def _prepare(self) -> Callable[[], None]:
        if not self.paired:
            return self._singly(Single(self.k, self.design.modulus))
        on = Paired(self.k, self.design.modulus)
        return lambda: (inverse_paired if self.inverse else forward_paired)(self, on)

    def effort(self, fpu_registers: bool) -> int:
        """Roughly the cycles of a rehearsed block."""
        return len(self.k.code) + self.demand.total() * (1 if fpu_registers else 2)
