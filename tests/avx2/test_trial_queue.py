"""The AVX2 sampler: its bounds against their formulas, and its samples against the portable one."""

import ctypes
import math
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest

from falconet.emit.library_files import library_sources, public_headers
from falconet.kernels.avx2.trials import MARGIN
from falconet.plan.planner import plan_library
from falconet.tables import binary64, gaussian
from falconet.tables.parameters import parameters
from support.builds import FNDSA, spec_of
from support.cpu import needs_avx2

pytestmark = [needs_avx2, pytest.mark.xdist_group("trial-queue")]
SIGMA_MAX = 1.8205


class Shim:
    def __init__(self, scheme, folder):
        plan = plan_library(spec_of(scheme=scheme, operations=["sign"]))
        files = public_headers(plan) | library_sources(plan)
        sources = [name for name in files if name.endswith(".c")]
        sources.append(Path(__file__).with_name("sampler_shim.h"))
        files["all.c"] = "".join(f'#include "{name}"\n' for name in sources)
        for name, text in files.items():
            (folder / name).write_text(text)
        # Only what the shim calls is compiled. The last flag would round any floating literal.
        flags = ["-O1", "-fwhole-program", "-shared", "-fPIC", "-fsingle-precision-constant"]
        subprocess.run(["gcc", *flags, "all.c", "-o", "shim.so"], cwd=folder, check=True)
        self.c = ctypes.CDLL(folder / "shim.so")
        facts = parameters(plan.spec.definition, 9)
        self.sigma_min = binary64.from_bits(facts.sigma_min)
        self.base_curvature = binary64.from_bits(facts.inverse_2_sigma_max_squared)
        self.entries = gaussian.base_table(plan.spec.definition)
        self.bits = plan.spec.definition.base_table_bits
        self.side_first = scheme == FNDSA

    def trial(self, uniform, side, berexp_byte):
        number = uniform << 1 | side if self.side_first else uniform | (0xFE | side) << self.bits
        return number.to_bytes(10, "little") + bytes([berexp_byte]) + b"\xff" * 5

    def parse(self, trial):
        """The candidate, its z0, and BerExp's first random byte."""
        number = int.from_bytes(trial[:10], "little")
        uniform = number >> 1 if self.side_first else number % (1 << self.bits)
        side = (number if self.side_first else number >> self.bits) & 1
        size = sum(uniform < entry for entry in self.entries)
        return (size + 1 if side else -size), size, trial[10]

    def prepare(self, trials):
        rows = []
        for start in range(0, len(trials), 8):
            results = np.zeros((3, 8))
            self.c.prepare(results.ctypes, b"".join(trials[start : start + 8]).ljust(128))
            rows += results.T.tolist()
        return rows[: len(trials)]

    def both_ways(self, centres, inverse_widths, seed):
        widths, results = np.array(inverse_widths, float), []
        for way in (self.c.sample_from_queue, self.c.sample_portably):
            samples = np.array(centres, float)
            stalled = way(samples.ctypes, widths.ctypes, ctypes.c_size_t(len(widths)), seed)
            results.append((stalled, samples.tolist()))
        return results


@pytest.fixture(scope="module", params=["falcon", FNDSA])
def shim(request, tmp_path_factory):
    return Shim(request.param, tmp_path_factory.mktemp("shim"))


def test_candidates_are_right_around_every_entry_and_every_word(shim):
    steps = [0, *(sign << shift for sign in (1, -1) for shift in (0, 31, 32, 63, 64))]
    near = {entry + step for entry in (0, *shim.entries, 1 << shim.bits) for step in steps}
    trials = [shim.trial(u, side, 0) for u in near if 0 <= u < 1 << shim.bits for side in (0, 1)]

    candidates = [row[0] for row in shim.prepare(trials)]

    assert candidates == [shim.parse(trial)[0] for trial in trials]
    assert set(candidates) == set(range(-18, 20))


def test_every_bound_is_far_closer_to_its_formula_than_the_margin(shim):
    trials = [
        shim.trial(u, 1, berexp_byte) for u in (0, *shim.entries) for berexp_byte in range(256)
    ]

    for trial, (_, sure, possible) in zip(trials, shim.prepare(trials), strict=True):
        _, size, berexp_byte = shim.parse(trial)
        base = size * size * shim.base_curvature
        assert abs(sure + MARGIN - (base - math.log((berexp_byte + 1) / 256))) < MARGIN / 16
        if berexp_byte:
            assert abs(possible - MARGIN - (base - math.log(berexp_byte / 256))) < MARGIN / 16
        else:
            assert possible > 700


def test_the_logarithm_of_kappa_is_too(shim):
    for kappas in np.linspace(0.5, 1, 4000).reshape(-1, 4):
        logs = kappas.copy()
        shim.c.log_of_four(logs.ctypes)
        assert abs(logs - np.log(kappas)).max() < MARGIN / 16


def test_a_long_run_gives_the_portable_samples(shim):
    """BerExp reads a second byte some 1400 times, so trials start at every place of a block."""
    rng, count = np.random.default_rng(1), 100_000
    centres = rng.uniform(-1000, 1000, 2 * count)
    centres[::50] = rng.choice([0.0, -0.0, -1e-300, -3.0, 0.5, 2.0**29], len(centres[::50]))
    widths = rng.uniform(shim.sigma_min + 1e-9, SIGMA_MAX - 1e-9, count)

    ours, portable = shim.both_ways(centres, 1 / widths, bytes(64))

    assert ours == portable
    assert ours[0] == 0


def test_a_probability_at_the_very_edge_of_a_byte_is_judged_as_the_scheme_does(shim):
    rng, edges, decisive = random.Random(2), 0, 0
    while edges < 100:
        seed, trial = rng.randbytes(64), ctypes.create_string_buffer(16)
        shim.c.first_bytes(trial, seed)
        z, size, berexp_byte = shim.parse(trial.raw)
        inverse_width = 1 / rng.uniform(1.3, 1.8)
        p = max(berexp_byte + rng.randrange(2), 1) / 256
        t = size * size * shim.base_curvature + math.log(inverse_width * shim.sigma_min / p)
        centre = z - math.copysign(math.sqrt(2 * max(t, 0)) / inverse_width, z - 0.5)
        if not 0.01 < centre < 0.99:
            continue
        outcomes = set()
        for nudge in (sign * 2.0**-power for sign in (1, -1) for power in range(36, 54)):
            centres = [centre + nudge, *[0.25] * 7]
            ours, portable = shim.both_ways(centres, [inverse_width] * 4, seed)
            assert ours == portable
            outcomes.add(tuple(ours[1]))
        edges += 1
        decisive += len(outcomes) > 1
    assert decisive > 90


def test_a_sampler_that_accepts_nothing_stalls(shim):
    ours, portable = shim.both_ways([0.5] * 4, [100.0] * 2, bytes(64))

    assert ours == portable
    assert ours[0] == 1
