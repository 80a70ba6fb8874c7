"""The fixed-point signer's kernels for Armv6-M."""

from falconet.isa.thumb.builder.armv6m import Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.fixed.functions import DOC, KNOBS, PRESETS, add_functions
from falconet.kernels.ntt import armv6m as ntt
from falconet.kernels.wide.armv6m import Armv6m
from falconet.kernels.wide.steps import Target
from falconet.tables.fixed import SECOND_PRIME


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(
        DOC,
        optimize="size" if knobs["inline"] == "nowhere" else "speed",
        execute_only=setting.execute_only,
    )
    add_functions(Target(module, Armv6m), setting, knobs["inline"])
    ntt_knobs = ntt.IMPLEMENTATION.presets[str(knobs["ntt"])]
    ntt.add_transforms(module, SECOND_PRIME, setting.logn, ntt_knobs, "falconet_second")
    return module


IMPLEMENTATION = Implementation(
    avoids=("thumb2",),
    knobs=KNOBS,
    presets=PRESETS,
    describe=describe,
    min_logn=4,
)
