"""The few steps of the plain descriptions for which an instruction set may have a shorter way."""

from typing import ClassVar, Generic

from falconet.asm import Reg
from falconet.kernels.ntt.arithmetic import K


class Idioms(Generic[K]):
    """A positive `shift` is to the left, and a negative one to the right, with zeros."""

    # Whether high_word() exists, is quick, and may see this build's data.
    HAS_HIGH_WORD: ClassVar[bool] = False
    # How many independent values to compute ahead of a branch, which no scheduler looks past.
    AHEAD: ClassVar[int] = 1

    def __init__(self, k: K) -> None:
        self.k = k

    def shifted(self, value: Reg, shift: int) -> Reg:
        return self.k.lsl(value, shift) if shift >= 0 else self.k.lsr(value, -shift)

    def or_shifted(self, a: Reg, b: Reg, shift: int) -> Reg:
        return self.k.orr(self.shifted(b, shift), a)

    def and_shifted(self, a: Reg, b: Reg, shift: int) -> Reg:
        return self.k.and_(self.shifted(b, shift), a)

    def big_endian_halfword(self, base: Reg, offset: int) -> Reg:
        """Requires an even address."""
        high, low = self.k.ldrb(base, offset), self.k.ldrb(base, offset + 1)
        return self.or_shifted(low, high, 8)

    def high_word(self, a: Reg, b: Reg, *, signed: bool) -> Reg:
        raise TypeError("this core has no long multiply")
