"""Decompress and the norm test on the Cortex-M0+. See docs/kernels/signature.md."""

from falconet.isa.thumb.builder.armv6m import Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.signature import plain


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(plain.DOC, optimize="size" if knobs["unroll"] == 1 else "speed")
    plain.add_kernels(module, setting, knobs)
    return module


IMPLEMENTATION = Implementation(
    avoids=("thumb2",), knobs=plain.KNOBS, presets=plain.presets("multiply"), describe=describe
)
