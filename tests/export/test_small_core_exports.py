"""Exports for the Cortex-M3, the Cortex-M0+ and RV32IMC: taken in, run, or refused."""

import re
import subprocess

import pytest

from falconet.cli.main import run as run_falconet
from falconet.export.folder import C_SDKS, export_files, plan_export
from falconet.spec.cores import cores
from falconet.spec.files import spec_text
from support.exports import (
    VERIFIER,
    WARNINGS,
    export,
    link_for_core,
    run,
    self_tests,
    spec_of,
    status_on_qemu,
    write,
)

SMALL_CORES = ("cortex-m3", "cortex-m0plus", "rv32imc")
SIGNER = {"degree": 16, "signer": "fixed", "operations": ["sign"], "optimize": "size"}
LONG = pytest.mark.long


def command_line(tmp_path, keys, *options):
    (tmp_path / "a.toml").write_text(spec_text(spec_of(**keys)))
    out = ["--out", str(tmp_path / "out"), "--no-measure"]
    return run_falconet(["export", str(tmp_path / "a.toml"), *out, *options])


@pytest.mark.parametrize("target", SMALL_CORES)
def test_the_makefile_builds_with_its_own_flags(tmp_path, target):
    export("make", tmp_path / "falconet", target=target, **VERIFIER)
    write(tmp_path, {"main.c": self_tests("falconet")})

    run("make", "-C", "falconet", cwd=tmp_path)

    program = link_for_core(
        tmp_path, target, "-Ifalconet/include", "main.c", "falconet/build/libfalconet.a"
    )
    assert status_on_qemu(program, target) == 0


@pytest.mark.parametrize(
    "target", [*(pytest.param(t, marks=LONG) for t in SMALL_CORES[:2]), "rv32imc"]
)
def test_the_single_file_builds_as_its_readme_says(tmp_path, target):
    export("single-file", tmp_path, target=target, **SIGNER)
    steps = (tmp_path / "README.md").read_text().replace("\\\n", "")
    (command,) = re.findall(rf"^    ({cores()[target].tools.gcc} .*)", steps, re.MULTILINE)

    run(*command.split(), *WARNINGS, cwd=tmp_path)

    main = ["-I.", "examples/falconet_run_self_test.c"]
    assert (
        status_on_qemu(link_for_core(tmp_path, target, *main, *tmp_path.glob("*.o")), target) == 0
    )


@pytest.mark.parametrize("target", [*SMALL_CORES[:2], pytest.param("rv32imc", marks=LONG)])
def test_c_only_chooses_safe_arithmetic_for_the_compilers_core(tmp_path, target):
    core = cores()[target]
    export("single-file", tmp_path, c_only=True, target="cortex-m4", **SIGNER)

    run(core.tools.gcc, *core.flags, "-ffreestanding", "-Os", "-c", "falconet.c", cwd=tmp_path)

    assert set(run("llvm-nm", "-uj", "falconet.o", cwd=tmp_path).split()) <= {
        "memcpy",
        "memmove",
        "memset",
    }
    code = run("llvm-objdump", "-d", "falconet.o", cwd=tmp_path)
    assert "\tmul" in code
    assert not re.search(r"\t[us]m(ull|lal)", code)
    main = ["-I.", "examples/falconet_run_self_test.c"]
    assert status_on_qemu(link_for_core(tmp_path, target, *main, "falconet.o"), target) == 0


@pytest.mark.parametrize(
    ("target", "words", "absent"),
    [
        ("cortex-m3", ["a Cortex-M with Thumb-2", "constant time on the Cortex-M0+,"], "DSP"),
        ("cortex-m0plus", ["GCC or clang"], "#error"),
        ("rv32imc", ["-ffreestanding", "the Cortex-M0+ or the Cortex-M3"], "STM32"),
    ],
)
def test_each_readme_speaks_of_its_own_core(target, words, absent):
    suited = C_SDKS.keys() - {"pqm4", "cmsis-pack" if target == "rv32imc" else "esp-idf"}
    for sdk in suited:
        plan = plan_export(spec_of(target=target, **SIGNER), sdk)

        readme = export_files(plan, sdk)["README.md"].decode()

        assert [word for word in words if word not in readme] == []
        assert absent not in readme


@pytest.mark.parametrize("target", ["rv32imc", "cortex-m0plus", "cortex-m3"])
def test_no_two_sources_give_one_object(target):
    plan = plan_export(spec_of(target=target, degree=16, signer="fixed"), "make")

    sources = [name for name in export_files(plan, "make") if name.endswith((".c", ".S"))]

    assert len({name[:-2] for name in sources}) == len(sources) > 30


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        ("rv32imc", "--sdk cmsis-pack", "a CMSIS pack is for the Arm targets"),
        ("cortex-m3", "--sdk pqm4", 'pqm4 builds for "cortex-m4"'),
        ("cortex-m0plus", "--sdk make --benchmark", "the Cortex-M0+ has none"),
        ("rv32imc", "--sdk make --benchmark --c-only", "needs assembly to read mcycle"),
    ],
)
def test_what_does_not_suit_is_refused_in_one_line(tmp_path, capsys, target, options, cause):
    assert command_line(tmp_path, {"target": target, **VERIFIER}, *options.split()) == 2

    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not (tmp_path / "out").exists()


def test_the_benchmark_reads_mcycle(tmp_path):
    keys = {"target": "rv32imc", "degree": 16, **VERIFIER}
    assert command_line(tmp_path, keys, "--sdk", "single-file", "--benchmark") == 0
    main = """
        #include "falconet.h"
        #include "falconet_board.h"
        int main(void) { return (int)falconet_benchmark(falconet_board_print); }
    """
    write(tmp_path, {"main.c": main})
    program = link_for_core(
        tmp_path, "rv32imc", "-O1", "-Iout", "main.c", *tmp_path.glob("out/*.[cS]")
    )

    done = subprocess.run(
        [*cores()["rv32imc"].qemu_command, program], capture_output=True, text=True, timeout=600
    )

    assert done.returncode == 0
    # Under -icount, mcycle counts instructions. Hashing alone takes thousands.
    cycles = re.search(r"^verify +8 +(\d+)$", done.stdout + done.stderr, re.MULTILINE)
    assert 5_000 < int(cycles[1]) < 500_000
