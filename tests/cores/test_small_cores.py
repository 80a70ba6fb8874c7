"""The Cortex-M3, the Cortex-M0+ and RV32IMC, each on a board of its own."""

import itertools
import re
import subprocess
from functools import cache

import pytest
from flags.sdk_build import DRIVER, host_digests, output_of, write_sources

from falconet.build.toolchain import Toolchain
from falconet.spec.cores import cores, cores_by_cpu
from support.builds import FNDSA, spec_of
from support.exports import board_files, write

TARGETS = ("cortex-m3", "cortex-m0plus", "rv32imc")
# Between them: both schemes, both signers, both key generators and both ways to hash to a point.
BUILDS = {
    "falcon": {"degree": 16, "format": "ct"},
    "fndsa": {"degree": 16, "scheme": FNDSA, "signer": "fixed"},
}
# GCC calls its helpers most readily at -Os.
QUICK = [(target, build, "gcc", "s") for target in TARGETS for build in BUILDS]
ALL = itertools.product(TARGETS, BUILDS, ("gcc", "clang"), "0g123s")
# clang calls memcpy, memmove and memset by the names that the Arm ABI gives them.
C_LIBRARY = re.compile(r"(__aeabi_)?mem(cpy|move|set|clr)[48]?")


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return cache(lambda build: host_digests(tmp_path_factory.mktemp("host"), BUILDS[build]))


def run_on_board(folder, toolchain, *inputs):
    core = toolchain.core
    write(folder, board_files(core.name))
    start = ["-nostartfiles", "-Tboard.ld", "-Wl,--gc-sections,--entry=falconet_reset"]
    command = [*toolchain.object_command("1"), *toolchain.linker_flags(), "-I.", *start]
    output_of([*command, "board.c", *inputs, *toolchain.libraries(), "-o", "program"], folder)
    command = [*core.qemu_command, folder / "program"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    return done.returncode, re.sub(r"(?m)^qemu.*\n", "", done.stdout + done.stderr)


@pytest.mark.parametrize(
    ("target", "build", "compiler", "level"),
    [pytest.param(*cell, marks=() if cell in QUICK else pytest.mark.long) for cell in ALL],
)
def test_same_bits_without_a_helper_or_a_long_multiply(
    tmp_path, expected, target, build, compiler, level
):
    keys = BUILDS[build] | {"target": target}
    c, assembly, _ = write_sources(tmp_path, keys, one_file=True)
    toolchain = Toolchain(("clang",) if compiler == "clang" else (), spec=spec_of(**keys))
    command = [*toolchain.object_command(level), "-Wall", "-Wextra", "-Werror", "-I."]
    output_of(
        [*command, *toolchain.linker_flags(), "-nostdlib", "-r", *c, *assembly, "-o", "library.o"],
        tmp_path,
    )
    output_of([*command, "-c", DRIVER], tmp_path)

    outside = output_of(["llvm-nm", "-uj", "library.o"], tmp_path).split()
    code = output_of(["llvm-objdump", "-d", "library.o"], tmp_path)

    assert [name for name in outside if not C_LIBRARY.fullmatch(name)] == []
    assert "\tmul" in code
    assert re.findall(r"\t[us]m(?:ull|lal).*", code) == []
    # The driver also runs the known answers, and holds each call to its stack bound.
    assert run_on_board(tmp_path, toolchain, "library.o", "digests.o") == (0, expected(build))


@pytest.mark.parametrize(
    ("target", "statement"),
    [
        ("cortex-m3", '__asm__(".inst.w 0xfa80f040");'),  # uadd8
        ("cortex-m0plus", '__asm__(".inst.w 0xfba00100");'),  # umull
        ("cortex-m0plus", "static int at[2]; char *volatile p = (char *)at; *(int *)(p + 1) = 1;"),
        ("rv32imc", '__asm__(".word 0x0001202f");'),  # amoadd.w zero, zero, (sp)
    ],
)
def test_the_board_faults_on_what_the_core_lacks(tmp_path, target, statement):
    write(tmp_path, {"main.c": f"int main(void) {{ {statement} return 0; }}\n"})

    result = run_on_board(tmp_path, Toolchain(spec=spec_of(target=target)), "main.c")

    assert result == (2, "The core took a fault.\n")


@pytest.mark.long
@pytest.mark.parametrize("target", TARGETS)
def test_the_board_stops_an_endless_program(tmp_path, target):
    # While the core waits, QEMU's clock runs at its true pace, and costs no computing.
    write(tmp_path, {"main.c": 'int main(void) { for (;;) { __asm__("wfi"); } }\n'})

    result = run_on_board(tmp_path, Toolchain(spec=spec_of(target=target)), "main.c")

    assert result == (3, "The instruction limit was reached.\n")


@pytest.mark.parametrize("cpu", ["cortex-m0", "cortex-m23"])
def test_the_m0plus_serves_its_relatives(cpu):
    relative, core = cores_by_cpu()[cpu], cores()["cortex-m0plus"]

    assert (relative.target, relative.flags) == (core.target, core.flags)
