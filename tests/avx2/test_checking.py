"""`check` follows both paths of a host build, and sees what is left in the wide registers."""

import shlex

import pytest

from falconet.build.folder import BuildFolder
from falconet.build.toolchain import Toolchain
from falconet.check.binary import listing
from falconet.check.checks import binary_verdicts
from falconet.plan.planner import plan_library
from support.builds import FNDSA, build, spec_of
from support.cpu import needs_avx2

pytestmark = needs_avx2


def verdicts_of(folder):
    folder.compile("whole")
    return {verdict.check: verdict for verdict in binary_verdicts(folder)}


def failed(verdicts):
    return [check for check, verdict in verdicts.items() if verdict.outcome == "fail"]


def signer(home, *toolchain, **keys):
    plan = plan_library(spec_of(operations=["sign"], testing=False, **keys))
    return BuildFolder(plan, home, *toolchain)


def plant(folder, file, old, new):
    path = folder.path / f"falconet_{file}"
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def test_the_wipe_names_every_register_that_avx512_adds():
    lines = listing(build(scheme="falcon").program("whole"))

    wiped = {
        line.operands.split(",")[0]
        for line in lines
        if line.function == "falconet_clean_after_signing" and "xor" in line.mnemonic
    }

    assert wiped >= {*(f"zmm{i}" for i in range(16, 32)), *(f"k{i}" for i in range(8))}


@pytest.mark.long
def test_a_secret_branch_is_found_on_each_path_and_so_is_a_secret_left_in_ymm(tmp_path):
    folder = signer(tmp_path)
    folder.compile("whole")
    branch = "if (small[0] > 0) { falconet_wipe(small, 0); }"
    plant(folder, "small_codec.c", "return borrows >> 31;", f"{branch} return borrows >> 31;")
    plant(
        folder,
        "small_keys.h",
        "falconet_ntt(ntt_values);",
        f"{branch} falconet_ntt(ntt_values);".replace("(small,", "(ntt_values,"),
    )
    leak = '__asm__ volatile("vinsertf128 $1, (%0), %%ymm9, %%ymm9" : : "r"(seed));'
    plant(
        folder,
        "sign_api.c",
        "falconet_clean_after_signing();",
        f"falconet_clean_after_signing(); {leak}",
    )

    verdicts = verdicts_of(folder)

    assert failed(verdicts) == ["constant-time", "wiping"]
    functions = {finding.function for finding in verdicts["constant-time"].findings}
    assert {name.split(".")[0].removesuffix("_portable") for name in functions} == {
        "falconet_decode_small",
        "falconet_ntt_of_small_avx2",
    }
    assert all("vector register" in finding.message for finding in verdicts["wiping"].findings)


@pytest.mark.long
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("flags", "keys"),
    [
        ("-O0", {}),
        ("-Og", {"degree": 1024}),
        ("-Os", {"scheme": FNDSA}),
        ("-O2", {"scheme": FNDSA, "degree": 1024}),
        ("-O2 -flto", {"format": "ct"}),
        ("-O3 -march=haswell -ffp-contract=fast", {"degree": 1024}),
    ],
    ids=str,
)
def test_nothing_fails_under_any_compiler(tmp_path, compiler, flags, keys):
    toolchain = Toolchain((compiler,), (*shlex.split(flags), "-Werror"))

    verdicts = verdicts_of(signer(tmp_path, toolchain, **keys))

    assert failed(verdicts) == []
    assert ("with the AVX2 kernels" in verdicts["constant-time"].summary) == (flags != "-O0")
