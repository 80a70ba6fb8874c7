"""Neither the caller's floating-point modes nor the compiler's flags change a native result."""

import platform
import re
import subprocess

import pytest

from support.binary64_cases import OPERATIONS, cases
from support.binary64_runners import M7, WARNINGS, Guest, Host, assert_same, write_sources
from support.cpu import CPU_FLAGS
from support.parts import binary64_parts

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 host")
ARM_GCC = ("arm-none-eabi-gcc", "-mthumb")
ARM_CLANG = ("clang", "--target=arm-none-eabi", "-ffreestanding")
AARCH64_CLANG = ("clang", "--target=aarch64-linux-gnu", "-ffreestanding")
X86_CLANG = ("clang", "--target=x86_64-linux-gnu", "-ffreestanding")

X86_MODES = """
#define GET_MODES __builtin_ia32_stmxcsr
#define SET_MODES __builtin_ia32_ldmxcsr
"""
ARM_MODES = """
#define GET_MODES __builtin_arm_get_fpscr
#define SET_MODES __builtin_arm_set_fpscr
"""


def in_modes(access, modes):
    """C that runs each batch in these modes, and spoils a result unless they come back."""
    return access + "".join(
        f"""
void odd_{operation}(const uint64_t *in, uint64_t *out, uint32_t rows, uint32_t widths)
{{
    uint32_t usual = GET_MODES();
    SET_MODES({modes}U);
    batch_{operation}(in, out, rows, widths);
    out[0] ^= GET_MODES() ^ {modes}U;
    SET_MODES(usual);
}}
"""
        for operation in OPERATIONS
    )


def check_all(runner, prefix="batch"):
    for operation in OPERATIONS:
        inputs, answers = cases(operation, 2000)
        assert_same(inputs, runner.run(operation, inputs, answers.shape[1], prefix), answers)


@on_x86
@pytest.mark.parametrize(
    "mxcsr", [0x3F80, 0x5FA1, 0xE040], ids=["down", "up, flags raised", "to zero, flushing, traps"]
)
def test_mxcsr_changes_nothing_and_comes_back(tmp_path, mxcsr):
    parts = binary64_parts("native", "host")
    check_all(Host(tmp_path, parts, extra=in_modes(X86_MODES, mxcsr)), "odd")


@pytest.mark.parametrize(
    "fpscr", [0x00800000, 0x03400003], ids=["down", "up, flushing, default NaN, flags raised"]
)
def test_fpscr_changes_nothing_and_comes_back(tmp_path, fpscr):
    parts = binary64_parts("native", "cortex-m7-fpu")
    check_all(Guest(tmp_path, parts, core="cortex-m7", extra=in_modes(ARM_MODES, fpscr)), "odd")


@on_x86
@pytest.mark.parametrize(
    "compiler",
    [
        "gcc -O0 -masm=intel",
        "gcc -O3 -mavx2 -mfma -ffp-contract=fast",
        "clang -O3 -mavx2 -mfma -ffp-contract=fast -fassociative-math -fno-signed-zeros",
    ],
)
def test_host_flags_change_nothing(tmp_path, compiler):
    if "-mfma" in compiler and not {"avx2", "fma"} <= CPU_FLAGS:
        pytest.skip("this processor cannot fuse")
    check_all(Host(tmp_path, binary64_parts("native", "host"), compiler.split()))


def test_portable_c_has_no_undefined_behaviour_for_any_bits(tmp_path):
    compiler = ("clang", "-O1", "-fsanitize=undefined", "-fsanitize-trap=all")
    main = "int main(void) { uint64_t in[6], out[4], state = 1; for (int i = 0; i < 20000; i++) {"
    main += "for (int j = 0; j < 6; j++) { in[j] = state = state * 6364136223846793005U + 1; }"
    main += "".join(f"batch_{operation}(in, out, 1, 0);" for operation in OPERATIONS) + "} }\n"
    files = write_sources(tmp_path, binary64_parts("c", "host"), main)
    subprocess.run([*compiler, *files, "-o", "any_bits"], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "any_bits"], check=False).returncode == 0


def compile_driver(folder, target, command):
    write_sources(folder, binary64_parts("native", target))
    command = [*command, *WARNINGS, "-S", "driver.c", "-o", "-"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("target", "compiler", "product"),
    [
        ("cortex-m7-fpu", (*ARM_GCC, *M7, "-mfloat-abi=hard"), "vmul.f64"),
        ("cortex-m7-fpu", (*ARM_CLANG, *M7, "-mfloat-abi=softfp"), "vmul.f64"),
        ("host", AARCH64_CLANG, "fmul"),
    ],
    ids=["gcc m7", "clang m7", "clang aarch64"],
)
def test_nothing_is_fused_or_compared(tmp_path, target, compiler, product):
    result = compile_driver(tmp_path, target, [*compiler, "-O3", "-ffp-contract=fast"])
    assert product in result.stdout, result.stderr
    forbidden = r"^\s+(vfn?m[as]|vn?ml[as]|vcmp|fn?m(?:add|sub)|fml[as]|fcmp)"
    assert re.findall(forbidden, result.stdout, re.MULTILINE) == []


@pytest.mark.parametrize(
    ("target", "command", "cause"),
    [
        ("host", (*X86_CLANG, "-ffast-math"), "-ffast-math"),
        pytest.param("host", ("gcc", "-mfpmath=387"), "x87", marks=on_x86),
        ("host", ("clang", "--target=i686-linux-gnu", "-ffreestanding"), "x86-64 or AArch64"),
    ],
)
def test_unfit_flags_get_one_error_that_names_the_cure(tmp_path, target, command, cause):
    result = compile_driver(tmp_path, target, command)
    (error,) = re.findall(r"error: (.*)", result.stderr)
    assert cause in error
    assert "[kernels]" in error
