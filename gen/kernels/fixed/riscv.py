"""The fixed-point signer's kernels for RV32IMC."""

from falconet.isa.riscv.builder import Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.fixed.functions import DOC, KNOBS, PRESETS, add_functions
from falconet.kernels.ntt import rv32 as ntt
from falconet.kernels.wide.riscv import Riscv
from falconet.kernels.wide.steps import Target
from falconet.tables.fixed import SECOND_PRIME


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(DOC, optimize="size" if knobs["inline"] == "nowhere" else "speed")
    # For speed, a compiler does as well on two short functions. For size it does not.
    some_c = knobs["inline"] != "nowhere"
    add_functions(Target(module, Riscv), setting, knobs["inline"], some_c=some_c)
    ntt_knobs = ntt.IMPLEMENTATION.presets[str(knobs["ntt"])]
    ntt.add_transforms(module, SECOND_PRIME, setting.logn, ntt_knobs, "falconet_second")
    return module


IMPLEMENTATION = Implementation(
    isa="riscv",
    requires=("long-multiply",),
    knobs=KNOBS,
    presets=PRESETS,
    describe=describe,
    min_logn=4,
)
