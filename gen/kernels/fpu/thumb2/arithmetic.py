"""Complex numbers in the FPU's registers, rounded exactly where the portable C rounds.

Two liberties are taken, and neither changes a bit of a zero or a normal number: the sign of a
factor moves into the multiplication, and a halving moves from a product to its factor.
"""

from collections.abc import Sequence
from typing import NamedTuple

from falconet.isa.thumb.builder import Double, Fpu, Kernel, Reg

ROOTS = "falconet_fft_roots"
# Bytes of a real and of a complex number.
REAL, COMPLEX = 8, 16


class Complex(NamedTuple):
    re: Double
    im: Double


class Signed(NamedTuple):
    value: Double
    negated: bool = False

    def __neg__(self) -> "Signed":
        return Signed(self.value, not self.negated)


class Factor(NamedTuple):
    """A complex number that is only multiplied by, so its signs cost nothing."""

    re: Signed
    im: Signed

    @classmethod
    def of(cls, z: Complex) -> "Factor":
        return cls(Signed(z.re), Signed(z.im))

    @property
    def conj(self) -> "Factor":
        return Factor(self.re, -self.im)

    @property
    def turned(self) -> "Factor":
        """Times i: the root of an odd index, from that of the even one before it."""
        return Factor(-self.im, self.re)


class Arithmetic:
    """With `accumulate`, a product and the sum that takes it share one instruction."""

    def __init__(self, k: Kernel, *, accumulate: bool) -> None:
        self.k = k
        self.fpu = Fpu(k)
        self._accumulate = accumulate

    def load(self, base: Reg, count: int, *, advance: bool = False) -> list[Complex]:
        parts = self.fpu.load_many(base, 2 * count, writeback=advance)
        return list(map(Complex, parts[::2], parts[1::2]))

    def store(self, base: Reg, values: Sequence[Complex], *, advance: bool = False) -> None:
        self.fpu.store_many(base, [part for z in values for part in z], writeback=advance)

    def add(self, a: Complex, b: Complex) -> Complex:
        return Complex(*map(self.fpu.add, a, b))

    def sub(self, a: Complex, b: Complex) -> Complex:
        return Complex(*map(self.fpu.sub, a, b))

    def scale(self, z: Complex, by: Double) -> Complex:
        return Complex(self.fpu.mul(z.re, by), self.fpu.mul(z.im, by))

    def times(self, a: Double, b: Signed) -> Double:
        return self.fpu.mul(a, b.value, negated=b.negated)

    def plus_product(self, total: Double, a: Double, b: Signed) -> Double:
        """total + a b. `total` is used up."""
        if self._accumulate:
            return self.fpu.accumulate(total, a, b.value, negated=b.negated)
        return self.fpu.add(total, self.times(a, b))

    def product(self, z: Complex, w: Factor) -> Complex:
        re, im = self.times(z.re, w.re), self.times(z.re, w.im)
        return Complex(self.plus_product(re, z.im, -w.im), self.plus_product(im, z.im, w.re))

    def butterfly(self, x: Complex, y: Complex, root: Factor) -> tuple[Complex, Complex]:
        """(x + y w, x - y w), which is also one step of a merge."""
        turned = self.product(y, root)
        return self.add(x, turned), self.sub(x, turned)

    def inverse_butterfly(self, x: Complex, y: Complex, root: Factor) -> tuple[Complex, Complex]:
        difference = self.sub(x, y)
        return self.add(x, y), self.product(difference, root.conj)

    def split(
        self, x: Complex, y: Complex, half_root: Factor, half: Double
    ) -> tuple[Complex, Complex]:
        total, odd = self.inverse_butterfly(x, y, half_root)
        return self.scale(total, half), odd

    def splitfft_diagonal(
        self, x: Double, y: Double, root: Factor, half: Double
    ) -> tuple[Double, Complex]:
        total, difference = self.fpu.add(x, y), self.fpu.sub(x, y)
        difference, even = self.fpu.mul(difference, half), self.fpu.mul(total, half)
        return even, Complex(self.times(difference, root.re), self.times(difference, -root.im))

    def ldl(self, b: Complex, a: Double, d: Double, one: Double) -> tuple[Complex, Double]:
        """LDL* on the Gram matrix (a, b; b*, d): L10* = b/a, and D11 = d - L10* b*."""
        l10_adj = self.scale(b, self.fpu.div(one, a))
        projected = self.plus_product(self.fpu.mul(l10_adj.re, b.re), l10_adj.im, Signed(b.im))
        return l10_adj, self.fpu.sub(d, projected)

    def correction(self, miss: Complex, l10_adj: Complex) -> Complex:
        """(t1 - z1) L10, which ffSampling adds to t0. `miss` is t1 - z1."""
        return self.product(miss, Factor.of(l10_adj).conj)
