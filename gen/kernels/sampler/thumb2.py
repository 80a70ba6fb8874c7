"""BaseSampler and ApproxExp for Thumb-2."""

from falconet.isa.thumb.builder import Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.sampler.functions import DOC, KNOBS, add_functions, is_for_speed, presets
from falconet.kernels.wide.steps import Target
from falconet.kernels.wide.thumb2 import steps_for


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(
        DOC,
        setting.fpu_registers,
        optimize="speed" if is_for_speed(knobs) else "size",
        pipeline=setting.pipeline,
    )
    add_functions(Target(module, steps_for(setting.features)), setting, knobs)
    return module


IMPLEMENTATION = Implementation(
    requires=("thumb2",), knobs=KNOBS, presets=presets(), describe=describe
)
