"""Whatever flags an SDK chooses, keys and signatures equal the host's, within the stack bounds."""

import itertools
import json
from functools import cache

import pytest
from flags.sdk_build import Sdk, host_digests

from falconet.plan.kernels import KERNELS
from support.builds import FNDSA

PLAIN_C = dict.fromkeys(KERNELS, "c")
BUILDS = {
    "m4": {"target": "cortex-m4", "degree": 32},
    "m7": {"target": "cortex-m7-fpu", "degree": 32},
    "c": {"target": "cortex-m4", "degree": 32, "kernels": PLAIN_C},
    "fixed": {"target": "cortex-m4", "degree": 32, "scheme": FNDSA, "signer": "fixed"},
}
LEVELS = ("-O0", "-Og", "-O1", "-O2", "-O3", "-Os")
FLOAT_ABIS = ("soft", "softfp", "hard")
STYLES = ("", " -fno-omit-frame-pointer", " -flto")


def matrix():
    """For each compiler and level: every float ABI and every style, in all their pairs.

    The last two builds share most code with the first, and get a third of the cells each.
    """
    cores = {"m4": ("cortex-m4", "cortex-m33"), "m7": ("cortex-m7",)}
    for build, compiler in itertools.product(BUILDS, ("gcc", "clang")):
        choices = cores.get(build, ("cortex-m4", "cortex-m7", "cortex-m33"))
        for (i, level), (j, abi) in itertools.product(enumerate(LEVELS), enumerate(FLOAT_ABIS)):
            if build in ("c", "fixed") and j != (i // 2 + (build == "c")) % 3:
                continue
            style = STYLES[(i + j) % 3]
            core = choices[(i // 2 + j) % len(choices)]
            one_file = "lto" not in style and i % 2 == j % 2
            yield build, Sdk(compiler, core, abi, level + style, one_file, bare_assembly=i < 3)


QUICK = [
    ("m7", Sdk("gcc", "cortex-m7", "softfp", "-O0", one_file=True, bare_assembly=True)),
    ("m7", Sdk("clang", "cortex-m7", "hard", "-O1 -ffast-math", one_file=True)),
    ("m4", Sdk("gcc", "cortex-m33", "hard", "-Os -flto", bare_assembly=True)),
]
UNUSUAL = [
    *(("m7", Sdk(cc, "cortex-m7", "hard", "-Ofast -flto")) for cc in ("gcc", "clang")),
    ("m7", Sdk("gcc", "cortex-m7", "hard", "-O2 -fsingle-precision-constant -fsigned-char")),
    ("m7", Sdk("clang", "cortex-m7", "softfp", "-Oz -std=c17 -ffp-contract=fast")),
    ("m4", Sdk("gcc", "cortex-m4", "hard", "-O2 -fno-inline -ffixed-r9 -mno-unaligned-access")),
    ("m4", Sdk("gcc", "cortex-m33", "softfp", "-O2 -mpure-code -mcmse")),
    *(
        (build, Sdk(cc, core, "hard", f"{level} -fstack-protector-all -fno-omit-frame-pointer"))
        for build, core, level in (("m7", "cortex-m7", "-Og"), ("fixed", "cortex-m4", "-O2"))
        for cc in ("gcc", "clang")
    ),
    ("c", Sdk("gcc", "cortex-m4", "soft", "-O2 -std=c99 -pedantic-errors")),
]


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    @cache
    def digests(keys):
        return host_digests(tmp_path_factory.mktemp("host"), json.loads(keys))

    def for_build(build):
        return digests(json.dumps(BUILDS[build] | {"target": "host", "kernels": {}}))

    return for_build


@pytest.mark.parametrize(
    ("build", "sdk"),
    [*QUICK, *(pytest.param(*cell, marks=pytest.mark.long) for cell in (*UNUSUAL, *matrix()))],
    ids=str,
)
def test_keys_and_signatures_equal_those_of_the_host(tmp_path, expected, build, sdk):
    spec_abi = "soft" if sdk.float_abi == "soft" else "hard"

    assert sdk.digests(tmp_path, BUILDS[build] | {"float_abi": spec_abi}) == expected(build)


@pytest.mark.long
def test_a_call_that_is_too_deep_is_noticed(tmp_path):
    sdk = Sdk("gcc", "cortex-m4", "hard", "-O0 -D__OPTIMIZE__", one_file=True)
    assert "stack excess in falconet_sign(" in sdk.digests(tmp_path, BUILDS["c"])
