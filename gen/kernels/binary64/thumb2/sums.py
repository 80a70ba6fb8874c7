"""Sums and differences.

The larger operand's leading one is put at bit 62. That leaves room for a carry, and ten bits below
the last place. Bits fall off only when the exponents differ by more than 10, and then the result
moves up by at most two places, so a sticky word is all that rounding needs.
"""

from falconet.isa.thumb.builder import Kernel, Reg
from falconet.kernels.binary64.thumb2.pieces import (
    LEADING_ONE,
    TOP,
    align,
    double_if,
    exponent_of,
    normalise,
    round_and_pack,
)
from falconet.kernels.wide.steps import Wide


def _select(k: Kernel, chosen: Wide, otherwise: Wide) -> tuple[Wide, Wide]:
    """The two in this order if the GE flags are set, else exchanged."""
    lows = k.sel(chosen.low, otherwise.low), k.sel(otherwise.low, chosen.low)
    highs = k.sel(chosen.high, otherwise.high), k.sel(otherwise.high, chosen.high)
    return Wide(lows[0], highs[0]), Wide(lows[1], highs[1])


def _order(k: Kernel, x: Wide, y: Wide) -> tuple[Wide, Wide]:
    """The operands by falling absolute value. The GE flags stay set if x comes first."""
    k.comment("Order by size. On a tie x comes first if it is positive, so that opposites give +0.")
    difference = k.mvns(x.high, lsl=1, comment="carry = sign of x")
    k.sbcs(y.low, x.low)
    difference = k.adcs(difference, y.high, lsl=1)
    x_first = k.sbc(difference, difference)
    k.uadd8(x_first, x_first, comment="mask to GE flags")
    return _select(k, x, y)


def _high_bits(k: Kernel, large: Wide) -> Reg:
    """The top of the larger significand, less its low word's share, with the leading one at bit 31.

    The one is there even for 0. The other operand is then 0 too, and 2^-1023 packs as 0 again.
    """
    return k.lsl(k.orr(large.high, LEADING_ONE), 11)


def add(k: Kernel, x: Wide, y: Wide) -> Wide:
    large, small = _order(k, x, y)
    opposite = k.eor(large.high, small.high, comment="bit 31: subtract")
    exponent = exponent_of(k, small)
    gap = k.bic(k.rsb(exponent, large.high, lsr=20), 1 << 11)
    addend, sticky = align(k, small, exponent, gap)

    k.comment("Add, or add the complement. Lost bits borrow from the difference.")
    k.rsbs(k.orn(sticky, opposite, asr=31), 0, comment="carry = subtracting, and nothing was lost")
    low = k.adcs(k.eor(addend.low, opposite, asr=31), large.low, lsl=10)
    high = k.adc(k.eor(addend.high, opposite, asr=31), large.low, lsr=22)
    high = k.add(high, _high_bits(k, large), lsr=1)
    total, field = normalise(k, Wide(low, high), large.high, field_shift=20)
    return round_and_pack(k, total, sticky, field)


def add_sub(k: Kernel, x: Wide, y: Wide) -> tuple[Wide, Wide]:
    """x + y and x - y. Up to sign, one is |x| + |y| and the other is |x| - |y|."""
    opposite = k.eor(x.high, y.high)
    sign = k.and_(x.high, TOP, comment="of the sum of the sizes")
    large, small = _order(k, x, y)
    other_sign = k.sel(sign, k.eor(sign, TOP), comment="of their difference")
    opposite = k.asr(opposite, 31)
    k.uadd8(opposite, opposite, comment="GE: the signs differ")
    exponent, small_exponent = exponent_of(k, large), exponent_of(k, small)
    addend, sticky = align(k, small, small_exponent, k.sub(exponent, small_exponent))
    high = k.lsr(_high_bits(k, large), 1)
    high = k.orr(high, large.low, lsr=22)

    k.comment("The sum and the difference of the sizes. Lost bits borrow from the difference.")
    low = k.lsl(large.low, 10)
    k.rsbs(sticky, 0)
    difference = Wide(k.sbcs(low, addend.low), k.sbc(high, addend.high))
    total = Wide(k.adds(low, addend.low), k.adc(high, addend.high))
    count = k.clz(total.high)
    total = double_if(k, total, count)
    total = round_and_pack(k, total, sticky, k.sub(exponent, count), sign)
    difference, field = normalise(k, difference, exponent)
    difference = round_and_pack(k, difference, sticky, field, other_sign)
    return _select(k, difference, total)
