"""The odds of a sampler trial, and the widths behind them, against exact arithmetic."""

import ctypes
import math
import random

import mpmath
import pytest
from fixed.textbook import LARGEST_LEAF, Q
from fixed.watched import watched

from falconet.spec.scheme import load_scheme
from falconet.tables.fixed import scales

ODDS_BOUND = -45


@pytest.fixture(autouse=True)
def precision():
    with mpmath.workprec(128):
        yield


def sigma_min(n):
    return (
        mpmath.sqrt(mpmath.log(4 * n * (1 + mpmath.sqrt(2**64 * max(2, n // 4)))) / 2) / mpmath.pi
    )


def worst_odds(degree, planted=()):
    """The largest relative error, as a power of 2. BerExp rounds the result to 64 bits."""
    trial = watched(degree, planted=planted).native.falconet_fixed_trial
    trial.restype = ctypes.c_uint64
    rng, narrowest, widest = random.Random(degree), sigma_min(degree), mpmath.mpf("1.8205")
    least_kappa = int(2**64 * narrowest / widest) + 1
    slope_factor = int(mpmath.nint(2**64 / (narrowest * mpmath.sqrt(2 * mpmath.ln2))))
    centres = [0, 1, 2**63, 2**64 - 1, *(rng.getrandbits(64) for _ in range(12))]
    kappas = [least_kappa, 2**64 - 1, *(rng.randrange(least_kappa, 2**64) for _ in range(4))]
    worst = 0
    for centre in centres:
        for kappa in kappas:
            sigma = narrowest * 2**64 / kappa
            gaussian = (ctypes.c_uint64 * 4)(centre, kappa, kappa * slope_factor >> 64)
            for z in range(-18, 20):
                side, size = (1, z - 1) if z > 0 else (0, -z)
                y = trial(gaussian, size, side)
                x = (z - mpmath.ldexp(centre, -64)) ** 2 / sigma**2 - size**2 / widest**2
                exact = narrowest / sigma * mpmath.exp(-x / 2)
                worst = max(worst, abs(mpmath.ldexp(y, -63 - gaussian[3]) / exact - 1))
    return math.log2(worst)


@pytest.mark.parametrize("degree", [4, 512, 1024])
def test_the_odds_are_those_of_the_exact_gaussian(degree):
    worst = worst_odds(degree)

    print(f"The worst relative error at {degree} is 2^{worst:.2f}")
    assert worst <= ODDS_BOUND


def test_a_truncated_exponential_is_noticed():
    start = "y = falconet_exp_coefficients[FALCONET_EXP_DEGREE]"

    assert worst_odds(64, planted=(("falconet_sampler_kernels.c", start, "y = 0"),)) > ODDS_BOUND


@pytest.mark.parametrize("mirror", [0, 2**32 - 1])
def test_kappa_is_precise_over_all_leaves(mirror):
    kappa = watched(512).native.watched_kappa
    kappa.restype, kappa.argtypes = ctypes.c_uint64, (ctypes.c_uint64, ctypes.c_uint32)
    unit = scales(load_scheme("falcon"), 9).diagonal_unit
    least, most = int(Q * Q / LARGEST_LEAF * unit), int(LARGEST_LEAF * unit)
    # Rounding may leave a leaf a little outside.
    for held in [least - 2**18, *range(least, most, (most - least) // 3001), most + 2**18]:
        leaf = mpmath.mpf(held) / unit
        square = (Q * Q / leaf if mirror else leaf) * LARGEST_LEAF.denominator
        exact = min(1, mpmath.sqrt(square / LARGEST_LEAF.numerator))

        assert abs(mpmath.ldexp(kappa(held, mirror), -64) / exact - 1) < 2**-55


def test_reciprocals_are_precise_at_every_size():
    reciprocal = watched(512).native.falconet_fixed_reciprocal
    reciprocal.restype, reciprocal.argtypes = ctypes.c_uint64, (ctypes.c_uint64, ctypes.c_void_p)
    rng, zeros = random.Random(1), ctypes.c_uint32()
    for bits in range(33, 64):
        low = 1 << bits - 1
        for x in [low, low + 1, 2 * low - 1, *(rng.randrange(low, 2 * low) for _ in range(1000))]:
            result = reciprocal(x, ctypes.byref(zeros))

            assert zeros.value == 64 - bits
            assert abs((result * x << zeros.value) - 2**125) < 2 ** (125 - 55)
