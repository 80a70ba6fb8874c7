"""The two tests that run on the build's own code, and allow no difference at all."""

import math
from collections.abc import Iterator
from decimal import Decimal, localcontext

from falconet.check.sampler.distribution import cases_of
from falconet.check.sampler.probe import Probe
from falconet.check.sampler.statistics import POWER, percent
from falconet.check.verdict import Finding, Verdict, judge
from falconet.plan.avx2 import SIMD
from falconet.spec.scheme import Scheme

TABLE = "sampler-table"
SAME_BITS = "sampler-same-bits"
COMPARED_EXPONENTIALS = 4096
COMPARED_SAMPLES = 64
COMPARED_SIGNATURES = 4
# The AVX2 sampler draws in batches, so only whole signatures reach it.
COMPARED_AVX2_SIGNATURES = 1000
# Beyond this the half-Gaussian's weights are below 2^-700.
LAST_TERM = 60


def thresholds(scheme: Scheme) -> list[int]:
    """The base table from its definition. This shares no code with the generator's derivation."""
    with localcontext(prec=100):
        width = Decimal(scheme.sigma_max.numerator) / scheme.sigma_max.denominator
        weights = [(-k * k / (2 * width * width)).exp() for k in range(LAST_TERM)]
        total = sum(weights)
        shares = [2**scheme.base_table_bits * weight / total for weight in weights]
        if scheme.base_table_rounding == "truncate":
            shares = [Decimal(int(share)) for share in shares]
        tails = [round(sum(shares[k:])) for k in range(1, LAST_TERM)]
    return [tail for tail in tails if tail]


def table_verdict(probe: Probe) -> Verdict:
    scheme = probe.plan.spec.definition
    table, bits = thresholds(scheme), scheme.base_table_bits
    # Flipping each bit of a threshold tries every borrow between the words of the comparison.
    uniforms = [0, 2**bits - 1, *(entry - step for entry in table for step in (1, 0))]
    uniforms += [entry ^ 1 << bit for entry in table for bit in range(bits)]
    wrong: dict[tuple[int, int], int] = {}
    for uniform, size in zip(uniforms, probe.base_samples(uniforms), strict=True):
        if size != (expected := sum(uniform < entry for entry in table)):
            wrong.setdefault((size, expected), uniform)
    function = probe.plan.symbol("basesampler")
    return judge(
        TABLE,
        (
            Finding(f"The draw {uniform:#x} gives {size}, not {expected}.", function)
            for (size, expected), uniform in wrong.items()
        ),
        passed=f"The base sampler is right on both sides of all {len(table)} thresholds; "
        f"it would show an error of 2^-{bits} in any one.",
        failed="The base sampler does not follow the scheme's table.",
    )


def same_bits_verdict(probe: Probe, portable: Probe, sk: bytes) -> Verdict:
    samples = COMPARED_SAMPLES * len(cases_of(probe.plan.spec))
    paths = ""
    if probe.can_run_avx2:
        paths = (
            " That is on the portable path; with AVX2 allowed, "
            f"{COMPARED_AVX2_SIGNATURES:,} signatures are equal too."
        )
    elif SIMD in probe.plan.kernels:
        paths = " That is on the portable path only: this CPU cannot run the AVX2 kernels."
    return judge(
        SAME_BITS,
        _differences(probe, portable, sk),
        passed=f"{COMPARED_EXPONENTIALS:,} exponentials, {samples:,} samples and "
        f"{COMPARED_SIGNATURES} signatures, with and without an expanded key, equal those of the "
        f"portable build that the statistics come from; it would show a fault that changes "
        f"{percent(-math.log(1 - POWER) / samples)} of all samples (9 times in 10).{paths}",
        failed="The results differ from those of the portable build, so no statistics were taken.",
    )


def _differences(probe: Probe, portable: Probe, sk: bytes) -> Iterator[Finding]:
    plan = probe.plan
    if (
        probe.exponentials(COMPARED_EXPONENTIALS) != portable.exponentials(COMPARED_EXPONENTIALS)
    ).any():
        yield Finding("The exponentials differ.", plan.symbol("approxexp"))
    for case in cases_of(plan.spec):
        if (
            probe.samples(case, COMPARED_SAMPLES) != portable.samples(case, COMPARED_SAMPLES)
        ).any():
            yield Finding(f"The samples differ, first at {case}.")
            break
    for call in _calls_that_sign_otherwise(probe, portable, sk, COMPARED_SIGNATURES):
        yield Finding("The signatures differ from the portable build's plain ones.", call)
    if probe.can_run_avx2:
        with probe.avx2_allowed():
            calls = _calls_that_sign_otherwise(probe, portable, sk, COMPARED_AVX2_SIGNATURES)
        for call in calls:
            yield Finding(
                "With AVX2, the signatures differ from the portable build's plain ones.", call
            )


def _calls_that_sign_otherwise(probe: Probe, portable: Probe, sk: bytes, count: int) -> list[str]:
    expected = portable.signatures(sk, range(count))
    return [
        probe.plan.symbol(call)
        for call, expanded in (("sign", False), ("sign_expanded", True))
        if (probe.signatures(sk, range(count), expanded=expanded) != expected).any()
    ]
