"""Adds AVX2 kernels to a host library, beside the portable code that they stand in for.

Each module of this package has a function `parts(spec, kernels)`, which gives what it adds to that
build. `kernels` maps the name of each kernel in the build to its portable variant.
"""

from collections.abc import Mapping
from importlib import import_module
from pkgutil import iter_modules

from falconet.kernels.parts import Part
from falconet.spec.model import SECURE_DEGREES, Spec
from falconet.spec.values import choose

# The key under [kernels].
SIMD = "simd"
VARIANTS = ("avx2", "portable")


def simd_variant(spec: Spec) -> str:
    obstacle = None
    if "avx2" not in spec.core.features:
        obstacle = "is for the host"
    elif spec.degree not in SECURE_DEGREES:
        obstacle = f"needs a degree of {min(SECURE_DEGREES)} or more"
    if SIMD not in spec.kernels:
        return "portable" if obstacle or spec.optimize == "size" else "avx2"
    try:
        variant: str = choose(spec.kernels[SIMD], VARIANTS)
    except ValueError as error:
        raise spec.error(f"kernels.{SIMD}", str(error)) from None
    if variant == "avx2" and obstacle:
        raise spec.error(f"kernels.{SIMD}", f'"avx2" {obstacle}. Allowed: "portable".')
    return variant


def avx2_parts(spec: Spec, kernels: Mapping[str, str]) -> list[Part]:
    if kernels.get(SIMD) != "avx2":
        return []
    planners = [import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__)]
    return [
        Part("avx2", ("host/falconet_cpu.h", "host/avx2/falconet_avx2.c")),
        *(part for planner in planners for part in planner.parts(spec, kernels)),
    ]
