"""The fixed-point signer's kernels for RV32IMC."""

from falconet.isa.riscv.builder import Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.fixed.functions import DOC, INLINE, add_functions
from falconet.kernels.wide.riscv import Riscv
from falconet.kernels.wide.steps import Target


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(DOC, optimize="size" if knobs["inline"] == "nowhere" else "speed")
    add_functions(Target(module, Riscv), setting, knobs["inline"])
    return module


IMPLEMENTATION = Implementation(
    isa="riscv",
    requires=("long-multiply",),
    knobs={"inline": tuple(INLINE.values())},
    presets={preset: {"inline": where} for preset, where in INLINE.items()},
    describe=describe,
    min_logn=4,
)
