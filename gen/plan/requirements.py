"""What a library needs of the flags that an SDK chooses. See docs/compiler-flags.md."""

from dataclasses import dataclass

from falconet.plan.arch import PLAIN_ARCH
from falconet.plan.library import Plan
from falconet.spec.cores import cores

# In the feature macros of the Arm C Language Extensions, and of the RISC-V C API.
NO_CORTEX_M = "!defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M'"
NO_THUMB2 = f"{NO_CORTEX_M} || __ARM_ARCH_ISA_THUMB != 2"
NO_DSP = f"{NO_CORTEX_M} || !defined(__ARM_FEATURE_DSP)"
BIG_ENDIAN = "defined(__ARM_BIG_ENDIAN)"
NO_FPU = "!defined(__ARM_FP)"
NO_DOUBLE_PRECISION = "!(__ARM_FP & 8)"
HELIUM = "defined(__ARM_FEATURE_MVE)"
NO_RV32IM = (
    "!defined(__riscv) || __riscv_xlen != 32 || defined(__riscv_32e) || !defined(__riscv_mul)"
)
RISCV_WITHOUT_MULTIPLIER = "defined(__riscv) && !defined(__riscv_mul) && !defined(__riscv_zmmul)"
OTHER_COMPILER = "!defined(__GNUC__)"
# Only `falconet check` defines it, so that its tracker gives the verdict on timing.
UNCHECKED = "!defined(FALCONET_TIMING_IS_CHECKED)"

# What assembly of an ISA needs, by the first of these features that it uses. None is any.
_CORES_FOR_ASSEMBLY = (
    ("thumb", "dsp", NO_DSP, "a Cortex-M4, M7, M33 or M55 with DSP"),
    ("thumb", "thumb2", NO_THUMB2, "a Cortex-M with Thumb-2, such as the M3 or M4"),
    ("thumb", None, NO_CORTEX_M, "a Cortex-M"),
    ("riscv", None, NO_RV32IM, "RV32IM"),
)


@dataclass(frozen=True)
class Refusal:
    """A condition for #if, and its message. Only the first that holds is reported."""

    condition: str
    message: str


def refusals(plan: Plan) -> list[Refusal]:
    """Each message names a change that is enough by itself."""
    return [*_timing_refusals(plan), *_kernel_refusals(plan)]


def assembly_features(plan: Plan) -> frozenset[str] | None:
    """What the core must have to run the plan's assembly and its native binary64. None if plain."""
    modules = [part.assembly for part in plan.parts if part.assembly is not None]
    native = plan.uses_fpu_arithmetic
    if plan.spec.core.is_host or not (modules or native):
        return None
    return frozenset(("dsp", "fpu") if native else ()).union(*(one.features for one in modules))


def cores_for_assembly(plan: Plan) -> tuple[str, str] | None:
    """The condition under which the kernels cannot run, and the cores on which they can."""
    features = assembly_features(plan)
    if features is None:
        return None
    return next(
        (condition, words)
        for isa, feature, condition, words in _CORES_FOR_ASSEMBLY
        if isa == plan.spec.core.isa and (feature is None or feature in features)
    )


def _timing_refusals(plan: Plan) -> list[Refusal]:
    """A verifier has no secret. The plain primitives choose by themselves what is safe."""
    if plan.spec.operations == ("verify",):
        return []
    avoided = plan.spec.core.hazards
    unsafe = [core for core in cores().values() if not core.hazards <= avoided]
    found = [
        Refusal(
            f"{UNCHECKED} && ({core.preprocessor_test})",
            f"These sources are not constant time on the {core.title}, or a core like it. "
            f"Set target = '{core.name}' in the spec.",
        )
        for core in ([] if PLAIN_ARCH in plan.parts else unsafe)
    ]
    message = (
        "Without a multiplier, these sources are not constant time. "
        "Compile with -march=rv32imc, for the target 'rv32imc'."
    )
    return [*found, Refusal(f"{UNCHECKED} && {RISCV_WITHOUT_MULTIPLIER}", message)]


def _kernel_refusals(plan: Plan) -> list[Refusal]:
    features, needed = assembly_features(plan), cores_for_assembly(plan)
    if features is None or needed is None:
        return []
    native = plan.uses_fpu_arithmetic
    pins = ", ".join(f"{name} = 'c'" for name, kind in plan.kernels.items() if kind.variant != "c")
    plain_c = f"set {pins} under [kernels] in the spec."
    emulated = "binary64 = 'assembly' under [kernels]"
    condition, words = needed
    advice = "Check the compiler's flags and the spec's target"
    found = [Refusal(condition, f"These kernels need {words}. {advice}, or {plain_c}")]
    if plan.spec.core.isa == "thumb":
        found.append(
            Refusal(BIG_ENDIAN, f"These kernels are little-endian. For this core, {plain_c}")
        )
    if "fpu" in features:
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
            Refusal(
                HELIUM, f"Native binary64 faults under Helium (MVE). Set {emulated} in the spec."
            ),
            Refusal(OTHER_COMPILER, f"Native binary64 needs GCC or clang. Otherwise {plain_c}"),
        ]
    return found
