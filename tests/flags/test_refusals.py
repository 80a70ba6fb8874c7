"""Flags that cannot work give one error in the whole build, and the change that it names works."""

import re
import subprocess

import pytest
from flags.sdk_build import compiler_command, output_of, write_sources

from falconet.plan.kernels import KERNELS
from falconet.spec.cores import cores

SIGNER = {"degree": 16, "operations": ["sign"], "optimize": "size"}
M4 = SIGNER | {"target": "cortex-m4", "kernels": {"keccak": "balanced"}}
M7 = SIGNER | {"target": "cortex-m7-fpu"}
M3 = SIGNER | {"target": "cortex-m3"}
RV32 = {"target": "rv32imc"}
PLAIN = {"kernels": dict.fromkeys(KERNELS, "c")}
KEYGEN, VERIFIER = {"operations": ["keygen"]}, {"operations": ["verify"]}
SINGLE = "-mfpu=fpv4-sp-d16 -mfloat-abi=hard"
CASES = {
    "single-precision m7": (M7, "-mcpu=cortex-m7 -mfpu=fpv5-sp-d16 -mfloat-abi=hard", "double"),
    "fpu registers, soft": (M4, "-mcpu=cortex-m4 -mfloat-abi=soft", "FPU registers"),
    "m3": (M4, "-mcpu=cortex-m3", "target = 'cortex-m3'"),
    "plain c on an m3": (M4 | PLAIN, "-mcpu=cortex-m3", "target = 'cortex-m3'"),
    "plain c on an m0": (M4 | PLAIN, "-mcpu=cortex-m0", "target = 'cortex-m0plus'"),
    "host code on an m0+": (SIGNER | PLAIN, "-mcpu=cortex-m0plus", "target = 'cortex-m0plus'"),
    "rv32 code on an m3": (SIGNER | PLAIN | RV32, "-mcpu=cortex-m3", "target = 'cortex-m3'"),
    "m3 code on an m23": (M3, "-mcpu=cortex-m23", "target = 'cortex-m0plus'"),
    "key generator on an m3": (M4 | PLAIN | KEYGEN, "-mcpu=cortex-m3", "target = 'cortex-m3'"),
    "m4 verifier on an m3": (M4 | VERIFIER, "-mcpu=cortex-m3", "DSP"),
    "m3 verifier on an m0+": (M3 | VERIFIER, "-mcpu=cortex-m0plus", "Thumb-2"),
    "helium": (M7, "-mcpu=cortex-m55 -mfloat-abi=hard", "Helium"),
    "big-endian": (M4, f"-mcpu=cortex-m4 {SINGLE} -mbig-endian", "little-endian"),
    "m7 code on an m4": (M7, f"-mcpu=cortex-m4 {SINGLE}", "double"),
    "m7 code, soft": (M7, "-mcpu=cortex-m7 -mfloat-abi=soft", "FPU registers"),
    "m7 code on an m0": (M7, "-mcpu=cortex-m0plus", "target = 'cortex-m0plus'"),
    "m33 without dsp": (M4, "-mcpu=cortex-m33+nodsp -mfloat-abi=soft", "DSP"),
    "cortex-r": (M4, "-mcpu=cortex-r5 -mfloat-abi=soft", "DSP"),
}
QUICK = [
    ("gcc", "single-precision m7"),
    ("clang", "fpu registers, soft"),
    ("gcc", "m3"),
    ("gcc", "helium"),
    ("clang", "host code on an m0+"),
]


def errors(folder, keys, command, *, one_file):
    """Of every file: the compilers go on after one that fails."""
    c, assembly, _ = write_sources(folder, keys, one_file=one_file)
    done = subprocess.run([*command, "-c", *c, *assembly], cwd=folder, capture_output=True)
    found = re.findall(r"(?:^|: )[Ee]rror: (.*)", done.stderr.decode(), re.MULTILINE)
    assert bool(found) == bool(done.returncode), done.stderr
    return found


def cured(keys, message):
    pins = dict(re.findall(r"(\w+) = '([\w-]+)'", message))
    if "target" in pins:
        return keys | pins
    abi = pins.pop("float_abi", None)
    return keys | ({"float_abi": abi} if abi else {}) | {"kernels": keys.get("kernels", {}) | pins}


