"""Residues under the DSP extension, whose multiplies round, accumulate and work on halves."""

from falconet.isa.thumb.builder import Kernel, Reg
from falconet.kernels.ntt.arithmetic import Arithmetic, Fractional, Integer, Value
from falconet.kernels.ntt.ranges import FACTOR_ERROR, HALFWORD, Modulus, Range, exactly, require


class Single(Arithmetic[Kernel]):
    def butterfly(self, x: Value, y: Integer, factor: Reg) -> tuple[Value, Value]:
        k = self.k
        if isinstance(x, Fractional):
            error = y.range * FACTOR_ERROR
            plus, minus = k.mla(y.reg, factor, x.reg), k.mls(y.reg, factor, x.reg)
            return Fractional(plus, x.error + error), Fractional(minus, x.error - error)
        product = self.times(y, factor)
        require(product.error, self.modulus.round_tolerance, "the error of a product")
        plus, minus = k.smmlar(product.reg, self.q, x.reg), k.smmlsr(product.reg, self.q, x.reg)
        grown = x.range + self.modulus.centred
        return Integer(plus, grown), Integer(minus, grown)

    def integer(self, value: Value) -> Integer:
        if isinstance(value, Integer):
            return value
        if value.error <= self.modulus.round_tolerance:
            return Integer(self.k.smmulr(value.reg, self.q), self.modulus.centred)
        return Integer(self.k.smmul(self.biased(value).reg, self.q), self.modulus.centred)

    def residue(self, value: Fractional) -> Integer:
        return Integer(self.k.umull(self.biased(value).reg, self.q)[1], self.modulus.residues)

    def biased(self, value: Fractional, *, always: bool = False) -> Fractional:
        tolerance = self.modulus.floor_tolerance
        if always or not value.error <= tolerance:
            bias = int(tolerance.high - value.error.low - value.error.high) >> 12 << 11
            moved = self.k.add(value.reg, bias, comment="keeps the error positive")
            value = Fractional(moved, value.error + exactly(bias))
        require(value.error, tolerance, "the error of a fraction")
        return value


class Paired:
    """Two residues in the signed halves of a register; an Integer's range holds for both."""

    # Added to the top 16 bits of a fraction, so that cutting off the rest leaves a positive error.
    BIAS = 3

    def __init__(self, k: Kernel, modulus: Modulus) -> None:
        self.k = k
        self.modulus = modulus
        self.q_and_bias = k.constant(modulus.q << 16 | self.BIAS, comment="q, and a bias below it")

    def times(self, y: Integer, factor: Reg) -> Integer:
        k, constants = self.k, self.q_and_bias
        error = y.range * FACTOR_ERROR + exactly(self.BIAS << 16) - Range(0, 0xFFFF)
        require(error, self.modulus.floor_tolerance, "the error of a paired product")
        low, high = k.smlawb(factor, y.reg, constants), k.smlawt(factor, y.reg, constants)
        low, high = k.smulbt(low, constants), k.smulbt(high, constants)
        return Integer(k.pkhtb(high, low, asr=16), self.modulus.centred)

    @staticmethod
    def can_combine(x: Range, y: Range) -> bool:
        return (x + y) | (x - y) <= HALFWORD

    def plus_and_minus(self, x: Integer, y: Integer) -> tuple[Integer, Integer]:
        plus, minus = x.range + y.range, x.range - y.range
        require(plus | minus, HALFWORD, "a pair of sums")
        k = self.k
        return Integer(k.uadd16(x.reg, y.reg), plus), Integer(k.usub16(x.reg, y.reg), minus)
