"""Products and squares."""

from falconet.isa.thumb.builder import Kernel, Reg
from falconet.kernels.binary64.thumb2.pieces import (
    BIAS,
    TOP,
    carry_if_above_half,
    exponent_of,
    unpack,
)
from falconet.kernels.wide.steps import Wide
from falconet.kernels.wide.thumb2 import full_product


def _round_product(k: Kernel, a: Wide, b: Wide, header: Reg) -> Wide:
    """a b, for 53-bit significands. `header` holds the sign and field for a product below 2^105."""
    sticky, word1, word2, word3 = full_product(k, a, b)
    k.comment("Shift right by 52, or by 53 if the product reached 2^105.")
    longer = k.lsr(word3, 9)
    factor = k.lsr(k.mov(1 << 12), longer)
    fraction, low = k.umull(word1, factor)
    low, high = k.umlal(low, k.mla(word3, factor, header), word2, factor)
    k.cmp(k.orr(sticky, low, lsl=31), 1, comment="carry = odd, or more than a tie")
    carry_if_above_half(k, fraction)
    return Wide(k.adcs(low, 0), k.adc(high, longer, lsl=20))


def multiply(k: Kernel, x: Wide, y: Wide) -> Wide:
    k.comment("Multiply. A factor of 0 clears the exponent and both leading ones.")
    first, second = exponent_of(k, x), exponent_of(k, y)
    nonzero = k.usat(1, k.mul(first, second))
    field = k.mul(k.sub(k.add(first, second), BIAS + 1), nonzero)
    header = k.add(k.and_(k.eor(x.high, y.high), TOP), field, lsl=20)
    return _round_product(k, unpack(k, x, nonzero), unpack(k, y, nonzero), header)


def square(k: Kernel, x: Wide) -> Wide:
    exponent = exponent_of(k, x)
    nonzero = k.usat(1, exponent)
    header = k.lsl(k.mul(k.sub(exponent, (BIAS + 1) // 2), nonzero), 21)
    significand = unpack(k, x, nonzero)
    return _round_product(k, significand, significand, header)
