"""The fixed-point signer's kernels for Thumb-2 without the DSP extension."""

from falconet.isa.thumb.builder import Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.fixed.functions import DOC, INLINE, add_functions
from falconet.kernels.wide.steps import Target
from falconet.kernels.wide.thumb2 import steps_for


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(
        DOC, optimize="size" if knobs["inline"] == "nowhere" else "speed", pipeline=setting.pipeline
    )
    add_functions(Target(module, steps_for(setting.features)), setting, knobs["inline"])
    return module


IMPLEMENTATION = Implementation(
    requires=("thumb2",),
    avoids=("dsp",),
    knobs={"inline": tuple(INLINE.values())},
    presets={preset: {"inline": where} for preset, where in INLINE.items()},
    describe=describe,
    min_logn=4,
)
