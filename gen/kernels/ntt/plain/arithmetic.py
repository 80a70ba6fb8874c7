"""Residues on a core whose multiplies neither round nor work on halves.

Only the step from a fraction back to an integer differs between such cores. It takes the high word
of a long product or, without one, cuts the fraction short enough for a 32-bit product.
"""

from abc import abstractmethod
from typing import ClassVar

from falconet.asm import Reg
from falconet.kernels.ntt.arithmetic import Arithmetic, Fractional, Integer, K, Value
from falconet.kernels.ntt.ranges import RADIX, Modulus, Range, exactly, require
from falconet.tables.ntt import barrett


class Plain(Arithmetic[K]):
    # Registers for a pass's own use, with q's but without those of other constants.
    REGISTERS: ClassVar[int]
    # Whether signed halfwords load as quickly as others. If not, no stored value is negative.
    SIGNED: ClassVar[bool] = True
    # The largest offset of a halfword from its base.
    REACH: ClassVar[int] = 2046
    # How many pointwise products to load before storing one. No load may pass such a store.
    SIDE_BY_SIDE: ClassVar[int] = 4
    # Whether a store moves its base for free.
    POST_INDEXED: ClassVar[bool] = False

    @property
    @abstractmethod
    def tolerance(self) -> Range:
        """The errors under which a fraction gives its residue without a further bias."""

    @property
    def bias(self) -> int:
        """The middle of the tolerance, with few enough bits for one instruction."""
        return int(self.tolerance.low + self.tolerance.high) >> 13 << 12

    def _bias_operand(self) -> Reg | int:
        return self.bias

    def butterfly(self, x: Value, y: Integer, factor: Reg) -> tuple[Value, Value]:
        product = self.times(y, factor)
        return self.sum_and_difference(
            self.integer(product) if isinstance(x, Integer) else product, x
        )

    def biased(self, value: Fractional, *, always: bool = False) -> Fractional:
        if always or not value.error <= self.tolerance:
            value = self._towards_middle(value)
        require(value.error, self.tolerance, "the error of a fraction")
        return value

    def _towards_middle(self, value: Fractional) -> Fractional:
        """Errors lie about a multiple of the bias. This brings them to lie about the bias."""
        while missing := 1 - round((value.error.low + value.error.high) / (2 * self.bias)):
            move, step = (self.k.add, self.bias) if missing > 0 else (self.k.sub, -self.bias)
            moved = move(value.reg, self._bias_operand(), comment="keeps the error positive")
            value = Fractional(moved, value.error + exactly(step))
        return value

    @classmethod
    @abstractmethod
    def reciprocal(cls, q: int) -> int:
        """The constant that reduced() needs."""

    @classmethod
    @abstractmethod
    def reduced(cls, k: K, product: Reg, q: Reg, reciprocal: Reg) -> Reg:
        """A product of two residues, in [0, q), by Barrett's method."""


class Long(Plain[K]):
    """For a core whose long multiply is quick, and may see this build's data."""

    QUOTIENT_SHIFT = 12

    @classmethod
    @abstractmethod
    def high_word(cls, k: K, a: Reg, b: Reg, *, signed: bool) -> Reg: ...

    @property
    def tolerance(self) -> Range:
        return self.modulus.floor_tolerance

    def sum_and_difference(self, x: Value, y: Value) -> tuple[Value, Value]:
        """One bias on y serves both results, and all later sums with unbiased products."""
        if isinstance(x, Fractional) and isinstance(y, Fractional) and x.error.high < self.bias:
            y = self._towards_middle(y)
        return super().sum_and_difference(x, y)

    def integer(self, value: Value) -> Integer:
        if isinstance(value, Integer):
            return value
        high = self.high_word(self.k, self.biased(value).reg, self.q, signed=True)
        return Integer(high, self.modulus.centred)

    def residue(self, value: Fractional) -> Integer:
        high = self.high_word(self.k, self.biased(value).reg, self.q, signed=False)
        return Integer(high, self.modulus.residues)

    @classmethod
    def reciprocal(cls, q: int) -> int:
        quotient = barrett(q, 32 + cls.QUOTIENT_SHIFT)
        require(Range(0, (q - 1) ** 2), Range(0, quotient.exact_below - 1), "a product")
        return quotient.multiplier

    @classmethod
    def reduced(cls, k: K, product: Reg, q: Reg, reciprocal: Reg) -> Reg:
        quotient = k.lsr(cls.high_word(k, product, reciprocal, signed=False), cls.QUOTIENT_SHIFT)
        return cls._less_product(k, product, quotient, q)

    @classmethod
    def _less_product(cls, k: K, value: Reg, a: Reg, b: Reg) -> Reg:
        return k.sub(value, k.mul(a, b))


