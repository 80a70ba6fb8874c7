"""Decompress and the norm test on RV32IMC. See docs/kernels/signature.md."""

from falconet.isa.riscv.builder import Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.signature import plain


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(plain.DOC, optimize="size" if knobs["unroll"] == 1 else "speed")
    plain.add_kernels(module, setting, knobs)
    return module


IMPLEMENTATION = Implementation(
    isa="riscv", knobs=plain.KNOBS, presets=plain.presets("masks"), describe=describe
)
