"""The portable C on other word sizes and byte orders, under qemu-user."""

import subprocess
from functools import cache
from pathlib import Path

import pytest

from falconet.emit.library_files import library_sources, public_headers
from falconet.plan.planner import plan_library
from falconet.spec.model import SIGNERS
from support.builds import FNDSA, STRICT, spec_of

pytestmark = pytest.mark.long

# The compiler, the emulator, and how the program must describe the machine that it finds.
MACHINES = {
    "x86": ("i686-linux-gnu-gcc", "qemu-i386", "32-bit little-endian"),
    "aarch64": ("aarch64-linux-gnu-gcc", "qemu-aarch64", "64-bit little-endian"),
    "powerpc": ("powerpc-linux-gnu-gcc", "qemu-ppc", "32-bit big-endian"),
}
BUILDS = {
    "falcon-512-padded": {},
    "falcon-1024-compressed": {"degree": 1024, "format": "compressed"},
    "falcon-512-ct-lean": {"format": "ct", "keygen": "lean"},
    "falcon-4-ct": {"degree": 4, "format": "ct"},
    "fndsa-512": {"scheme": FNDSA},
    "fndsa-1024": {"scheme": FNDSA, "degree": 1024},
    **{f"falcon-512-{signer}": {"signer": signer} for signer in SIGNERS[1:]},
}


def answers(folder, build, binary64, compiler, *emulator):
    plan = plan_library(spec_of(**BUILDS[build], kernels={"binary64": binary64}))
    assert {choice.variant for choice in plan.kernels.values()} <= {"c", "avx2", binary64}
    files = public_headers(plan) | library_sources(plan)
    files["all.c"] = "".join(f'#include "{name}"\n' for name in files if name.endswith(".c"))
    for name, text in files.items():
        (folder / name).write_text(text)
    driver = Path(__file__).with_name("answers.c")
    command = [compiler, *STRICT, "-O2", "-static", "-I.", "all.c", driver, "-o", "answers"]
    subprocess.run(command, cwd=folder, check=True)
    return subprocess.check_output([*emulator, folder / "answers"], text=True).splitlines()


@pytest.fixture(scope="module")
def host_answers(tmp_path_factory):
    return cache(lambda build: answers(tmp_path_factory.mktemp(build), build, "c", "cc"))


@pytest.mark.parametrize(
    ("machine", "binary64"), [*((machine, "c") for machine in MACHINES), ("aarch64", "native")]
)
@pytest.mark.parametrize("build", BUILDS)
def test_known_answers_pass_and_all_else_equals_the_host(
    tmp_path, host_answers, build, machine, binary64
):
    compiler, emulator, description = MACHINES[machine]

    found, *lines = answers(tmp_path, build, binary64, compiler, emulator)

    assert found == description
    assert lines[0] == "self_test 0 "
    assert [line for line in lines if line.split()[1] != "0"] == []
    assert lines == host_answers(build)[1:]
    # Plain, expanded and streamed signing give one signature in each of the three rounds.
    assert len({line.split()[2] for line in lines if line.startswith("sign")}) == 3
