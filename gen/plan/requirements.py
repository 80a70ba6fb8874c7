"""What a library needs of the flags that an SDK chooses. See docs/compiler-flags.md."""

from dataclasses import dataclass

from falconet.isa.thumb.builder.features import OLD_CLANG
from falconet.plan.arch import PLAIN_ARCH
from falconet.plan.planner import Plan
from falconet.spec.cores import Core, cores

# In the feature macros of the Arm C Language Extensions, and of the RISC-V C API.
NO_CORTEX_M = "!defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M'"
NO_THUMB2 = f"{NO_CORTEX_M} || __ARM_ARCH_ISA_THUMB != 2"
NO_DSP = f"{NO_CORTEX_M} || !defined(__ARM_FEATURE_DSP)"
BIG_ENDIAN = "defined(__ARM_BIG_ENDIAN)"
NO_FPU = "!defined(__ARM_FP)"
NO_DOUBLE_PRECISION = "!(__ARM_FP & 8)"
HELIUM = "defined(__ARM_FEATURE_MVE)"
NO_RV32IMC = (
    "!defined(__riscv) || __riscv_xlen != 32 || defined(__riscv_32e) || !defined(__riscv_mul) || "
    "!(defined(__riscv_compressed) || defined(__riscv_zca))"
)
RISCV_WITHOUT_MULTIPLIER = "defined(__riscv) && !defined(__riscv_mul) && !defined(__riscv_zmmul)"
POSITION_INDEPENDENT = "defined(__PIC__)"
OTHER_COMPILER = "!defined(__GNUC__)"
# Only `falconet check` defines it, so that its tracker gives the verdict on timing.
UNCHECKED = "!defined(FALCONET_TIMING_IS_CHECKED)"


@dataclass(frozen=True)
class KernelNeed:
    """Assembly of this `isa` that uses this `feature` (None is any) runs only on some `cores`.

    `lacking` is the condition for #if on all others, and `kconfig` Zephyr's for those cores.
    """

    isa: str
    feature: str | None
    cores: str
    lacking: str
    kconfig: str


# The first that applies counts.
KERNEL_NEEDS = (
    KernelNeed(
        "thumb",
        "dsp",
        "a Cortex-M4, M7, M33 or M55 with DSP",
        NO_DSP,
        "CPU_CORTEX_M4 || CPU_CORTEX_M7 || ARMV8_M_DSP",
    ),
    KernelNeed("thumb", "thumb2", "a Cortex-M with Thumb-2", NO_THUMB2, "ARMV7_M_ARMV8_M_MAINLINE"),
    KernelNeed("thumb", None, "a Cortex-M", NO_CORTEX_M, "CPU_CORTEX_M"),
    KernelNeed(
        "riscv",
        None,
        "RV32I with the M and C extensions",
        NO_RV32IMC,
        "RISCV_ISA_RV32I && RISCV_ISA_EXT_M && (RISCV_ISA_EXT_C || RISCV_ISA_EXT_ZCA)",
    ),
)


@dataclass(frozen=True)
class Refusal:
    """A condition for #if, and its message. Only the first that holds is reported."""

    condition: str
    message: str


# Nothing relocates an address that the compiler puts among the constants, and nothing warns of it.
_ROPI = Refusal("defined(__ARM_ROPI)", "-fropi is not supported. Compile with -fPIE or -fPIC.")


def refusals(plan: Plan) -> list[Refusal]:
    """Each message names a change that is enough by itself."""
    modes = [_ROPI] if plan.spec.core.isa == "thumb" else []
    return [*modes, *_timing_refusals(plan), *_kernel_refusals(plan)]


def kernel_features(plan: Plan) -> frozenset[str]:
    """What a device must have to run the plan's assembly and its native binary64."""
    native = ("dsp", "fpu", "binary64") if plan.uses_fpu_arithmetic else ()
    return frozenset(native).union(*(p.assembly.features for p in plan.parts if p.assembly))


def kernel_need(plan: Plan) -> KernelNeed | None:
    """None for the host, and where all kernels are portable C."""
    has_assembly = any(part.assembly for part in plan.parts)
    if plan.spec.core.is_host or not (has_assembly or plan.uses_fpu_arithmetic):
        return None
    applying = (None, *kernel_features(plan))
    return next(n for n in KERNEL_NEEDS if n.isa == plan.spec.core.isa and n.feature in applying)


def unsafe_cores(plan: Plan) -> list[Core]:
    """Those on which the plan's portable C would not be constant time.

    A verifier has no secret, and the plain primitives choose by themselves what is safe.
    """
    if plan.spec.operations == ("verify",) or PLAIN_ARCH in plan.parts:
        return []
    return [core for core in cores().values() if not core.hazards <= plan.spec.core.hazards]


def constant_time_cores(plan: Plan) -> list[Core]:
    """Those of the target's instruction set that run the plan's kernels, and leak no secret."""
    needed, unsafe = kernel_features(plan) - {"fpu"}, unsafe_cores(plan)
    return [
        core
        for core in cores().values()
        if core.isa == plan.spec.core.isa and needed <= core.features and core not in unsafe
    ]


def _timing_refusals(plan: Plan) -> list[Refusal]:
    if plan.spec.operations == ("verify",):
        return []
    found = [
        Refusal(
            f"{UNCHECKED} && ({core.preprocessor_test})",
            f"These sources are not constant time on the {core.title}, or a core like it. "
            f"Set target = '{core.name}' in the spec.",
        )
        for core in unsafe_cores(plan)
    ]
    message = (
        "Without a multiplier, these sources are not constant time. "
        "Compile with -march=rv32imc, for the target 'rv32imc'."
    )
    return [*found, Refusal(f"{UNCHECKED} && {RISCV_WITHOUT_MULTIPLIER}", message)]


def _kernel_refusals(plan: Plan) -> list[Refusal]:
    need = kernel_need(plan)
    if need is None:
        return []
    native = plan.uses_fpu_arithmetic
    pins = ", ".join(f"{name} = 'c'" for name, kind in plan.kernels.items() if kind.variant != "c")
    plain_c = f"set {pins} under [kernels] in the spec."
    emulated = "binary64 = 'assembly' under [kernels]"
    advice = "Check the compiler's flags and the spec's target"
    found = [Refusal(need.lacking, f"These kernels need {need.cores}. {advice}, or {plain_c}")]
    if plan.spec.core.isa == "thumb":
        found.append(
            Refusal(BIG_ENDIAN, f"These kernels are little-endian. For this core, {plain_c}")
        )
    if plan.spec.execute_only and "thumb2" not in plan.spec.core.features:
        found += [
            Refusal(
                POSITION_INDEPENDENT,
                "These execute-only kernels run only at the address that they are linked for. "
                "Compile without -fPIC and -fPIE, or set execute_only = false in the spec.",
            ),
            Refusal(
                OLD_CLANG, f"These execute-only kernels need GCC, or clang 18. Otherwise {plain_c}"
            ),
        ]
    if "fpu" in kernel_features(plan):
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
