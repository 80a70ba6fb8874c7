"""Falcon's signing as the specification has it, in integers with 200 bits after the point.

It shares no step with the fixed-point signer: the whole target, both root diagonals, no mirror
image, and slots in the specification's order. A complex number is a pair.
"""

import hashlib
import math
from fractions import Fraction
from functools import cache

import mpmath

Q = 12289
BITS = 200
ONE = 1 << BITS
LARGEST_LEAF = Fraction(117, 100) ** 2 * Q


@cache
def roots():
    with mpmath.workprec(BITS + 32):
        angles = (mpmath.mpf(int(f"{k:010b}"[::-1], 2)) / 1024 for k in range(1024))
        return [(int(mpmath.cospi(a) * ONE), int(mpmath.sinpi(a) * ONE)) for a in angles]


def times(x, y):
    return x[0] * y[0] - x[1] * y[1] >> BITS, x[0] * y[1] + x[1] * y[0] >> BITS


def times_conjugate(x, y):
    return x[0] * y[0] + x[1] * y[1] >> BITS, x[1] * y[0] - x[0] * y[1] >> BITS


def plus(x, y):
    return x[0] + y[0], x[1] + y[1]


def minus(x, y):
    return x[0] - y[0], x[1] - y[1]


def norm(x):
    return x[0] * x[0] + x[1] * x[1] >> BITS


def over(x, real):
    return (x[0] << BITS) // real, (x[1] << BITS) // real


def merge(even, odd):
    slots = []
    for x, y, root in zip(even, odd, roots()[2 * len(even) : 3 * len(even)], strict=True):
        turned = times(y, root)
        slots += plus(x, turned), minus(x, turned)
    return slots


def split(slots):
    even, odd = [], []
    for x, y, root in zip(slots[::2], slots[1::2], roots()[len(slots) :], strict=False):
        even.append((x[0] + y[0] >> 1, x[1] + y[1] >> 1))
        odd.append(times_conjugate((x[0] - y[0] >> 1, x[1] - y[1] >> 1), root))
    return even, odd


def fft(poly):
    if len(poly) == 2:
        return [(int(poly[0]) << BITS, int(poly[1]) << BITS)]
    return merge(fft(poly[::2]), fft(poly[1::2]))


class Basis:
    def __init__(self, f, g, big_f):
        self.f, self.g, self.big_f = fft(f), fft(g), fft(big_f)
        self.big_g = [
            over(times_conjugate(plus((Q << BITS, 0), times(g, big_f)), f), norm(f))
            for f, g, big_f in zip(self.f, self.g, self.big_f, strict=True)
        ]
        rows = list(zip(self.f, self.g, self.big_f, self.big_g, strict=True))
        self.a = [norm(f) + norm(g) for f, g, _, _ in rows]
        self.b = [plus(times_conjugate(g, gg), times_conjugate(f, ff)) for f, g, ff, gg in rows]
        self.d = [norm(ff) + norm(gg) for _, _, ff, gg in rows]

    def target(self, c):
        slots = fft(c)
        t0 = [over(times(x, y), -Q << BITS) for x, y in zip(slots, self.big_f, strict=True)]
        t1 = [over(times(x, y), Q << BITS) for x, y in zip(slots, self.f, strict=True)]
        return t0, t1

    def ffsampling(self, t0, t1, sample):
        """sample(centre, leaf) gives an integer."""
        return _ffsampling(t0, t1, self.a, self.b, self.d, sample)


def _ffsampling(t0, t1, a, b, d, sample):
    m = list(map(over, b, a))
    z1 = _half(t1, [x - times_conjugate(y, z)[0] for x, y, z in zip(d, m, b, strict=True)], sample)
    moves = map(times_conjugate, map(minus, t1, z1), m)
    return _half(list(map(plus, t0, moves)), a, sample), z1


def _half(t, e, sample):
    if len(t) == 1:
        return [tuple(sample(part, e[0]) << BITS for part in t[0])]
    even, odd = split([(x, 0) for x in e])
    diagonal = [x for x, _ in even]
    return merge(*_ffsampling(*split(t), diagonal, odd, diagonal, sample))


def hash_to_point(nonce_and_message, n):
    stream = hashlib.shake_256(nonce_and_message).digest(4 * n + 256)
    draws = (stream[i] << 8 | stream[i + 1] for i in range(0, len(stream), 2))
    return [draw % Q for draw in draws if draw < 5 * Q][:n]


def errors(basis, c, watch):
    """The RMS errors of the watched centres (modulo 1) and widths (relative), as powers of 2."""
    calls = iter(zip(watch.centre, watch.kappa, watch.sample, strict=True))
    centres, widths = [], []

    def sample(centre, leaf):
        fraction, kappa, z = next(calls)
        whole, error = divmod(centre - (fraction << BITS - 64) + ONE // 2, ONE)
        centres.append((error - ONE // 2) / ONE)
        exact = math.isqrt((leaf << BITS) * LARGEST_LEAF.denominator // LARGEST_LEAF.numerator)
        widths.append(((kappa << BITS - 64) - exact) / exact)
        return whole + z

    basis.ffsampling(*basis.target(c), sample)
    assert len(centres) == 2 * len(c)
    return tuple(math.log2(math.hypot(*found) / len(found) ** 0.5) for found in (centres, widths))
