"""binary64 arithmetic on the Cortex-M4's integer unit. See docs/kernels/binary64.md."""

from falconet import asm
from falconet.isa.thumb.builder import Module
from falconet.kernels.binary64 import INTEGER_SCALARS
from falconet.kernels.binary64.thumb2 import functions, newton
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.parts import Part
from falconet.spec.cores import Core

DOC = """binary64 arithmetic on integers. falconet_binary64.h states the contract.

No branch or address depends on a value."""


def describe(setting: Setting, knobs: Knobs) -> Module:
    fast = bool(knobs["inline_scalars"])
    module = Module(
        DOC, setting.fpu_registers, optimize="speed" if fast else "size", pipeline=setting.pipeline
    )
    unroll = newton.STEPS if fast else 1
    module.function("falconet_f64_add", functions.add)
    module.function("falconet_f64_sub", functions.sub, inline=fast)
    module.function("falconet_f64_add_sub", functions.add_sub, inline=fast)
    module.function("falconet_f64_mul", functions.mul)
    module.function("falconet_f64_square", functions.square, inline=fast)
    module.function("falconet_f64_div", functions.div, unroll=unroll)
    module.function("falconet_f64_sqrt", functions.sqrt, unroll=unroll)
    module.function("falconet_f64_from_int", functions.from_int)
    module.function("falconet_f64_round", functions.nearest)
    module.function("falconet_f64_floor", functions.floor)
    module.function("falconet_f64_trunc", functions.trunc)
    module.function("falconet_f64_to_fixed", functions.to_fixed)
    inline = bool(knobs["inline_product"])
    module.function("falconet_complex_product", functions.complex_product, inline=inline)
    inline = bool(knobs["inline_butterflies"])
    module.function("falconet_butterfly", functions.butterfly, inline=inline)
    module.function("falconet_inverse_butterfly", functions.inverse_butterfly, inline=inline)
    return module


def parts(_: Core, module: asm.Module | None) -> list[Part]:
    files = ("common/binary64/assembly/falconet_complex.h", INTEGER_SCALARS)
    return [Part("binary64", files, assembly=module)]


IMPLEMENTATION = Implementation(
    requires=("thumb2", "dsp", "long-multiply"),
    knobs={
        "inline_scalars": (False, True),
        "inline_product": (False, True),
        "inline_butterflies": (False, True),
    },
    presets={
        "compact": {"inline_scalars": False, "inline_product": False, "inline_butterflies": False},
        "balanced": {"inline_scalars": True, "inline_product": True, "inline_butterflies": False},
        "unrolled": {"inline_scalars": True, "inline_product": True, "inline_butterflies": True},
    },
    describe=describe,
    parts=parts,
)
