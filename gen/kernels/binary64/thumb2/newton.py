"""Quotients and square roots, in the same three steps. docs/kernels/binary64.md has the bounds.

1. Newton's method gives a 32-bit inverse, too small by less than 12.
2. With it come the result's first 31 bits, too small by less than 14, and then the rest from the
   exact remainder. This estimate is too small by less than 1 in the last place.
3. So the answer is the rounded estimate or the next number. The exact remainder at the point
   between them decides. It is never 0: quotients and roots have no ties.
"""

from falconet.isa.thumb.builder import Kernel, Reg
from falconet.kernels.binary64.thumb2.pieces import (
    BIAS,
    LEADING_ONE,
    TOP,
    double_if,
    exponent_of,
    unpack,
)
from falconet.kernels.wide.steps import Wide

STEPS = 4


def _top_word(k: Kernel, value: Wide, shift: int) -> Reg:
    """The low word of value >> shift."""
    return k.orr(k.lsr(value.low, shift), value.high, lsl=32 - shift)


def _high_product(k: Kernel, a: Reg, b: Reg) -> Reg:
    return k.umull(a, b)[1]


def _improve(k: Kernel, inverse: Reg, error: Reg, margin: int) -> None:
    """inverse += inverse error / 2^32. The margin keeps it too small, so errors stay positive."""
    k.umlal(error, inverse, inverse, error, comment="the low word adds at most 1")
    k.sub(inverse, margin, into=inverse)


def reciprocal(k: Kernel, top: Reg, *, unroll: int) -> Reg:
    """2^63 / t - e with 0 < e < 12, for every real t in [top, top + 1], where top >= 2^31."""
    k.comment("2^63 / t by Newton's method, from the line 2.828125 - 2t just under 1 / t.")
    inverse = k.rsb(top, 0x6A000000)
    for _ in k.loop(STEPS, unroll=unroll):
        _improve(k, inverse, k.mvn(_high_product(k, top, inverse), lsl=1), margin=4)
    return inverse


def inverse_root(k: Kernel, top: Reg, *, unroll: int) -> Reg:
    """2^47 / sqrt(t) - e with 0 < e < 12, for every t in [top, top + 1], where top >= 2^30."""
    k.comment("2^47 / sqrt(t) by Newton's method, from the line 1.8828125 - t just under it.")
    inverse = k.rsb(k.lsr(top, 1), 0xF1000000)
    for _ in k.loop(STEPS, unroll=unroll):
        near_one = _high_product(k, _high_product(k, top, inverse), inverse)
        _improve(k, inverse, k.rsb(k.lsl(near_one, 1), TOP), margin=7)
    return inverse


def _second_digit(k: Kernel, remainder: Wide, shift: int, inverse: Reg) -> Reg:
    """What to add to 2^22 times the first digit, rounded. `shift` leaves it 4 fraction bits."""
    return k.lsr(k.add(_high_product(k, _top_word(k, remainder, shift), inverse), 8), 4)


def divide(k: Kernel, x: Wide, y: Wide, *, unroll: int) -> Wide:
    exponent = exponent_of(k, x)
    field = k.add(k.sub(exponent, exponent_of(k, y)), BIAS - 1)
    nonzero = k.usat(1, exponent)
    sign = k.and_(k.eor(x.high, y.high), TOP)
    a = unpack(k, x, nonzero)
    b = Wide(y.low, k.orr(k.ubfx(y.high, 0, 20), LEADING_ONE))

    k.comment("Double a if it is less than b. Then a / b is in [1, 2), or 0.")
    k.cmp(a.low, b.low)
    less = k.lsr(k.sbc(a.high, b.high), 31)
    header = k.add(sign, k.mul(k.sub(field, less), nonzero), lsl=20)
    a = double_if(k, a, less)
    inverse = reciprocal(k, _top_word(k, b, 21), unroll=unroll)

    k.comment("The first digit q, about 2^30 a / b, and the remainder 2^30 a - q b.")
    first = _high_product(k, _top_word(k, a, 22), inverse)
    high = k.mls(first, b.high, _top_word(k, a, 2))
    taken = Wide(*k.umull(first, b.low))
    remainder = Wide(k.rsbs(taken.low, a.low, lsl=30), k.sbc(high, taken.high))
    second = _second_digit(k, remainder, 26, inverse)

    k.comment("With the second digit c, round up if (2c + 1) b - 2^23 remainder is negative.")
    midpoint = k.add(k.lsl(second, 1), 1)
    low, high = k.umull(midpoint, b.low)
    high = k.mla(midpoint, b.high, high)
    k.cmp(low, remainder.low, lsl=23)
    k.lsls(k.sbc(high, _top_word(k, remainder, 9)), 1)
    return Wide(k.adcs(second, first, lsl=22), k.adc(header, first, lsr=10))


def square_root(k: Kernel, x: Wide, *, unroll: int) -> Wide:
    exponent = exponent_of(k, x)
    nonzero = k.usat(1, exponent)
    field = k.mul(k.lsr(k.add(exponent, BIAS - 2), 1), nonzero)
    header = k.add(k.and_(x.high, TOP), field, lsl=20)

    k.comment("Make the power of two even. Then m is in [2^52, 2^54), or 0.")
    m = double_if(k, unpack(k, x, nonzero), k.bic(nonzero, exponent))
    top = _top_word(k, m, 22)
    inverse = inverse_root(k, top, unroll=unroll)

    k.comment("The first digit s, about sqrt(2^8 m), and the remainder 2^8 m - s^2.")
    first = _high_product(k, top, inverse)
    taken = Wide(*k.umull(first, first))
    remainder = Wide(k.rsbs(taken.low, m.low, lsl=8), k.sbc(_top_word(k, m, 24), taken.high))
    second = _second_digit(k, remainder, 5, inverse)
    root = Wide(k.adds(second, first, lsl=22), k.adc(k.lsr(first, 10), 0))

    k.comment("Round the root r up if r^2 + r - 2^52 m is negative.")
    high = k.mla(root.low, k.lsl(root.high, 1), k.sub(root.high, m.low, lsl=20))
    _, high = k.umlal(k.mov(root.low), high, root.low, root.low)
    k.lsls(high, 1)
    return Wide(k.adcs(root.low, 0), k.adc(root.high, header))
