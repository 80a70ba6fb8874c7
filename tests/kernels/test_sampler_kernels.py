"""The sampler's assembly and its portable C, against Python's integers."""

import itertools
import math
import random
import struct
from dataclasses import replace

import pytest

from falconet.kernels.parts import Part
from falconet.measure.machine import Machine
from falconet.plan.kernels import implementation_for, portable_parts, setting_of
from falconet.spec.scheme import load_scheme
from falconet.tables import gaussian
from support.cores import CORES, EDGE_WORDS, link_for, spec_on
from support.parts import sources_for

DRIVER = """#include "falconet_sampler_kernels.h"
void all_base(uint64_t *row, uint32_t rows)
{
    for (; rows > 0; rows--, row += 2) {
        row[0] = falconet_basesampler(row[0], row[0] >> 32, row[1]);
    }
}
void all_exp(uint64_t *row, uint32_t rows)
{
    for (; rows > 0; rows--, row += 2) {
        row[0] = falconet_approxexp(row[0], row[1]);
    }
}
"""
KNOBS = {
    "compact": {"unroll_base": False, "unroll_exp": False, "load_constants": False},
    "unrolled": {"unroll_base": True, "unroll_exp": True, "load_constants": False},
    "loaded": {"unroll_base": True, "unroll_exp": True, "load_constants": True},
}
QUICK = [("m4-soft", "c"), *(("m4", variant) for variant in KNOBS)]
QUICK += [("m33-nodsp", "compact"), ("m3", "unrolled"), ("m0plus", "loaded"), ("rv32", "unrolled")]
VARIANTS = [
    pytest.param(pair, id="-".join(pair), marks=() if pair in QUICK else pytest.mark.long)
    for pair in itertools.product(CORES, ("c", *KNOBS))
]


@pytest.fixture(scope="module", params=["falcon", "fndsa-2026-07"])
def scheme(request):
    return load_scheme(request.param)


@pytest.fixture(scope="module", params=VARIANTS)
def image(request, scheme, tmp_path_factory):
    """The file, and the core that it is for."""
    core, variant = request.param
    spec = spec_on(core, signer="fixed")
    setting = replace(setting_of(spec), scheme=scheme)
    parts = portable_parts("sampler", setting)
    if variant != "c":
        module = implementation_for(spec, "sampler").describe(setting, KNOBS[variant])
        parts.append(Part("sampler_kernels", assembly=module))
    sources = sources_for(parts, scheme=scheme, target=spec.target) | {"driver.c": DRIVER}
    return link_for(spec, tmp_path_factory.mktemp("sampler"), sources), spec.core


def cases(image, long_run):
    """Cores without DSP take up to eight times the instructions."""
    return (10**6 if "dsp" in image[1].features else 10**5) if long_run else 5000


def run(image, function, values):
    """One 64-bit result for each 128-bit value."""
    machine = Machine(*image, timed=False)
    results = []
    address = machine.allocate(16 * 4096)
    for start in range(0, len(values), 4096):
        batch = values[start : start + 4096]
        machine.write(address, b"".join(value.to_bytes(16, "little") for value in batch))
        machine.call(function, address, len(batch))
        results += struct.unpack(f"<{2 * len(batch)}Q", machine.read(address, 16 * len(batch)))[::2]
    return results


def test_basesampler_on_both_sides_of_every_threshold(image, scheme, long_run):
    table, width = gaussian.base_table(scheme), scheme.base_table_bits
    # A step in a high word must outweigh all the lower words, and a step in a low word must count.
    steps = [0, *(sign << bit for bit in range(width) for sign in (1, -1))]
    values = [entry + step for entry in (0, *table, (1 << width) - 1) for step in steps]
    rng = random.Random(1)
    values += [rng.getrandbits(rng.randint(1, width)) for _ in range(cases(image, long_run))]
    values = [value for value in values if 0 <= value < 1 << width]

    assert run(image, "all_base", values) == [sum(entry > v for entry in table) for v in values]


def test_exponential_is_the_integer_recurrence(image, scheme, long_run):
    def expected(rho, kappa):
        y = 0
        for coefficient in reversed(scheme.exp_coefficients):
            y = (coefficient - (rho * y >> 64)) % 2**64
        return kappa * y >> 64

    special = [0, 1, 2**32 - 1, 2**32, 2**63, int(math.log(2) * 2**64), 2**64 - 2**32, 2**64 - 1]
    rng = random.Random(2)
    pairs = [(rho, kappa) for rho in special for kappa in special]
    edges = [high << 32 | low for high in EDGE_WORDS for low in EDGE_WORDS]
    pairs += [(rho, rng.choice(edges)) for rho in edges]
    pairs += [(rng.getrandbits(64), rng.getrandbits(64)) for _ in range(cases(image, long_run))]

    results = run(image, "all_exp", [rho | kappa << 64 for rho, kappa in pairs])

    assert results == [expected(*pair) for pair in pairs]


def test_exponential_is_near_the_real_one(image):
    points = [i / 100 * math.log(2) for i in range(101)]
    results = run(image, "all_exp", [int(r * 2**64) | 3 << 126 for r in points])
    assert results == pytest.approx([0.75 * 2**63 * math.exp(-r) for r in points], rel=2**-49)


@pytest.mark.parametrize("function", ["falconet_basesampler", "falconet_approxexp"])
def test_cycles_do_not_depend_on_the_arguments(image, function):
    machine = Machine(*image)
    rows = [(0, 0, 0, 0), (500, 0, 0, 1), (0, 1 << 20, 0, 0), (2**32 - 1, 2**32 - 1, 255, 7)]
    calls = [machine.call(function, *row) for row in rows]
    assert len({(call.instructions, call.cycles) for call in calls}) == 1
