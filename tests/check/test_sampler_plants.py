"""Real builds pass the sampler's checks, and the right check catches each planted bug.

The self-test would stop every one of these bugs first, so the builds here do not run it.
"""

import re
import subprocess
from contextlib import contextmanager

import pytest

from falconet.build.folder import BuildFolder
from falconet.build.toolchain import Toolchain
from falconet.check.sampler import sampler_verdicts
from falconet.check.sampler.programs import _probe_sources
from falconet.emit.library_files import library_sources, public_headers
from falconet.errors import CheckError, InputError
from falconet.files import write_texts
from falconet.plan.planner import plan_library
from falconet.tables.gaussian import base_table
from support.builds import FNDSA, STRICT, build, spec_of
from support.cpu import needs_avx2

pytestmark = pytest.mark.xdist_group("sampler")

CHECKS = [
    "sampler-table",
    "sampler-same-bits",
    "sampler-distribution",
    "sampler-acceptance",
    "signature-norm",
    "signature-directions",
]
LOGN = 6


def failures(verdicts):
    return {verdict.check: verdict.findings for verdict in verdicts if verdict.outcome != "pass"}


def own_build(tmp_path_factory, **keys):
    spec = spec_of(operations=["sign"], **keys)
    folder = BuildFolder(plan_library(spec), tmp_path_factory.mktemp("plants"))
    folder.compile("whole")
    return folder


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    return own_build(tmp_path_factory, degree=1 << LOGN, format="compressed", prefix="planted")


@pytest.fixture(scope="module")
def full_size(tmp_path_factory):
    return own_build(tmp_path_factory, kernels={"simd": "portable"})


@contextmanager
def planted(folder, file, pattern, replacement):
    """Edit the build's own copy of an emitted source."""
    path = folder.path / folder.plan.symbol(file)
    genuine = path.read_text()
    prefix = folder.plan.spec.prefix
    replacement = replacement.replace("falconet", prefix).replace("FALCONET", prefix.upper())
    text, count = re.subn(pattern, replacement, genuine, count=1)
    assert count == 1, f"{file} no longer has the place for this bug"
    path.write_text(text)
    try:
        yield
    finally:
        path.write_text(genuine)


def table_with(folder, index, entry):
    entries = list(base_table(folder.plan.spec.definition))
    entries[index] = entry
    limbs = ", ".join(hex(e >> shift & 0xFFFFFFF) for e in entries for shift in (0, 28, 56))
    return planted(
        folder, "sampler_kernels_tables.c", r"(base_table\S* = )\{[^}]*", rf"\1{{{limbs}"
    )


