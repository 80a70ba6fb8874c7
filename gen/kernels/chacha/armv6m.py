"""ChaCha20 for Armv6-M. See docs/kernels/fixed.md."""

from falconet.isa.thumb.builder.armv6m import Module
from falconet.kernels.chacha import common
from falconet.kernels.chacha.block import DOC
from falconet.kernels.contract import Implementation, Knobs, Setting


def describe(setting: Setting, knobs: Knobs) -> Module:
    looped = knobs["quarters_per_loop"] == 1
    module = Module(DOC, optimize="size" if looped else "speed", execute_only=setting.execute_only)
    module.function("falconet_random_refill", common.refill, looped=looped)
    return module


IMPLEMENTATION = Implementation(
    avoids=("thumb2",), knobs=common.KNOBS, presets=common.PRESETS, describe=describe
)