@pytest.mark.parametrize(
    ("compiler", "case"),
    [
        pytest.param(compiler, case, marks=() if (compiler, case) in QUICK else pytest.mark.long)
        for compiler in ("gcc", "clang")
        for case in CASES
    ],
)
def test_one_error_names_a_cure(tmp_path, long_run, compiler, case):
    keys, flags, cause = CASES[case]
    command = [*compiler_command(compiler), "-mthumb", *flags.split()]

    (error,) = errors(tmp_path, keys, command, one_file=not long_run)

    assert cause in error
    assert "in the spec" in error
    assert errors(tmp_path, cured(keys, error), [*command, "-fsyntax-only"], one_file=True) == []


@pytest.mark.parametrize(
    ("keys", "flags"), [(VERIFIER, []), ({}, ["-DFALCONET_TIMING_IS_CHECKED"])]
)
def test_a_verifier_and_a_checked_build_compile_for_any_core(tmp_path, keys, flags):
    command = [*compiler_command("gcc"), "-mthumb", "-mcpu=cortex-m3", "-fsyntax-only", *flags]

    assert errors(tmp_path, M4 | PLAIN | keys, command, one_file=True) == []


@pytest.mark.parametrize(
    ("compiler", "flags", "cause"), [("gcc", ["-fPIE"], "-fPIE"), ("clang", [], "clang 18")]
)
def test_execute_only_kernels_for_armv6m_refuse_what_cannot_work(tmp_path, compiler, flags, cause):
    keys = SIGNER | VERIFIER | {"target": "cortex-m0plus", "execute_only": True}
    command = [*compiler_command(compiler), "-mthumb", "-mcpu=cortex-m0plus", *flags]

    (error,) = errors(tmp_path, keys, command, one_file=True)

    assert cause in error
    cure = keys | {"execute_only": False} if "execute_only = false" in error else cured(keys, error)
    assert errors(tmp_path, cure, command, one_file=True) == []


def test_a_risc_v_signer_needs_a_multiplier(tmp_path):
    core = cores()["rv32imc"]
    command = [core.tools.gcc, "-march=rv32ic", "-mabi=ilp32", *core.freestanding_flags]

    (error,) = errors(tmp_path, SIGNER | PLAIN | RV32, [*command, "-fsyntax-only"], one_file=True)

    assert "-march=rv32imc" in error


def test_each_core_with_a_hazard_can_be_told_by_the_preprocessor():
    hazardous = [core for core in cores().values() if core.hazards]

    assert {"cortex-m3", "cortex-m0plus"} <= {core.name for core in hazardous}
    assert all(core.preprocessor_test for core in hazardous)


def test_a_host_compiler_gets_one_error_too(tmp_path):
    (error,) = errors(tmp_path, M7, ["cc"], one_file=True)
    assert "Cortex-M4" in error


@pytest.mark.parametrize("signer", ["binary64", "fixed"])
def test_other_compilers_see_plain_c99_on_integers(tmp_path, signer):
    keys = {"target": "cortex-m7-fpu", "signer": signer, "kernels": dict.fromkeys(KERNELS, "c")}
    c, assembly, _ = write_sources(tmp_path, keys | {"degree": 16}, one_file=True)
    other = [*compiler_command("clang"), "-mcpu=cortex-m7", "-fgnuc-version=0", "-U__clang__"]
    other += ["-std=c99", "-pedantic-errors", "-Wvla", "-Werror", *c]

    output_of([*other, "-fsyntax-only"], tmp_path)
    pieces = re.split(r'^# \d+ "(.*)".*', output_of([*other, "-E"], tmp_path), flags=re.MULTILINE)

    files = zip(pieces[1::2], pieces[2::2], strict=True)
    ours = "".join(text for name, text in files if name.startswith("./falconet"))
    assert assembly == []
    assert "falconet_sign_expanded" in ours
    foreign = r"\b(?:float|double|asm|__asm\w*|__attribute\w*|__int128|__builtin_(?!offsetof)\w+)\b"
    assert re.findall(foreign, ours) == []
