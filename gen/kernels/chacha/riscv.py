"""ChaCha20 for RV32IMC. See docs/kernels/fixed.md."""

from falconet.isa.riscv.builder import Module
from falconet.kernels.chacha import common
from falconet.kernels.chacha.block import DOC
from falconet.kernels.contract import Implementation, Knobs, Setting


def describe(_: Setting, knobs: Knobs) -> Module:
    looped = knobs["quarters_per_loop"] == 1
    module = Module(DOC, optimize="size" if looped else "speed")
    module.function("falconet_random_refill", common.refill, looped=looped)
    return module


IMPLEMENTATION = Implementation(
    isa="riscv", knobs=common.KNOBS, presets=common.PRESETS, describe=describe
)
