"""The fixed-point signer's kernels for Armv6-M."""

from falconet.isa.thumb.builder.armv6m import Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.fixed.functions import DOC, INLINE, add_functions
from falconet.kernels.wide.armv6m import Armv6m
from falconet.kernels.wide.steps import Target


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(DOC, optimize="size" if knobs["inline"] == "nowhere" else "speed")
    add_functions(Target(module, Armv6m), setting, knobs["inline"])
    return module


IMPLEMENTATION = Implementation(
    avoids=("thumb2",),
    knobs={"inline": tuple(INLINE.values())},
    presets={preset: {"inline": where} for preset, where in INLINE.items()},
    describe=describe,
    min_logn=4,
)
