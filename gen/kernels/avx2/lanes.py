"""Complex binary64 arithmetic on the lanes of falconet_lanes.h, rounded where the scheme rounds."""

from dataclasses import dataclass

from falconet.kernels.avx2.builder import Function, call, mm128, mm256
from falconet.tables.binary64 import to_bits

ROOTS = "falconet_avx2_roots"


def root_address(index: int | str) -> str:
    """The table holds every root of falconet_roots.h as a complex number."""
    return f"{ROOTS} + {2 * index}" if isinstance(index, int) else f"{ROOTS} + 2 * ({index})"


@dataclass(frozen=True)
class Factor:
    """Complex numbers to multiply by. Each part fills both lanes of its number."""

    re: str
    im: str


@dataclass(frozen=True)
class Lanes:
    """Writes to `f`, with `count` lanes in a value. Only methods that take a name emit code."""

    f: Function
    count: int = 4

    def __call__(self, operation: str, *arguments: object) -> str:
        return call(f"f64x{self.count}_{operation}", *arguments)

    def let(self, name: str, value: str) -> str:
        return self.f.let("__m256d" if self.count == 4 else "__m128d", name, value)

    def store(self, address: str, value: str) -> None:
        self.f.do(self("store", address, value))

    def constant(self, value: float) -> str:
        """From its bits: a compiler flag can round a floating literal to single precision."""
        number = call(
            "falconet_f64_from_bits", f"UINT64_C(0x{to_bits(value):016X}) /* {value!r} */"
        )
        return (mm256 if self.count == 4 else mm128).set1_pd(number)

    def half(self, x: str) -> str:
        return self("mul", x, self.constant(0.5))

    def factor(self, name: str, value: str, *, conjugate: bool = False) -> Factor:
        z = self.let(name, value)
        im = self("neg", self("im", z)) if conjugate else self("im", z)
        return Factor(self.let(f"{name}_re", self("re", z)), self.let(f"{name}_im", im))

    def product(self, z: str, factor: Factor) -> str:
        return self("product", z, factor.re, factor.im)

    def butterfly(self, x: str, y: str, root: Factor) -> tuple[str, str]:
        turned = self.let("turned", self.product(y, root))
        return self.let("x", self("add", x, turned)), self.let("y", self("sub", x, turned))

    def inverse_butterfly(self, x: str, y: str, conjugate: Factor) -> tuple[str, str]:
        total = self.let("x", self("add", x, y))
        return total, self.let("y", self.product(self("sub", x, y), conjugate))

    def merge(self, even: str, odd: str, index: int | str) -> tuple[str, str]:
        return self.butterfly(even, odd, self.factor("root", self("load", root_address(index))))

    def even(self, x: str, y: str) -> str:
        return self.half(self("add", x, y))

    def odd(self, x: str, y: str, index: int | str) -> str:
        """Halving is exact, so halving the root gives the same bits, and sooner."""
        root = self.factor("root", self.half(self("load", root_address(index))), conjugate=True)
        return self.product(self("sub", x, y), root)

    def corrected(self, t0: str, t1: str, z1: str, m: str) -> str:
        """t0 + (t1 - z1) L10, where `m` is the address of L10*."""
        factor = self.factor("factor", self("load", m), conjugate=True)
        return self("add", t0, self.product(self("sub", t1, z1), factor))