def too_few_ones(folder):
    """The first bug of 2019: the half-Gaussian gave 1 far too rarely."""
    table = base_table(folder.plan.spec.definition)
    return table_with(folder, 1, (table[0] + table[1]) // 2)


def scale_in_the_exponent(folder):
    """The second bug of 2019: trials were accepted with exp(-Cx), not C exp(-x)."""
    bug = (
        "x = falconet_f64_mul(x, times_constant(inverse_width, FALCONET_SIGMA_MIN));"
        "kappa = UINT64_MAX;"
    )
    return planted(folder, "sampler.c", r"(?=int32_t s =)", bug)


def wrong_sign(folder, level):
    fft_size = folder.plan.spec.degree >> level + 1
    bug = (
        f"if (fft_size == {fft_size}) {{ l10_adj.re = falconet_f64_neg(l10_adj.re); "
        "l10_adj.im = falconet_f64_neg(l10_adj.im); }"
    )
    return planted(folder, "passes.c", r"(?=g01\[j\] = l10_adj;)", bug)


@pytest.mark.parametrize(
    "keys",
    [
        # The ready-made specs add the other targets, scheme and signer.
        {},
        {"target": "cortex-m4"},
        pytest.param({"degree": 1024}, marks=pytest.mark.long),
        pytest.param({"degree": 4, "format": "ct"}, marks=pytest.mark.long),
    ],
    ids=str,
)
def test_real_builds_pass(keys):
    verdicts = sampler_verdicts(build(**keys))

    assert failures(verdicts) == {}
    assert [verdict.check for verdict in verdicts] == CHECKS
    assert all("it would show" in verdict.summary for verdict in verdicts)


@pytest.mark.long
@pytest.mark.parametrize("scheme", ["falcon", FNDSA])
def test_many_signatures_pass(scheme):
    verdicts = sampler_verdicts(build(scheme=scheme), signatures=200_000)

    assert failures(verdicts) == {}
    assert verdicts[-1].summary.startswith("200,000 signatures")


@pytest.mark.long
@pytest.mark.parametrize(
    ("target", "cc", "cflags"),
    [
        ("cortex-m4", None, "-O2 -flto"),
        ("cortex-m4", "clang", "-Os -flto"),
        ("cortex-m7-fpu", "clang", "-O0"),
        ("host", "clang", "-O3 -flto -fvisibility=hidden"),
    ],
)
def test_the_users_own_compiler_and_flags(tmp_path, target, cc, cflags):
    plan = plan_library(spec_of(target=target, operations=["sign"]))

    verdicts = sampler_verdicts(BuildFolder(plan, tmp_path, Toolchain.parse(cc, cflags)))

    assert [verdict.outcome for verdict in verdicts] == ["pass"] * len(CHECKS)


def test_a_verifier_has_nothing_to_test(tmp_path):
    folder = BuildFolder(plan_library(spec_of(operations=["verify"])), tmp_path)

    assert sampler_verdicts(folder) == []


def test_too_few_signatures_are_refused(tmp_path):
    with pytest.raises(InputError, match="1000 signatures or more"):
        sampler_verdicts(BuildFolder(plan_library(spec_of()), tmp_path), signatures=999)


def test_kept_verdicts_are_used_and_damaged_ones_are_not(toy, tmp_path, monkeypatch):
    monkeypatch.setenv("FALCONET_CACHE", str(tmp_path))
    first = sampler_verdicts(toy)
    (kept,) = tmp_path.glob("verdicts/*")
    assert failures(first) == {}

    with monkeypatch.context() as patch:
        patch.setattr("falconet.check.sampler.draw", None)
        assert sampler_verdicts(toy) == first

    kept.write_bytes(kept.read_bytes().replace(b"The norms of", b"Our norms of"))
    assert sampler_verdicts(toy) == first


def test_the_wrong_table_of_2019(toy):
    with too_few_ones(toy):
        found = failures(sampler_verdicts(toy))
        with pytest.raises(CheckError, match="known answer"):
            toy.run_known_answers()

    assert {"sampler-table", "sampler-distribution"} <= found.keys()
    assert found["sampler-table"][0].function == "planted_basesampler"
    assert "gives 2, not 1" in found["sampler-table"][0].message


def test_the_wrong_exponent_of_2019(toy):
    with scale_in_the_exponent(toy):
        found = failures(sampler_verdicts(toy))

    assert found.keys() == set(CHECKS[2:])
    assert "fail the chi-square test" in found["sampler-distribution"][0].message


def assert_only_the_rate_shows_it(folder, *bug):
    with planted(folder, *bug):
        found = failures(sampler_verdicts(folder, signatures=1000))

    assert found.keys() == {"sampler-acceptance"}
    # The rate is now in proportion to the width, and would be 82% at sigma_max.
    width, rate = re.match(
        r"At width (\S+), (\S+)%", found["sampler-acceptance"][0].message
    ).groups()
    assert float(rate) / float(width) == pytest.approx(82 / 1.8205, rel=0.01)


@pytest.mark.parametrize("scheme", ["falcon", FNDSA])
def test_the_probe_compiles_with_an_external_sampler(tmp_path, scheme):
    plan = plan_library(spec_of(scheme=scheme, degree=16, signer="fixed", sampler="external"))
    write_texts(tmp_path, public_headers(plan) | library_sources(plan) | _probe_sources(plan))

    subprocess.run(["cc", *STRICT, "-fsyntax-only", "probe.c"], cwd=tmp_path, check=True)


def test_a_rate_that_depends_on_the_width(toy):
    """Without the factor sigma_min/sigma, the samples are still right."""
    assert_only_the_rate_shows_it(toy, "sampler.c", r"\(rho\), kappa\)", "(rho), kappa | ~0ULL)")


@pytest.mark.parametrize(
    ("sampler", "bug"),
    [
        ("internal", ("fixed_kernels.c", r"gaussian->kappa\)", "UINT64_MAX)")),
        pytest.param(
            "external",
            ("sampler_stand_in.c", r"(?=for \(size_t part)", "gaussian.kappa = UINT64_MAX;"),
            marks=pytest.mark.long,
        ),
    ],
)
def test_the_same_in_the_fixed_point_signer(tmp_path_factory, sampler, bug):
    folder = own_build(tmp_path_factory, degree=16, signer="fixed", sampler=sampler)

    assert_only_the_rate_shows_it(folder, *bug)


def assert_wrong_sign_is_found(folder, level):
    with wrong_sign(folder, level):
        found = failures(sampler_verdicts(folder))

    assert found.keys() <= {"signature-norm", "signature-directions"}
    messages = "\n".join(finding.message for finding in found["signature-directions"])
    assert f"Level {level} of the tree applies -" in messages
    return messages


def test_a_wrong_sign_in_the_lowest_level_of_the_tree(toy):
    messages = assert_wrong_sign_is_found(toy, LOGN - 1)

    share = re.search(rf"Level {LOGN - 1} of the tree applies (\S+)", messages)[1]
    assert float(share) == pytest.approx(-1, abs=0.15)


def test_a_signer_that_gives_up_fails_and_does_not_raise(toy):
    with wrong_sign(toy, 0):
        found = failures(sampler_verdicts(toy))

    assert "Every attempt" in found["sampler-same-bits"][0].message


def test_tiny_faults_in_assembly_are_found_on_the_binary(tmp_path_factory):
    """A threshold off by 2^-72, then a lost carry. No statistics could see either."""
    folder = own_build(tmp_path_factory, target="cortex-m4", degree=16)
    with planted(folder, "sampler_kernels.S", r"#(198|0xc6|0xC6)\b", "#199"):
        found = failures(sampler_verdicts(folder, signatures=1000))
    assert found.keys() == {"sampler-table"}
    assert found["sampler-table"][0].message == "The draw 0xc6 gives 17, not 16."

    with planted(folder, "sampler_kernels.S", r"(?s)(approxexp:.*)\bumaal\b", r"\1umull"):
        verdicts = sampler_verdicts(folder, signatures=1000)
    assert [verdict.outcome for verdict in verdicts] == ["pass", "fail"]
    assert verdicts[1].findings[0].function == "falconet_approxexp"


@needs_avx2
def test_a_fault_on_either_path_of_a_host_build_is_found(tmp_path_factory):
    folder = own_build(tmp_path_factory)

    def found_with_avx2(*bug):
        with planted(folder, *bug):
            found = failures(sampler_verdicts(folder, signatures=1000))
        assert found.keys() == {"sampler-same-bits"}
        return {finding.message.startswith("With AVX2") for finding in found["sampler-same-bits"]}

    # BerExp cut off after two bytes changes one trial in 65,536.
    assert found_with_avx2("trial_queue.h", r"count < 8\)", "count < 2)") == {True}
    assert found_with_avx2("chacha.c", r"x\[i\] \+ input\[i\]", "x[i]") == {False}


@pytest.mark.long
@pytest.mark.parametrize("bug", [too_few_ones, scale_in_the_exponent])
def test_the_bugs_of_2019_at_full_size(full_size, bug):
    with bug(full_size):
        found = failures(sampler_verdicts(full_size))

    assert {"sampler-distribution", "signature-norm", "signature-directions"} <= found.keys()
    assert ("sampler-table" in found) == (bug is too_few_ones)


@pytest.mark.long
@pytest.mark.parametrize("level", range(3, 9))
def test_a_wrong_sign_at_full_size(full_size, level):
    assert_wrong_sign_is_found(full_size, level)
