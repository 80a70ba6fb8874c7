"""GCC and clang at every level: known answers, constant time, and all the rest of the conduct."""

import itertools
import shlex

import pytest

from falconet.build.folder import BuildFolder
from falconet.build.toolchain import Toolchain
from falconet.check.checks import binary_verdicts
from falconet.check.text import verdict_table
from falconet.plan.kernels import KERNELS
from falconet.plan.planner import plan_library
from falconet.spec.model import SIGNERS
from support.builds import FNDSA, spec_of

PLAIN_C = dict.fromkeys(KERNELS, "c")
# Between them: both schemes, each format, each key generator and each kind of kernel.
BUILDS = {
    "m4-c": {"target": "cortex-m4", "degree": 32, "format": "ct", "kernels": PLAIN_C},
    "m4-fndsa": {"target": "cortex-m4", "scheme": FNDSA},
    "m7": {"target": "cortex-m7-fpu", "degree": 1024, "format": "compressed"},
    "host": {"degree": 64},
    "host-c": {"scheme": FNDSA, "degree": 32, "kernels": {"binary64": "c"}},
    "m4-fixed-c": {"target": "cortex-m4", "signer": "fixed", "degree": 64, "kernels": PLAIN_C},
    # The deepest stack of the fixed-point signer.
    "m4-fixed-c-external": {
        "target": "cortex-m4",
        "scheme": FNDSA,
        "signer": "fixed",
        "sampler": "external",
        "degree": 1024,
        "kernels": PLAIN_C,
    },
    **{f"m4-{signer}": {"target": "cortex-m4", "signer": signer} for signer in SIGNERS[1:]},
    **{
        f"{target}-{signer}": {"target": target, "signer": signer, "degree": 16}
        for target in ("cortex-m0plus", "cortex-m3", "cortex-m33", "cortex-m55", "rv32imc")
        for signer in SIGNERS
    },
    **{
        f"{target}-fixed-c": {"target": target, "signer": "fixed", "degree": 16, "kernels": PLAIN_C}
        for target in ("cortex-m0plus", "cortex-m3", "rv32imc")
    },
    "cortex-m33-bare": {"target": "cortex-m33", "degree": 16, "dsp": False, "fpu": "none"},
    **{
        f"{target}-hardened": {"target": target, "degree": 16, "hardening": "faults", **keys}
        for target, keys in {
            "cortex-m4": {"format": "ct"},
            "cortex-m0plus": {"signer": "fixed", "scheme": FNDSA},
            "rv32imc": {"signer": "fixed", "kernels": PLAIN_C},
            "host": {"scheme": FNDSA},
        }.items()
    },
}
# clang 14 has no execute-only code for Armv6-M.
GCC_ONLY = {
    f"execute-only-{signer}": {
        "target": "cortex-m0plus",
        "signer": signer,
        "degree": 16,
        "execute_only": True,
    }
    for signer in SIGNERS
}
LEVELS = ("-O0", "-Os", "-O2", "-O3", "-O2 -flto")
# Here clang is quickest to turn the difference with a shifted value into a long multiply.
QUICK = [("cortex-m0plus-fixed-c", "clang", "-O3"), ("cortex-m3-fixed-c", "clang", "-O2 -flto")]


@pytest.mark.parametrize(
    ("build", "compiler", "flags"),
    [
        pytest.param(*cell, marks=() if cell in QUICK else pytest.mark.long)
        for builds, compilers in ((BUILDS, ("gcc", "clang")), (GCC_ONLY, ("gcc",)))
        for cell in itertools.product(builds, compilers, LEVELS)
    ],
)
def test_nothing_fails(tmp_path, build, compiler, flags):
    spec = spec_of(testing=False, **(BUILDS | GCC_ONLY)[build])
    cc = spec.core.tools.gcc if compiler == "gcc" and not spec.core.is_host else compiler
    toolchain = Toolchain((cc,), (*shlex.split(flags), "-Werror"))
    folder = BuildFolder(plan_library(spec), tmp_path, toolchain)
    folder.compile("whole")

    verdicts = binary_verdicts(folder)

    print(verdict_table(verdicts))
    assert [v.check for v in verdicts if v.outcome in ("fail", "no verdict")] == []
