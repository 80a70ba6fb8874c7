"""Instructions on residues, as each instruction set provides them for the butterflies.

Each operation carries ranges forward, and refuses what it cannot prove.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Generic, TypeVar

from falconet.asm import Kernel, Reg
from falconet.kernels.ntt.ranges import FACTOR_ERROR, Modulus, Range

K = TypeVar("K", bound=Kernel)


@dataclass(frozen=True)
class Integer:
    reg: Reg
    range: Range


@dataclass(frozen=True)
class Fractional:
    """A residue as a fraction of q; see ranges.py."""

    reg: Reg
    error: Range


Value = Integer | Fractional


class Arithmetic(ABC, Generic[K]):
    """One residue in a register."""

    def __init__(self, k: K, modulus: Modulus) -> None:
        self.k = k
        self.modulus = modulus
        self.q = k.constant(modulus.q, comment="q")

    def sum_and_difference(self, x: Value, y: Value) -> tuple[Value, Value]:
        """x + y and y - x, for two values of one kind."""
        total, difference = self.k.add(x.reg, y.reg), self.k.sub(y.reg, x.reg)
        if isinstance(x, Integer) and isinstance(y, Integer):
            return Integer(total, x.range + y.range), Integer(difference, y.range - x.range)
        assert isinstance(x, Fractional) and isinstance(y, Fractional)
        return Fractional(total, x.error + y.error), Fractional(difference, y.error - x.error)

    def times(self, y: Integer, factor: Reg, bias: Integer | None = None) -> Fractional:
        error = y.range * FACTOR_ERROR
        if bias:
            return Fractional(self.k.mla(y.reg, factor, bias.reg), error + bias.range)
        return Fractional(self.k.mul(y.reg, factor), error)

    @abstractmethod
    def butterfly(self, x: Value, y: Integer, factor: Reg) -> tuple[Value, Value]:
        """x + y factor and x - y factor, of the same kind as x."""

    @abstractmethod
    def integer(self, value: Value) -> Integer:
        """Whichever small representative is quickest to get."""

    @abstractmethod
    def residue(self, value: Fractional) -> Integer:
        """The representative in [0, q)."""

    @abstractmethod
    def biased(self, value: Fractional, *, always: bool = False) -> Fractional:
        """Centre the error in what rounding down tolerates, if it is not inside already."""
