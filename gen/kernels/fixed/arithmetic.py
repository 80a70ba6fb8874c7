"""Steps on fixed-point numbers. Each gives the same bits as its counterpart in falconet_fixed.h."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple, TypeVar

from falconet.asm import Reg
from falconet.kernels.wide.steps import Factor, Shifted, Steps, Wide
from falconet.tables.fixed import RECIPROCAL_SEED

NEWTON_STEPS = 3
# The functions that stand in for products that are not inline.
PRODUCT, HIGH = "falconet_fixed_digit_product", "falconet_fixed_high_product"
# A root's words.
COSINE_HIGH, SINE_HIGH, COSINE_LOW, SINE_LOW = range(4)

Sum = TypeVar("Sum")


class Digits(NamedTuple):
    """2^32 high + low, with both signed."""

    low: Reg
    high: Reg


class FftValue(NamedTuple):
    re: Wide
    im: Wide


def load_value(on: Steps, pointer: Reg) -> FftValue:
    return FftValue(on.load(pointer), on.load(pointer, 8))


def digits(on: Steps, a: Wide) -> Digits:
    return Digits(a.low, on.combine("add", a.high, Shifted(a.low, "lsr", 31)))


def high(on: Steps, a: Wide, b: Wide) -> Wide:
    return on.high(a, b) if on.inline else Wide(*on.k.call(HIGH, *a, *b, results=2))


def high_product(on: Steps) -> None:
    """ab/2^64 for unsigned numbers, rounded down."""
    words = on.k.arguments("a_low", "a_high", "b_low", "b_high")
    on.k.exported = False
    on.k.returns(*on.high(Wide(*words[:2]), Wide(*words[2:])))


def times_digits(on: Steps, b: Digits) -> Callable[[Digits, Callable[[], Wide] | None], Wide]:
    """The result gives ab/2^64 for any a, plus a number that it fetches, if one is offered."""

    def by_call(a: Digits, addend: Callable[[], Wide] | None) -> Wide:
        result = Wide(*on.k.call(PRODUCT, *a, *b, results=2))
        return on.add(addend(), result) if addend else result

    if not on.inline:
        return by_call
    b_low, b_high = (on.factor(word, held=True) for word in b)

    def times(a: Digits, addend: Callable[[], Wide] | None) -> Wide:
        # One cross product is at most 2^30 in size and the other is less, so their sum fits.
        cross = on.rounded(b_high, on.factor(a.low))
        a_high = on.factor(a.high)
        cross = on.rounded(b_low, a_high, cross)
        if addend:
            return on.add_word(on.accumulate(b_high, a_high, addend()), cross)
        return on.accumulate(b_high, a_high, on.widen(cross))

    return times


def product(on: Steps, a: Digits, b: Digits) -> Wide:
    return times_digits(on, b)(a, None)


def digit_product(on: Steps) -> None:
    """ab/2^64 for numbers in signed digits, without the product of the low digits."""
    words = on.k.arguments("a_low", "a_high", "b_low", "b_high")
    on.k.exported = False
    on.k.returns(*product(on, Digits(*words[:2]), Digits(*words[2:])))


def turn(
    on: Steps, v: FftValue, root: Reg, *, conjugate: bool = False, small: bool = False
) -> FftValue:
    """v times the next root, over 2. Requires: no word of a root is -2^31.

    If v is `small`, below 2/5 of the range, all four cross terms of a part fit one word.
    """
    a, b = digits(on, v.re), digits(on, v.im)
    # The part that subtracts its product by the sine.
    negative = int(conjugate)
    with on.next_words(root, 4) as word:
        if not on.inline:
            return _turn_by_calls(on, a, b, word, conjugate=conjugate)

        def add_products(
            step: Callable[..., Sum], parts: list[Factor], at: int, sums: Sequence[Sum | None]
        ) -> list[Sum]:
            """Add the complex product of one digit of v and one of the root."""
            factor = cache(lambda is_sine: on.factor(word(at + is_sine)))
            found: dict[int, Sum] = {}
            for part, is_sine in _terms(on, negative):
                minus = is_sine and part == negative
                so_far = found.get(part, sums[part])
                found[part] = step(parts[part ^ is_sine], factor(is_sine), so_far, minus=minus)
            return [found[0], found[1]]

        lows = [on.factor(part.low, held=True) for part in (a, b)]
        cross = add_products(on.rounded, lows, COSINE_HIGH, (None, None))
        highs = [on.factor(part.high, held=True) for part in (a, b)]
        more = add_products(on.rounded, highs, COSINE_LOW, cross if small else (None, None))
        if small:
            totals = [on.widen(part) for part in more]
        else:
            totals = [on.wide_sum(x, y) for x, y in zip(cross, more, strict=True)]
        return FftValue(*add_products(on.accumulate, highs, COSINE_HIGH, totals))


def _terms(on: Steps, negative: int) -> list[tuple[int, bool]]:
    """For each of four products, its part and whether it has the sine, in the fewest registers."""
    terms = [(part, is_sine) for part in (1 - negative, negative) for is_sine in (False, True)]
    return sorted(terms, key=lambda term: term[1]) if on.SPLITS_FACTORS else terms


def _turn_by_calls(
    on: Steps, a: Digits, b: Digits, word: Callable[[int], Reg], *, conjugate: bool
) -> FftValue:
    def part(with_cosine: Digits, with_sine: Digits, *, minus: bool) -> Wide:
        first = product(on, with_cosine, Digits(word(COSINE_LOW), word(COSINE_HIGH)))
        sine = (on.k.rsb(word(at), 0) if minus else word(at) for at in (SINE_LOW, SINE_HIGH))
        return on.add(first, product(on, with_sine, Digits(*sine)))

    return FftValue(part(a, b, minus=not conjugate), part(b, a, minus=conjugate))


def newton_steps(on: Steps) -> Iterator[int]:
    return on.k.loop(NEWTON_STEPS, unroll=NEWTON_STEPS if on.inline else 1)


def normal_reciprocal(on: Steps, normal: Wide) -> Wide:
    """2^125/normal, for a number whose top bit is set."""
    k = on.k
    k.comment("Newton's method for r = 2^63/top; the complement keeps r below 2^32.")
    r = k.sub(k.constant(RECIPROCAL_SEED), normal.high)
    for _ in newton_steps(on):
        r = k.lsl(on.high_word(r, k.mvn(on.high_word(normal.high, r))), 1, into=carried(on, r))
    k.comment("One more step, on all 64 bits.")
    near_one = on.high_by_word(normal, r)
    error = on.complement(Shifted(near_one.low, "lsr", 5))
    error = on.combine("eor", error, Shifted(near_one.high, "lsl", 27))
    change = on.signed_product(k.lsr(r, 1), error)
    change = Wide(on.word_at(change, 27), k.asr(change.high, 27))
    return on.add(change, (Shifted(r, "lsl", 30), Shifted(r, "lsr", 2)))


def carried(on: Steps, variable: Reg) -> Reg | None:
    """Where a Newton step leaves its result: in place only if the steps are a loop."""
    return None if on.inline else variable
