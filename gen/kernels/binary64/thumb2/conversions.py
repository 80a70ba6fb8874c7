"""Conversions from and to integers.

A shift by a register reads the count's low byte, and gives 0 from 32 to 255. So a small negative
count gives 0 too, and the number 0, with its very low exponent, needs no case of its own.
"""

from falconet.isa.thumb.builder import Kernel, Reg
from falconet.kernels.binary64.thumb2.pieces import BIAS, LEADING_ONE, TOP, carry_if_above_half
from falconet.kernels.wide.steps import Wide

LARGEST_EXPONENT = 0x7FF


def _with_sign(k: Kernel, size: Reg, sign: Reg) -> Reg:
    """The absolute value, negated if bit 31 of `sign` is set."""
    return k.sub(k.eor(size, sign, asr=31), sign, asr=31)


def _top_word(k: Kernel, x: Wide) -> Reg:
    """The first 32 bits of the significand."""
    word = k.lsl(k.orr(x.high, LEADING_ONE), 11)
    return k.orr(word, x.low, lsr=21)


def _places_below(k: Kernel, x: Wide, power: int) -> Reg:
    """How many places the leading one of x stands below 2^power."""
    complement = k.ubfx(k.mvn(x.high), 20, 11)
    return k.sub(complement, LARGEST_EXPONENT - BIAS - power)


def from_int(k: Kernel, value: Reg) -> Wide:
    size = _with_sign(k, value, value)
    count = k.clz(size)
    size = k.lsl(size, count)
    field = k.and_(k.add(k.mvn(count), BIAS + 31), size, asr=31, comment="0 for the number 0")
    high = k.add(k.add(k.and_(value, TOP), field, lsl=20), size, lsr=11)
    return Wide(k.lsl(size, 21), high)


def truncate(k: Kernel, x: Wide) -> Reg:
    size = k.lsr(_top_word(k, x), k.usat(6, _places_below(k, x, 31)))
    return _with_sign(k, size, x.high)


def floor(k: Kernel, x: Wide) -> Reg:
    k.comment(
        """For negative x, the floor is the complement of the whole part of the size just below.
        This turns -0 into a positive pattern with the largest exponent, which must give 0."""
    )
    x = Wide(k.subs(x.low, x.high, lsr=31), k.sbc(x.high, 0))
    count = k.usat(6, k.ubfx(_places_below(k, x, 31), 0, 11))
    return k.eor(k.lsr(_top_word(k, x), count), x.high, asr=31)


def nearest(k: Kernel, x: Wide) -> Reg:
    top = _top_word(k, x)
    count = k.usat(6, _places_below(k, x, 31))
    size = k.lsr(top, count)
    fraction = k.lsl(top, k.rsb(count, 32))
    sticky = k.lsl(x.low, 11)
    k.cmp(k.orr(sticky, size, lsl=31), 1, comment="carry = odd, or more than a tie")
    carry_if_above_half(k, fraction)
    return _with_sign(k, k.adc(size, 0), x.high)


def to_fixed(k: Kernel, x: Wide) -> Wide:
    top = _top_word(k, x)
    count = k.usat(7, _places_below(k, x, 0))
    low = k.lsr(k.lsl(x.low, 11), count)
    low = k.orr(low, k.lsl(top, k.rsb(count, 32)))
    low = k.orr(low, k.lsr(top, k.sub(count, 32)))
    high = k.lsr(top, count)
    k.comment("Double it, and give it the sign.")
    negative = k.asr(x.high, 31)
    high = k.eor(k.eor(negative, high, lsl=1), low, lsr=31)
    low = k.eor(negative, low, lsl=1)
    return Wide(k.subs(low, negative), k.sbc(high, negative))