class Narrow(Plain[K]):
    """For a core that has only the low word of a product."""

    # A fraction loses this many low bits, and the rest times q fits a word.
    CUT = 15
    # The bias of integer(), in units of the lowest bit that is kept.
    SHORT_BIAS = 4
    # A product loses this many low bits for the estimate of its quotient.
    PRODUCT_CUT = 12

    def __init__(self, k: K, modulus: Modulus) -> None:
        super().__init__(k, modulus)
        largest = ((RADIX >> self.CUT) + self.SHORT_BIAS) * modulus.q
        require(Range(0, largest), Range(0, RADIX - 1), "a short fraction times q")

    @property
    def tolerance(self) -> Range:
        return Range((1 << self.CUT) - 1, self.modulus.floor_tolerance.high)

    def _down(self, value: Reg, count: int) -> Reg:
        return (self.k.asr if self.SIGNED else self.k.lsr)(value, count)

    def _cut_and_biased(self, fraction: Reg) -> Reg:
        return self.k.add(self._down(fraction, self.CUT), self.SHORT_BIAS)

    def _scaled_integer(self, value: Fractional) -> Reg:
        """The residue in the top bits of a word, from bit 32 - CUT."""
        if value.error <= self.tolerance:
            return self.k.mul(self._down(value.reg, self.CUT), self.q)
        error = value.error + exactly(self.SHORT_BIAS << self.CUT)
        require(error, self.tolerance, "the error of a fraction")
        return self.k.mul(self._cut_and_biased(value.reg), self.q)

    def integer(self, value: Value) -> Integer:
        """The short bias does not wrap round, so an unsigned result can be q itself."""
        if isinstance(value, Integer):
            return value
        result = self._down(self._scaled_integer(value), 32 - self.CUT)
        return Integer(result, self.modulus.centred if self.SIGNED else Range(0, self.modulus.q))

    def residue(self, value: Fractional) -> Integer:
        scaled = self.k.mul(self.k.lsr(self.biased(value).reg, self.CUT), self.q)
        return Integer(self.k.lsr(scaled, 32 - self.CUT), self.modulus.residues)

    @classmethod
    def reciprocal(cls, q: int) -> int:
        scale = 1 << cls.PRODUCT_CUT + 16
        # The estimate of the quotient must fall short by less than 1. Here that is times q scale.
        shortfall = (scale << cls.PRODUCT_CUT) + (q - 1) ** 2 * (scale % q)
        require(Range(0, shortfall), Range(0, q * scale - 1), "the error of a quotient")
        return -(scale // q)

    @classmethod
    def reduced(cls, k: K, product: Reg, q: Reg, reciprocal: Reg) -> Reg:
        """The reciprocal is negative, so the quotient is rounded up: right, or 1 too large."""
        quotient = k.asr(k.mul(k.lsr(product, cls.PRODUCT_CUT), reciprocal), 16)
        rest = k.mla(quotient, q, product)
        return k.add(rest, cls._q_if_negative(k, rest, q))

    @classmethod
    def _q_if_negative(cls, k: K, value: Reg, q: Reg) -> Reg:
        return k.and_(k.asr(value, 31), q)
