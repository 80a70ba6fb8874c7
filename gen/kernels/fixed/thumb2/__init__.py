"""The fixed-point signer's passes, leaves and second NTT. See docs/kernels/fixed.md."""

from falconet.isa.thumb.builder import Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.fixed.thumb2 import bottom, leaves, passes
from falconet.kernels.ntt import thumb2 as ntt
from falconet.tables import fixed

DOC = """The fixed-point signer's kernels. falconet_fixed_kernels.h states the contracts.

A number has 64 bits. To be multiplied it is cut into two signed digits; the product of the low
digits is left out. No branch or address depends on a number."""


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(DOC, setting.fpu_registers, optimize="speed" if knobs["aligned"] else "size")
    roots = module.table(
        "falconet_fixed_roots",
        fixed.root_words(setting.logn),
        doc="For half = 1, 2, 4, ... and j < half: 2^63 exp(i pi (4j + 1)/(4 half)). "
        "The high digits of both parts, then the low ones.",
    )
    for description in (passes.layer, passes.splitfft, passes.twist, passes.couple):
        module.function(f"falconet_fixed_{description.__name__}", description, roots)
    for plain in (passes.mergefft, passes.ldl, passes.reciprocal, passes.scaled_product):
        module.function(f"falconet_fixed_{plain.__name__}", plain)
    constants = fixed.sampler_constants(setting.scheme, setting.logn)
    scales = fixed.scales(setting.scheme, setting.logn)
    leaf = bottom.external_leaf if setting.external_sampler else bottom.leaf
    module.function(bottom.LEAF, leaf, scales, constants)
    module.function("falconet_fixed_bottom", bottom.bottom, roots)
    module.function("falconet_fixed_trial", leaves.trial, constants)
    ntt_knobs = ntt.IMPLEMENTATION.presets[str(knobs["ntt"])]
    ntt.add_transforms(module, fixed.SECOND_PRIME, setting.logn, ntt_knobs, "falconet_second")
    return module


IMPLEMENTATION = Implementation(
    requires=("thumb2", "dsp", "long-multiply"),
    knobs={"ntt": ("compact", "balanced", "unrolled"), "aligned": (False, True)},
    presets={
        "compact": {"ntt": "compact", "aligned": False},
        "balanced": {"ntt": "balanced", "aligned": False},
        "unrolled": {"ntt": "unrolled", "aligned": True},
    },
    describe=describe,
    min_logn=4,
)
