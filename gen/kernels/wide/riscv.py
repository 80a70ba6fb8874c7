"""The steps on RV32IM, where a comparison gives each carry."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from falconet.asm import Reg
from falconet.isa.riscv.builder import Kernel
from falconet.kernels.wide.steps import Factor, Operand, Operands, Shifted, Steps, Wide


class Riscv(Steps):
    k: Kernel

    def is_zero(self, a: Reg) -> Reg:
        return self.k.sltu(a, 1)

    def saturate(self, low: Reg, high: Reg) -> Reg:
        return self.k.orr(low, self.k.sub(self.is_zero(high), 1))

    def take_borrow(self, total: Reg, a: Sequence[Reg], b: Iterable[Reg | int]) -> None:
        k, borrow = self.k, None
        for ours, theirs in zip(a, b, strict=True):
            borrow = k.sltu(ours, k.add(borrow, theirs) if borrow else theirs)
        assert borrow is not None
        k.sub(total, borrow, into=total)

    @contextmanager
    def counting_down(self, count: Reg) -> Iterator[None]:
        with self.k.repeat_while("ne", count):
            yield
            self.k.sub(count, 1, into=count)

    def _with_carry(self, a: Reg, b: Reg) -> tuple[Reg, Reg]:
        total = self.k.add(a, b)
        return total, self.k.sltu(total, b)

    def add(self, a: Wide, b: Operands) -> Wide:
        low, carry = self._with_carry(a.low, self.word(b[0]))
        return Wide(low, self.k.add(self.combine("add", a.high, b[1]), carry))

    def sub(self, a: Wide, b: Operands) -> Wide:
        k, low = self.k, self.word(b[0])
        high = k.sub(self.combine("sub", a.high, b[1]), k.sltu(a.low, low))
        return Wide(k.sub(a.low, low), high)

    def wide_sum(self, a: Reg, b: Reg) -> Wide:
        k = self.k
        return Wide(k.add(a, b), k.rsb(k.slt(b, k.rsb(a, 0)), 0))

    def rounded(self, a: Factor, b: Factor, onto: Reg | None = None, *, minus: bool = False) -> Reg:
        k = self.k
        low, high = self.signed_product(a[0], k.rsb(b[0], 0) if minus else b[0])
        result = k.add(high, k.lsr(low, 31))
        return k.add(onto, result) if onto else result

    def accumulate(self, a: Factor, b: Factor, total: Wide, *, minus: bool = False) -> Wide:
        return (self.sub if minus else self.add)(total, self.signed_product(a[0], b[0]))

    def signed_product(self, a: Reg, b: Reg) -> Wide:
        high = self.k.mulh(a, b)
        return Wide(self.k.mul(a, b), high)

    def signed_high_word(self, a: Reg, b: Reg) -> Reg:
        return self.k.mulh(a, b)

    def wide_product(self, a: Reg, b: Reg) -> Wide:
        high = self.k.mulhu(a, b)
        return Wide(self.k.mul(a, b), high)

    def high_word(self, a: Reg, b: Reg) -> Reg:
        return self.k.mulhu(a, b)

    def high_by_word(self, a: Wide, b: Reg) -> Wide:
        return self.add(self.wide_product(a.high, b), (self.high_word(a.low, b), 0))

    def high_and_more(self, a: Wide, b: Wide) -> tuple[Operand, Wide]:
        first = self.high_by_word(a, b.low)
        second = self.add(self.wide_product(a.low, b.high), (first.low, 0))
        total = self.add(self.wide_product(a.high, b.high), (first.high, 0))
        return Shifted(second.low, "lsr", 16), self.add(total, (second.high, 0))
