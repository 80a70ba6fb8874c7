"""The FFT, the passes and the tree's bottom, on the Cortex-M7's FPU. See docs/kernels/fpu.md."""

from dataclasses import replace

from falconet import asm
from falconet.isa.thumb.builder import Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.fpu.thumb2 import bottom, fft, passes
from falconet.kernels.parts import Part
from falconet.spec.cores import Core

DOC = """Polynomials in binary64, on a double-precision FPU.

Nothing is fused: vmla and vmls round the product, and then the sum. No branch or address depends
on a value, but the time of the FPU's instructions does."""
# What key generation needs. The other functions are the signer's.
FFT_FUNCTIONS = ("falconet_fft", "falconet_inverse_fft", "falconet_fft_of_small")
SIGNER_FILES = ("cortex-m7-fpu/falconet_bottom.h", "cortex-m7-fpu/falconet_fpu_layout.c")


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(DOC, fpu_registers=True, pipeline=setting.pipeline)
    layers, accumulate = int(knobs["merged_layers"]), bool(knobs["accumulate"])
    module.function("falconet_fft", fft.forward, layers=layers, accumulate=accumulate)
    module.function("falconet_inverse_fft", fft.inverse, layers=layers, accumulate=accumulate)
    module.function("falconet_fft_of_small", fft.of_small, fft_size=1 << setting.logn - 1)
    for name, description in (
        ("splitfft", passes.splitfft),
        ("mergefft", passes.mergefft),
        ("mergefft_and_correct", passes.mergefft_and_correct),
        ("splitfft_diagonal", passes.splitfft_diagonal),
        ("ldl", passes.ldl),
        ("ffldl_bottom", bottom.ffldl),
        ("ffsampling_bottom", bottom.ffsampling),
        ("ffsampling_fresh_bottom", bottom.ffsampling_fresh),
    ):
        module.function(f"falconet_{name}", description, accumulate=accumulate)
    return module


def parts(_: Core, module: asm.Module | None) -> list[Part]:
    """Two, so that a build without the binary64 signer gets only the FFT."""
    assert module is not None
    transforms = [function for function in module.functions if function.name in FFT_FUNCTIONS]
    others = [function for function in module.functions if function not in transforms]
    return [
        Part("fpu_fft", assembly=replace(module, functions=transforms)),
        Part("fpu", SIGNER_FILES, assembly=replace(module, functions=others)),
    ]


IMPLEMENTATION = Implementation(
    # Only builds with native binary64 use this kernel, but any Thumb-2 spec may pin it.
    requires=("thumb2",),
    knobs={"merged_layers": (1, 2), "accumulate": (False, True)},
    presets={
        "compact": {"merged_layers": 1, "accumulate": True},
        "balanced": {"merged_layers": 2, "accumulate": True},
        "unrolled": {"merged_layers": 2, "accumulate": True},
    },
    describe=describe,
    parts=parts,
    min_logn=3,
)
