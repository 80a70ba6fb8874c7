"""An auditor who searches an export for the Falcon specification's algorithms finds them."""

import re

import pytest

from support.builds import FNDSA
from support.exports import contents, export

# In the order of specification 1.2, which numbers them from 1.
ALGORITHMS = (
    *("splitfft", "mergefft", "HashToPoint", "Keygen", "NTRUGen", "NTRUSolve", "Reduce", "LDL"),
    *("ffLDL", "Sign", "ffSampling", "BaseSampler", "ApproxExp", "BerExp", "SamplerZ", "Verify"),
    *("Compress", "Decompress"),
)
# Those that are also part of a function's name, in lower case.
FUNCTIONS = (
    *("splitfft", "mergefft", "ntrugen", "ntrusolve", "babai_reduce", "ffldl", "ffsampling"),
    *("basesampler", "approxexp", "berexp", "samplerz", "decompress"),
)
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


@pytest.fixture(
    scope="module",
    params=[
        {"target": "host"},
        {"scheme": FNDSA, "degree": 16, "signer": "fixed", "optimize": "size"},
    ],
    ids=["binary64-avx2", "fixed-assembly"],
)
def sources(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    export("cmake", folder, **request.param)
    files = contents(folder)
    return "\n".join(files[name].decode() for name in files if name.endswith((".c", ".h", ".S")))


def test_each_algorithm_is_cited_with_its_own_number(sources):
    cited = set()
    for comment in COMMENT.findall(sources):
        prose = " ".join(re.sub(r"\n *\*", " ", comment).split())
        for found in re.finditer(r"\((?:Falcon specification, )?Algorithm (\d+)\)", prose):
            named = [w for w in re.findall(r"\w+", prose[: found.start()]) if w in ALGORITHMS]
            assert named[-1:] == [ALGORITHMS[int(found[1]) - 1]], prose
            cited.add(named[-1])
    assert cited == set(ALGORITHMS)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions_are_named_after_their_algorithms(sources, name):
    assert re.search(rf"\bfalconet_(fixed_)?{name}\(", COMMENT.sub("", sources))
