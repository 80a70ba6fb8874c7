"""Upper bounds on how far the Gaussian tables and the FFT roots are from what they stand for."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from falconet.spec.scheme import MAX_LOGN, Scheme
from falconet.tables import binary64, fft, gaussian
from falconet.tables.cache import cached
from falconet.tables.intervals import enclose, ends, interval_context

# 2 lambda + 1 for 256 bits of security: the order that Falcon's analysis uses.
RENYI_ORDER = 513

_GUARD_BITS = 96


@dataclass(frozen=True)
class Distance:
    """The distances between the distribution that a table yields and the ideal one."""

    statistical: float
    renyi_excess: float  # the Renyi divergence of order RENYI_ORDER, less 1


def rcdt_distance(table: tuple[int, ...], sigma: Fraction, bits: int) -> Distance:
    """The table's distances from the half-Gaussian of this width."""
    return Distance(*_distance(_shares(table, bits), bits, sigma**2, sides=1))


def reference_key_distance(scheme: Scheme) -> Distance:
    """Of one draw."""
    zero, sizes = gaussian.reference_key_table(scheme)
    bits = scheme.reference_table_bits
    shares = (zero << bits, *(((1 << bits) - zero) * share for share in _shares(sizes[:-1], bits)))
    return Distance(*_distance(shares, 2 * bits, gaussian.key_variance(scheme, MAX_LOGN), sides=2))


def lean_key_distance(scheme: Scheme, logn: int) -> Distance:
    """Of one draw."""
    bits = scheme.lean_table_bits
    shares = _shares(gaussian.lean_key_table(scheme, logn), bits)
    variance = gaussian.key_variance(scheme, gaussian.lean_table_logn(logn))
    return Distance(*_distance(shares, bits, variance, sides=2))


@cached
def root_error(logn: int, fraction_bits: int | None) -> float:
    """The largest absolute error of a real or imaginary part; None means binary64."""
    if fraction_bits is None:
        parts = [Fraction(binary64.from_bits(part)) for root in fft.roots(logn) for part in root]
    else:
        roots = fft.fixed_roots(logn, fraction_bits)
        parts = [Fraction(part, 1 << fraction_bits) for root in roots for part in root]
    context = interval_context((fraction_bits or 53) + _GUARD_BITS)
    exact = [part for root in fft.enclosed_roots(context, logn) for part in root]
    return binary64.above(
        max(abs(end - part) for part, true in zip(parts, exact, strict=True) for end in ends(true))
    )


def _shares(table: tuple[int, ...], bits: int) -> tuple[int, ...]:
    """How many of the 2^bits random values give 0, 1, 2, ..."""
    return tuple(above - below for above, below in pairwise((1 << bits, *table, 0)))


@cached
def _distance(
    shares: tuple[int, ...], bits: int, variance: Fraction, sides: int
) -> tuple[float, float]:
    """With two sides, shares are those of |X|; a fair sign changes neither measure."""
    # The Renyi excess is about the square of the rounding errors.
    context = interval_context(2 * bits + _GUARD_BITS)
    weights, tails = gaussian.gaussian_weights(context, variance)
    total = 1 + sides * tails[0]
    difference = sides * tails[len(shares) - 1] / total
    moment = context.mpf(0)
    for k, share in enumerate(shares):
        actual = enclose(context, Fraction(share, 1 << bits))
        ideal = (sides if k else 1) * weights[k] / total
        difference += abs(actual - ideal)
        moment += actual * (actual / ideal) ** (RENYI_ORDER - 1)
    excess = context.exp(context.ln(moment) / (RENYI_ORDER - 1)) - 1
    return binary64.above(ends(difference)[1] / 2), binary64.above(ends(excess)[1])
