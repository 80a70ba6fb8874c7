"""The library as one C file, and the C-only form."""

import re

import pytest

from falconet.check.caller import Caller
from falconet.check.emulated import EmulatedSubject
from falconet.check.scenario import Scenario
from falconet.check.subject import Evidence
from falconet.emit.library_files import public_calls
from falconet.locations import TARGETS
from falconet.plan.stack import stack_bounds
from support.builds import FNDSA
from support.exports import (
    WARNINGS,
    contents,
    export,
    link_for_core,
    run,
    self_tests,
    status_on_qemu,
    write,
)

LONG = pytest.mark.long


def test_three_files_run_on_the_m4(tmp_path):
    export("single-file", tmp_path, nist_api=True, testing=True)
    sources = sorted(path.name for path in tmp_path.glob("*.[chS]"))
    assert sources == ["falconet.c", "falconet.h", "falconet_kernels.S"]

    main = "examples/falconet_run_self_test.c"
    flags = ["-std=c99", "-Os", "-ffunction-sections", "-I."]
    program = link_for_core(tmp_path, "cortex-m4", *flags, main, "falconet.c", "falconet_kernels.S")

    assert status_on_qemu(program) == 0


@LONG
def test_the_m7s_fpu_kernels_share_a_file_with_the_others(tmp_path):
    export("single-file", tmp_path, target="cortex-m7-fpu", code_in_ram=["keccak"])
    sources = ["examples/falconet_run_self_test.c", "falconet.c", "falconet_kernels.S"]

    program = link_for_core(tmp_path, "cortex-m7-fpu", "-O2", "-I.", *sources)

    assert status_on_qemu(program, "cortex-m7") == 0


def test_a_wrong_answer_fails_the_exported_self_test(tmp_path):
    export("single-file", tmp_path, operations=["verify"], optimize="size")
    source = tmp_path / "falconet.c"
    text, count = re.subn(r"(known_message\[\d+\] = \{\s*)\d+", r"\g<1>0", source.read_text())
    assert count == 1
    source.write_text(text)

    main = "examples/falconet_run_self_test.c"
    program = link_for_core(tmp_path, "cortex-m4", "-I.", main, "falconet.c", "falconet_kernels.S")

    assert status_on_qemu(program) == 1


@pytest.mark.parametrize(
    "operations",
    [
        *("keygen", "verify", "keygen sign verify"),
        *(
            pytest.param(words, marks=LONG)
            for words in ("sign", "keygen sign", "keygen verify", "sign verify")
        ),
    ],
)
def test_the_example_runs_whatever_the_operations(tmp_path, operations):
    keys = {"target": "host", "degree": 16, "keygen": "lean", "format": "compressed"}
    export("single-file", tmp_path, prefix="work", operations=operations.split(), **keys)

    run("cc", "-std=c99", *WARNINGS, "-I.", "work.c", "examples/work_example.c", cwd=tmp_path)

    run("./a.out", cwd=tmp_path)


@pytest.mark.parametrize(
    ("compiler", "keys"),
    [
        ("cc", {"signer": "binary64"}),
        pytest.param("clang", {"scheme": FNDSA, "degree": 1024}, marks=LONG),
        pytest.param("clang", {"signer": "fixed"}, marks=LONG),
    ],
)
def test_a_host_export_needs_no_flags(tmp_path, compiler, keys):
    export("single-file", tmp_path, target="host", **keys)
    main = "examples/falconet_run_self_test.c"

    run(compiler, *WARNINGS, "-I.", "falconet.c", main, cwd=tmp_path)

    run("./a.out", cwd=tmp_path)


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m7-fpu", "host"])
def test_c_only_has_no_assembly_and_no_floating_point(tmp_path, target):
    export("make", tmp_path, c_only=True, target=target)

    files = contents(tmp_path / "src")
    code = re.sub(r"/\*.*?\*/", "", b"".join(files.values()).decode(), flags=re.DOTALL)
    assert "does not wipe FPU" in (tmp_path / "include/falconet.h").read_text()
    assert {name[-2:] for name in files} == {".c", ".h"}
    assert not re.findall(r"\b(?:_*asm_*|float|double|_mm\w+|__int128|\w+intrin)\b", code)


@pytest.mark.parametrize("keys", [{}, pytest.param({"signer": "fixed"}, marks=LONG)])
def test_c_only_gives_the_known_answers_under_another_compiler(tmp_path, keys):
    export("single-file", tmp_path, c_only=True, target="cortex-m7-fpu", **keys)
    write(tmp_path, {"main.c": "#ifdef __GNUC__\n#error\n#endif\n" + self_tests("falconet")})

    run("tcc", "-Wall", "-Werror", "falconet.c", "main.c", "-o", "program", cwd=tmp_path)

    run("./program", cwd=tmp_path)


def test_the_portable_sources_have_no_assembly():
    portable = sorted((TARGETS / "common").rglob("*.[chS]"))
    machine_code = re.compile(r"\b_*asm_*\b|intrin\.h>|<arm_\w+\.h>")

    assert len(portable) > 100
    assert [
        p.name for p in portable if p.suffix == ".S" or machine_code.search(p.read_text())
    ] == []


@LONG
@pytest.mark.parametrize("level", ["-Os", "-O3"])
@pytest.mark.parametrize(
    ("c_only", "keys"),
    [
        (False, {}),
        (False, {"signer": "fixed", "keygen": "lean"}),
        (True, {"degree": 32}),
        (True, {"degree": 64, "signer": "fixed", "keygen": "lean"}),
    ],
)
def test_one_file_keeps_constant_time_and_its_stack_bounds(tmp_path, c_only, keys, level):
    """The compiler can inline across what were separate files."""
    plan = export("single-file", tmp_path, c_only=c_only, **keys)
    roots = [f"-Wl,--undefined={call}" for call in public_calls(plan)]
    sources = [*tmp_path.glob("falconet*.[cS]"), "examples/falconet_example.c"]
    # C cannot wipe FPU registers, so that form must be kept from using them.
    abi = "soft" if c_only else None
    image = link_for_core(tmp_path, "cortex-m4", level, "-I.", *roots, *sources, float_abi=abi)
    evidence = Evidence()

    Scenario(Caller(plan, EmulatedSubject(plan, image, evidence), evidence)).run()

    assert {check: found[:2] for check, found in evidence.findings.items() if found} == {}
    bounds = vars(stack_bounds(plan.spec))
    for name in plan.spec.operations:
        assert evidence.stack_bytes[plan.symbol(name)] <= bounds[name]
