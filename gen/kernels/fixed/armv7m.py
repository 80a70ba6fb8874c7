"""The fixed-point signer's kernels for Thumb-2 without the DSP extension."""

from falconet.isa.thumb.builder import Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.fixed.functions import DOC, KNOBS, PRESETS, add_functions
from falconet.kernels.ntt import armv7m as ntt
from falconet.kernels.wide.steps import Target
from falconet.kernels.wide.thumb2 import steps_for
from falconet.tables.fixed import SECOND_PRIME


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(
        DOC, optimize="size" if knobs["inline"] == "nowhere" else "speed", pipeline=setting.pipeline
    )
    add_functions(Target(module, steps_for(setting.features)), setting, knobs["inline"])
    ntt_knobs = ntt.IMPLEMENTATION.presets[str(knobs["ntt"])]
    ntt.add_transforms(
        module, SECOND_PRIME, setting.logn, ntt_knobs, "falconet_second", setting.features
    )
    return module


IMPLEMENTATION = Implementation(
    requires=("thumb2",),
    avoids=("dsp",),
    knobs=KNOBS,
    presets=PRESETS,
    describe=describe,
    min_logn=4,
)
