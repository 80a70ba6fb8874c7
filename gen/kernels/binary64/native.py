"""binary64 on the core's own FPU, as inline functions."""

from falconet.asm import Module
from falconet.kernels.binary64 import COMPLEX_IN_C
from falconet.kernels.contract import Implementation
from falconet.kernels.parts import Part
from falconet.spec.cores import Core

SCALARS = (
    *("from_int", "add", "sub", "add_sub", "mul", "square", "div", "sqrt"),
    *("round", "floor", "trunc", "to_fixed"),
)


def parts(core: Core, _: Module | None) -> list[Part]:
    files = (COMPLEX_IN_C, "common/binary64/native/falconet_f64.h", *core.files["binary64"])
    return [Part("binary64", files, replaces=[f"falconet_f64_{name}" for name in SCALARS])]


IMPLEMENTATION = Implementation(variant="native", isa=None, requires=("binary64",), parts=parts)
