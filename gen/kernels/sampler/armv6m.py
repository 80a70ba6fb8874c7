"""BaseSampler and ApproxExp for Armv6-M."""

from falconet.isa.thumb.builder.armv6m import Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.sampler.functions import DOC, KNOBS, add_functions, is_for_speed, presets
from falconet.kernels.wide.armv6m import Armv6m
from falconet.kernels.wide.steps import Target


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(DOC, optimize="speed" if is_for_speed(knobs) else "size")
    add_functions(Target(module, Armv6m), setting, knobs)
    return module


IMPLEMENTATION = Implementation(
    avoids=("thumb2",), knobs=KNOBS, presets=presets(load_constants=True), describe=describe
)
