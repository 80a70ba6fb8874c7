"""Sums through the carry flag, and products from 16-bit halves: what Thumb cores share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from falconet.asm import Reg
from falconet.isa.thumb.builder import Kernel, armv6m
from falconet.kernels.wide.steps import (
    Factor,
    Multiplier,
    Operand,
    Operands,
    Shifted,
    Steps,
    Wide,
)


class Thumb(Steps):
    k: Kernel | armv6m.Kernel

    def add(self, a: Wide, b: Operands) -> Wide:
        low, high = map(self.ready, b)
        return Wide(self.combine("adds", a.low, low), self.combine("adc", a.high, high))

    def sub(self, a: Wide, b: Operands) -> Wide:
        low, high = map(self.ready, b)
        return Wide(self.combine("subs", a.low, low), self.combine("sbc", a.high, high))

    def saturate(self, low: Reg, high: Reg) -> Reg:
        negated = self.k.rsbs(high, 0)
        return self.k.orr(low, self.k.sbc(negated, negated))

    def take_borrow(self, total: Reg, a: Sequence[Reg], b: Iterable[Reg | int]) -> None:
        for i, word in enumerate(b):
            if i == 0:
                self.k.cmp(a[0], self.ready_word(word))
            else:
                self.k.sbcs(a[i], self.ready_word(word))
        self.k.sbc(total, 0, into=total)

    def ready_word(self, word: Reg | int) -> Reg | int:
        return word

    @contextmanager
    def counting_down(self, count: Reg) -> Iterator[None]:
        with self.k.repeat_while("ne"):
            yield
            self.k.subs(count, 1, into=count)


class ByHalves(Thumb):
    """For a core whose only safe product is the low word.

    A factor is 2^16 a1 + a0 with both halves signed, so each is at most 2^15 in size. Then the
    middle column a1 b0 + a0 b1 + a0 b0/2^16 fits a signed word, and so does its negative. Its two
    large terms are both 2^30 in size only if both words have the halves 2^15 and -2^15: they are
    then negative, and the third term is positive.
    """

    SPLITS_FACTORS = True

    def held(self, half: Reg) -> Reg:
        """A half that is read often, and never changed."""
        return half

    def multiply_add(self, a: Reg, b: Reg, addend: Reg, *, minus: bool = False) -> Reg:
        return self.k.sub(addend, self.k.mul(a, b)) if minus else self.k.mla(a, b, addend)

    @contextmanager
    def next_words(self, pointer: Reg, count: int) -> Iterator[Callable[[int], Reg]]:
        """There is no register to keep a word in, so it is loaded each time."""
        yield lambda index: self.k.ldr(pointer, 4 * index)
        self.k.add(pointer, 4 * count, into=pointer)

    def factor(self, signed: Reg, *, held: bool = False) -> Factor:
        low = self.k.sxth(signed)
        low = self.held(low) if held else low
        high = self.k.adc(self.k.asrs(signed, 16), 0)
        return low, self.held(high) if held else high

    def rounded(self, a: Factor, b: Factor, onto: Reg | None = None, *, minus: bool = False) -> Reg:
        k = self.k
        low = k.mul(a[0], b[0])
        below = Shifted(k.rsb(low, 0) if minus else low, "asr", 16)
        middle = self.combine("rsb" if minus else "add", k.mul(a[1], b[0]), below)
        middle = self.multiply_add(a[0], b[1], middle, minus=minus)
        top = self.multiply_add(a[1], b[1], onto, minus=minus) if onto else k.mul(a[1], b[1])
        return k.adc(top, k.asrs(middle, 16))

    def accumulate(self, a: Factor, b: Factor, total: Wide, *, minus: bool = False) -> Wide:
        k, step = self.k, self.sub if minus else self.add
        low = k.mul(a[0], b[0])
        total = step(total, (low, Shifted(low, "asr", 31)))
        total = step(total, _across(k.mla(a[0], b[1], k.mul(a[1], b[0])), signed=True))
        return Wide(total.low, self.multiply_add(a[1], b[1], total.high, minus=minus))

    def signed_product(self, a: Reg, b: Reg) -> Wide:
        k = self.k
        (a0, a1), (b0, b1) = ((k.uxth(word), k.asr(word, 16)) for word in (a, b))
        total = Wide(k.mul(a0, b0), k.mul(a1, b1))
        total = self.add(total, _across(k.mul(a1, b0), signed=True))
        return self.add(total, _across(k.mul(a0, b1), signed=True))

    def _halves(self, *words: Reg) -> Iterator[Reg]:
        for word in words:
            yield self.k.uxth(word)
            yield self.k.lsr(word, 16)

    def wide_product(self, a: Reg, b: Reg) -> Wide:
        return _Columns(self, self._halves(a), self._halves(b)).wide_at(0)

    def high_word(self, a: Reg, b: Reg) -> Reg:
        columns = _Columns(self, self._halves(a), self._halves(b))
        columns.drop(2)
        return columns.head(2)

    def high_by_word(self, a: Wide, b: Reg) -> Wide:
        columns = _Columns(self, map(self.held, self._halves(*a)), self._halves(b))
        columns.drop(2)
        return columns.wide_at(2)

    def high_and_more(self, a: Wide, b: Wide) -> tuple[Operand, Wide]:
        columns = _Columns(self, map(self.held, self._halves(*a)), self._halves(*b))
        columns.drop(4)
        more = self.k.uxth(columns.head(3))
        return more, columns.wide_at(4)

    def high(self, a: Wide, b: Wide) -> Wide:
        return self.multiplier(a)(b, 64)

    def multiplier(self, a: Wide) -> Multiplier:
        halves = [self.held(half) for half in self._halves(*a)]

        def times(b: Wide, bits: int) -> Wide:
            others = [*self._halves(b.low), b.high] if bits <= 48 else self._halves(*b)
            columns = _Columns(self, halves, others)
            columns.drop(4)
            return columns.wide_at(4)

        return times


def _across(word: Reg, *, signed: bool = False) -> Operands:
    """2^16 times the word."""
    return Shifted(word, "lsl", 16), Shifted(word, "asr" if signed else "lsr", 16)


class _Columns:
    """An unsigned product. Column c sums the products of halves that have the weight 2^(16 c).

    Its first product is its head. A product is at most 2^32 - 2^17 + 1, so a head has room for
    the upper half of the column before it, and for the carries out of the one before that.
    """

    def __init__(self, on: ByHalves, a: Iterable[Reg], b: Iterable[Reg]) -> None:
        self.on, self.a, self.b = on, list(a), list(b)
        self.heads: dict[int, Reg] = {}

    def _pairs(self, column: int) -> list[tuple[Reg, Reg]]:
        indices = (i for i in range(len(self.b)) if 0 <= column - i < len(self.a))
        return [(self.a[column - i], self.b[i]) for i in indices]

    def head(self, column: int) -> Reg:
        if column not in self.heads:
            self.heads[column] = self.on.k.mul(*self._pairs(column)[0])
        return self.heads[column]

    def drop(self, count: int) -> None:
        """Sum the lowest columns, and carry into the next two."""
        on, heads = self.on, self.heads
        for column in range(count):
            for pair in self._pairs(column)[1:]:
                if self._pairs(column + 2):
                    both = Wide(self.head(column), self.head(column + 2))
                    heads[column], heads[column + 2] = on.add(both, (on.k.mul(*pair), 0))
                else:
                    self._add_to_last(column, pair)
            upper = Shifted(self.head(column), "lsr", 16)
            heads[column + 1] = on.combine("add", self.head(column + 1), upper)

    def _add_to_last(self, column: int, pair: tuple[Reg, Reg]) -> None:
        """No head takes this column's carry, so its upper half moves on first."""
        on, head = self.on, self.head(column)
        self.heads[column + 1] = on.combine("add", self.head(column + 1), Shifted(head, "lsr", 16))
        self.heads[column] = on.k.mla(*pair, on.k.uxth(head))

    def wide_at(self, column: int) -> Wide:
        """The sum of the columns from this one up, of which there are two or three."""
        on = self.on
        low, middle = self.head(column), self.head(column + 1)
        if self._pairs(column + 2):
            total = on.add(Wide(low, self.head(column + 2)), _across(middle))
        else:
            total = on.add(Wide(low, on.k.lsr(middle, 16)), (Shifted(middle, "lsl", 16), 0))
        for pair in self._pairs(column)[1:]:
            total = on.add(total, (on.k.mul(*pair), 0))
        for pair in self._pairs(column + 1)[1:]:
            total = on.add(total, _across(on.k.mul(*pair)))
        return total
