"""What a library needs of the flags that an SDK chooses. See docs/compiler-flags.md."""

from dataclasses import dataclass

from falconet.plan.library import Plan

# In the feature macros of the Arm C Language Extensions.
NO_DSP = "!defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M' || !defined(__ARM_FEATURE_DSP)"
BIG_ENDIAN = "defined(__ARM_BIG_ENDIAN)"
NO_FPU = "!defined(__ARM_FP)"
NO_DOUBLE_PRECISION = "!(__ARM_FP & 8)"
OTHER_COMPILER = "!defined(__GNUC__)"


@dataclass(frozen=True)
class Refusal:
    """A condition for #if, and its message. Only the first that holds is reported."""

    condition: str
    message: str


def refusals(plan: Plan) -> list[Refusal]:
    """Each message names a change that is enough by itself. Plain C has no refusal."""
    if plan.spec.core.is_host:
        return []
    modules = [part.assembly for part in plan.parts if part.assembly is not None]
    native = plan.uses_fpu_arithmetic
    if not modules and not native:
        return []
    pins = ", ".join(f"{name} = 'c'" for name, kind in plan.kernels.items() if kind.variant != "c")
    plain_c = f"set {pins} under [kernels] in the spec."
    emulated = "binary64 = 'assembly' under [kernels]"
    found = [
        Refusal(
            NO_DSP,
            f"These kernels need a Cortex-M4, M7 or M33 with DSP. Check -mcpu, or {plain_c}",
        ),
        Refusal(BIG_ENDIAN, f"These kernels are little-endian. For this core, {plain_c}"),
    ]
    if native or any(module.uses_fpu for module in modules):
        cure = "float_abi = 'soft'" + (f", and {emulated}," if native else "")
        found.append(
            Refusal(
                NO_FPU,
                "These kernels use FPU registers, and the compiler's flags allow none. "
                f"Set {cure} in the spec, or compile with -mfloat-abi=hard or softfp.",
            )
        )
    if native:
        found += [
            Refusal(
                NO_DOUBLE_PRECISION,
                "Native binary64 needs a double-precision FPU (-mfpu=fpv5-d16). "
                f"Without one, set {emulated} in the spec.",
            ),
            Refusal(OTHER_COMPILER, f"Native binary64 needs GCC or clang. Otherwise {plain_c}"),
        ]
    return found
