"""Steps on 64-bit numbers. Each gives the same bits as its counterpart in falconet_fixed.h."""

from typing import NamedTuple

from falconet.isa.thumb.builder import Kernel, Reg
from falconet.kernels.binary64.thumb2.pieces import Wide, full_product
from falconet.tables.fixed import RECIPROCAL_SEED

NEWTON_STEPS = 3


class Digits(NamedTuple):
    """2^32 high + low, with both signed."""

    low: Reg
    high: Reg


class FftValue(NamedTuple):
    re: Wide
    im: Wide


def constant(k: Kernel, value: int, comment: str) -> Wide:
    return Wide(k.constant(value & 0xFFFFFFFF, comment=comment), k.constant(value >> 32))


def load_value(k: Kernel, pointer: Reg) -> FftValue:
    words = [k.ldr(pointer, 4 * i) for i in range(4)]
    return FftValue(Wide(*words[:2]), Wide(*words[2:]))


def store_next(k: Kernel, pointer: Reg, *values: Wide) -> None:
    """Store, and move the pointer past."""
    words = [word for value in values for word in value]
    for i, word in enumerate(words[1:], 1):
        k.str(word, pointer, 4 * i)
    k.str(words[0], pointer, post=4 * len(words))


def add(k: Kernel, a: Wide, b: Wide) -> Wide:
    return Wide(k.adds(a.low, b.low), k.adc(a.high, b.high))


def sub(k: Kernel, a: Wide, b: Wide) -> Wide:
    return Wide(k.subs(a.low, b.low), k.sbc(a.high, b.high))


def add_word(k: Kernel, a: Wide, signed: Reg) -> Wide:
    return Wide(k.adds(a.low, signed), k.adc(a.high, signed, asr=31))


def halve(k: Kernel, a: Wide) -> Wide:
    high = k.asrs(a.high, 1)
    return Wide(k.rrx(a.low), high)


def up(k: Kernel, a: Wide, count: int) -> Wide:
    high = k.orr(k.lsl(a.high, count), a.low, lsr=32 - count)
    return Wide(k.lsl(a.low, count), high)


def times_word(k: Kernel, a: Wide, factor: Reg) -> Wide:
    """The low 64 bits of the product."""
    low, carried = k.umull(a.low, factor)
    return Wide(low, k.mla(a.high, factor, carried))


def high(k: Kernel, a: Wide, b: Wide) -> Wide:
    return Wide(*full_product(k, a, b)[2:])


def high_by_word(k: Kernel, a: Wide, factor: Reg) -> Wide:
    """The high 64 bits of the product."""
    return Wide(*k.umlal(k.umull(a.low, factor)[1], k.mov(0), a.high, factor))


def digits(k: Kernel, a: Wide) -> Digits:
    return Digits(a.low, k.add(a.high, a.low, lsr=31))


def cross_terms(k: Kernel, a: Digits, b: Digits) -> Reg:
    """The two cross products of a b, over 2^32. One is at most 2^30, one below: the sum fits."""
    return k.smmlar(a.high, b.low, k.smmulr(a.low, b.high))


def product(k: Kernel, a: Digits, b: Digits) -> Wide:
    cross = cross_terms(k, a, b)
    return Wide(*k.smlal(cross, k.asr(cross, 31), a.high, b.high))


def turn(
    k: Kernel, v: FftValue, root: Reg, *, conjugate: bool = False, small: bool = False
) -> FftValue:
    """v times the next root, over 2.

    If v is `small`, below 2/5 of the range, all four cross terms of a part fit one word.
    """
    a, b = digits(k, v.re), digits(k, v.im)
    c_high, d_high, c_low, d_low = k.ldm(root, 4, writeback=True)
    for_re, for_im = (k.smmlar, k.smmlsr) if conjugate else (k.smmlsr, k.smmlar)
    re = for_re(b.low, d_high, k.smmulr(a.low, c_high))
    im = for_im(a.low, d_high, k.smmulr(b.low, c_high))
    more: list[Reg] = []
    if small:
        re = for_re(b.high, d_low, k.smmlar(a.high, c_low, re))
        im = for_im(a.high, d_low, k.smmlar(b.high, c_low, im))
    else:
        more.append(for_re(b.high, d_low, k.smmulr(a.high, c_low)))
        more.append(for_im(a.high, d_low, k.smmulr(b.high, c_low)))

    def finish(cross: Reg, with_cosine: Reg, with_sine: Reg, sine: Reg, part: int) -> Wide:
        total = Wide(*k.smlal(cross, k.asr(cross, 31), with_cosine, c_high))
        total = Wide(*k.smlal(*total, with_sine, sine))
        return add_word(k, total, more[part]) if more else total

    if conjugate:
        real = finish(re, a.high, b.high, d_high, 0)
        return FftValue(real, finish(im, b.high, a.high, k.rsb(d_high, 0), 1))
    imaginary = finish(im, b.high, a.high, d_high, 1)
    return FftValue(finish(re, a.high, b.high, k.rsb(d_high, 0), 0), imaginary)


def normal_reciprocal(k: Kernel, normal: Wide) -> Wide:
    """2^125/normal, for a number whose top bit is set."""
    k.comment("Newton's method for r = 2^63/top; the complement keeps r below 2^32.")
    r = k.sub(k.constant(RECIPROCAL_SEED), normal.high)
    for _ in range(NEWTON_STEPS):
        r = k.lsl(k.umull(r, k.mvn(k.umull(normal.high, r)[1]))[1], 1)
    k.comment("One more step, on all 64 bits.")
    near_one = high_by_word(k, normal, r)
    error = k.eor(k.mvn(near_one.low, lsr=5), near_one.high, lsl=27)
    low, top = k.smull(k.lsr(r, 1), error)
    low = k.adds(k.orr(k.lsr(low, 27), top, lsl=5), r, lsl=30)
    return Wide(low, k.adc(k.asr(top, 27), r, lsr=2))
