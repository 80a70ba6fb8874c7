"""The signature kernels for RV32IMC. See docs/kernels/signature.md."""

from falconet.isa.riscv.builder import Kernel, Module, Reg
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.signature import plain
from falconet.kernels.signature.idioms import Idioms


class Rv32(Idioms[Kernel]):
    HAS_HIGH_WORD = True

    def high_word(self, a: Reg, b: Reg, *, signed: bool) -> Reg:
        return (self.k.mulh if signed else self.k.mulhu)(a, b)


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(plain.DOC, optimize="size" if knobs["unroll"] == 1 else "speed")
    plain.add_kernels(module, Rv32, setting, knobs)
    return module


IMPLEMENTATION = Implementation(
    isa="riscv",
    requires=("long-multiply",),
    knobs=plain.KNOBS,
    presets=plain.presets(centring="masks"),
    describe=describe,
)
