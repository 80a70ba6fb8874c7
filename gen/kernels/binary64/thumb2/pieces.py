"""The steps that binary64 operations share: unpack, align, normalise, round and pack.

A significand is 64 bits wide and is normal with its leading one at bit 63. A "sticky" word is not
zero exactly when set bits were lost below it. A "field" is the biased exponent less 1: packing adds
the leading one on top of it, and so also any carry out of the rounding.

Every step may overwrite the registers that it is given. Shifts by multiplication, and rounding by
a chain of carries, follow ideas in Pornin, "Falcon on ARM Cortex-M4: an Update" (2025).
"""

from falconet.isa.thumb.builder import Kernel, Reg
from falconet.kernels.wide.steps import Wide

BIAS = 1023
TOP = 1 << 31
LEADING_ONE = 1 << 20


def load(k: Kernel, base: Reg, offset: int = 0) -> Wide:
    return Wide(k.ldr(base, offset), k.ldr(base, offset + 4))


def store(k: Kernel, value: Wide, base: Reg, offset: int = 0) -> None:
    k.str(value.low, base, offset)
    k.str(value.high, base, offset + 4)


def negate(k: Kernel, x: Wide) -> Wide:
    return Wide(x.low, k.eor(x.high, TOP, comment="negate"))


def exponent_of(k: Kernel, x: Wide) -> Reg:
    return k.ubfx(x.high, 20, 11, comment="biased exponent")


def unpack(k: Kernel, x: Wide, nonzero: Reg) -> Wide:
    """The 53-bit significand, where it stands. `nonzero` is 0 or 1, and becomes bit 52."""
    return Wide(x.low, k.bfi(x.high, nonzero, 20, 12, comment="leading one"))


def double_if(k: Kernel, value: Wide, bit: Reg) -> Wide:
    """value << bit, for a bit that is 0 or 1."""
    return Wide(*k.umlal(value.low, k.mla(value.high, bit, value.high), value.low, bit))


def align(k: Kernel, x: Wide, exponent: Reg, count: Reg) -> tuple[Wide, Reg]:
    """The significand of x shifted right by count + 1, and a sticky word.

    `count` is not negative. From 63 on, the result is just some number in [0, 1].
    """
    k.comment("Align: drop a word if the count is 32 or more, and multiply for the rest.")
    count = k.usat(6, count)
    one = k.lsl(k.usat(1, exponent), 31, comment="the leading one, unless the number is 0")
    high = k.orr(k.orr(one, x.high, lsl=11), x.low, lsr=21)
    low = k.lsl(x.low, 11)
    factor = k.ror(one, count)
    far = k.sbfx(count, 5, 1)
    sticky = k.usat(1, k.and_(far, low, lsr=11))
    low = k.bic(low, far)
    k.umlal(high, low, high, far, comment="by 2^32 - 1: moves one word into the other")
    low_part, high = k.umull(high, factor)
    k.umlal(sticky, low_part, low, factor)
    return Wide(low_part, high), sticky


def normalise(k: Kernel, value: Wide, field: Reg, *, field_shift: int = 0) -> tuple[Wide, Reg]:
    """Move the leading one to bit 63, and lower field >> field_shift to match; 0 gets field 0."""
    k.comment("Normalise: lift the low word if the high one is 0, and multiply for the rest.")
    k.cmp(value.high, 1)
    empty = k.sbc(value.high, value.high)
    k.umlal(value.low, value.high, value.low, empty)
    count = k.clz(value.high)
    field = k.add(k.rsb(count, field, lsr=field_shift), empty, lsl=5)
    factor = k.lsl(k.mov(1), count)
    low, carried = k.umull(value.low, factor)
    high = k.mla(value.high, factor, carried)
    return Wide(low, high), k.and_(field, high, asr=31)


def carry_if_above_half(k: Kernel, fraction: Reg) -> None:
    """Set the carry if fraction + carry exceeds 2^31. So the carry coming in decides a tie."""
    k.sbcs(fraction, TOP, comment="carry = round up")


def round_and_pack(
    k: Kernel, significand: Wide, sticky: Reg, field: Reg, sign: Reg | None = None
) -> Wide:
    """Round a normal significand, or 0. The sign is bit 31 of `sign`, or else bit 11 of `field`."""
    k.comment("Round to nearest, ties to even, and pack.")
    fraction = k.lsls(significand.low, 21, comment="carry = last bit kept")
    k.adcs(sticky, -1, comment="carry = odd, or more than a tie")
    carry_if_above_half(k, fraction)
    low = k.adcs(k.lsl(significand.high, 21), significand.low, lsr=11)
    high = k.lsr(significand.high, 11) if sign is None else k.add(sign, significand.high, lsr=11)
    return Wide(low, k.adc(high, field, lsl=20))
