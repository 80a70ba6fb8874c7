"""The NTT kernels for RV32IMC; see docs/kernels/ntt.md."""

from falconet.isa.riscv.builder import Kernel, Module, Reg
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.ntt import plain
from falconet.kernels.ntt.comments import OVERVIEW
from falconet.kernels.ntt.plain.arithmetic import Long
from falconet.kernels.ntt.ranges import Modulus


class Rv32(Long[Kernel]):
    REGISTERS = 26

    def __init__(self, k: Kernel, modulus: Modulus) -> None:
        super().__init__(k, modulus)
        self._bias = k.constant(self.bias, comment="a bias for the errors of fractions")

    def _bias_operand(self) -> Reg:
        return self._bias

    @classmethod
    def high_word(cls, k: Kernel, a: Reg, b: Reg, *, signed: bool) -> Reg:
        return (k.mulh if signed else k.mulhu)(a, b)


def add_transforms(module: Module, q: int, logn: int, knobs: Knobs, stem: str) -> None:
    plain.add_transforms(module, Rv32, q, logn, knobs, stem)


def describe(setting: Setting, knobs: Knobs) -> Module:
    q, logn = setting.scheme.q, setting.logn
    module = Module(OVERVIEW.format(q=q, n=1 << logn), optimize="size")
    plain.add_kernels(module, Rv32, q, logn, knobs)
    return module


IMPLEMENTATION = Implementation(
    isa="riscv",
    requires=("long-multiply",),
    knobs=plain.KNOBS,
    presets=plain.PRESETS,
    describe=describe,
    min_logn=plain.MIN_LOGN,
)
