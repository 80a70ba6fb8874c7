"""Twiddle factors and reduction constants for arithmetic modulo a prime."""

from dataclasses import dataclass
from functools import cache
from itertools import count

from falconet.spec.scheme import MAX_LOGN

MAX_DEGREE = 1 << MAX_LOGN


def bit_reverse(value: int, bits: int) -> int:
    """The low `bits` bits of `value`, in the opposite order."""
    return sum((value >> i & 1) << (bits - 1 - i) for i in range(bits))


@cache
def smallest_root(q: int) -> int:
    """The least root of x^1024 + 1 modulo a prime; 7 for q = 12289. Its order is 2048."""
    root = some_root(q)
    return min(pow(root, odd, q) for odd in range(1, 2 * MAX_DEGREE, 2))


def some_root(q: int) -> int:
    """The first of 2^e, 3^e, ... that has order 2048 modulo the prime q, for e = (q - 1)/2048."""
    exponent, remainder = divmod(q - 1, 2 * MAX_DEGREE)
    if remainder:
        raise ValueError(f"no NTT modulo {q}: {2 * MAX_DEGREE} does not divide {q - 1}")
    for base in count(2):
        root = pow(base, exponent, q)
        square_root_of_1 = pow(root, MAX_DEGREE, q)
        if square_root_of_1 != 1:
            break
    if square_root_of_1 != q - 1:
        raise ValueError(f"no NTT modulo {q}: it is not a prime")
    return root


@cache
def twiddles(q: int, logn: int) -> tuple[int, ...]:
    """omega[k] = psi^rev(k) for k < n, as plain residues; psi = smallest_root(q)^(1024/n).

    A smaller degree's table is the start of a larger one's.
    """
    if not 0 <= logn <= MAX_LOGN:
        raise ValueError(f"logn must be from 0 to {MAX_LOGN}, not {logn}")
    psi = pow(smallest_root(q), MAX_DEGREE >> logn, q)
    return tuple(pow(psi, bit_reverse(k, logn), q) for k in range(1 << logn))


def twiddle_ratios(q: int, logn: int, *, downwards: bool = False) -> tuple[int, ...]:
    """Entry t is omega[k]/omega[k - 1] for every k that ends in t zero bits.

    Downwards it is the inverse of that, and one more entry, for k = n, is omega[n - 1].
    """
    omega = twiddles(q, logn)
    ratios = tuple(omega[1 << t] * pow(omega[(1 << t) - 1], -1, q) % q for t in range(logn))
    return (*(pow(ratio, -1, q) for ratio in ratios), omega[-1]) if downwards else ratios


def inverse_twiddles(q: int, logn: int) -> tuple[int, ...]:
    """1/omega[k] for k < n, as plain residues. The factor 1/n is not included."""
    return tuple(pow(omega, -1, q) for omega in twiddles(q, logn))


@dataclass(frozen=True)
class Montgomery:
    """With R = 2^bits: (x + q (x negated_inverse mod R)) / R is x/R modulo q."""

    bits: int
    inverse: int  # 1/q mod R
    negated_inverse: int  # -1/q mod R
    r: int  # R mod q
    r_squared: int  # R^2 mod q


@dataclass(frozen=True)
class Barrett:
    """x multiplier >> shift is floor(x/q) for every x in [0, exact_below)."""

    shift: int
    multiplier: int  # 2^shift/q, rounded up
    exact_below: int


@dataclass(frozen=True)
class Plantard:
    """((x inverse mod 2^32 >> 16) + 1) q >> 16 is x/factor mod q, in [0, q), for x < exact_below.

    The method is Thomas Plantard's ("Efficient word size modular arithmetic", 2021).
    """

    inverse: int  # 1/q mod 2^32
    factor: int  # -2^32 mod q
    exact_below: int


@dataclass(frozen=True)
class Reduction:
    q: int
    montgomery16: Montgomery
    montgomery32: Montgomery
    barrett: Barrett
    plantard: Plantard


def reduction(q: int) -> Reduction:
    """Constants for an odd modulus below 2^15."""
    if not (2 < q < 1 << 15 and q % 2):
        raise ValueError(f"the modulus must be odd and from 3 to 32767, not {q}")
    return Reduction(
        q=q,
        montgomery16=montgomery(q, 16),
        montgomery32=montgomery(q, 32),
        barrett=barrett(q, 32),
        plantard=Plantard(
            inverse=pow(q, -1, 1 << 32), factor=-(1 << 32) % q, exact_below=(1 << 32) - (q << 16)
        ),
    )


def montgomery(q: int, bits: int) -> Montgomery:
    radix = 1 << bits
    inverse = pow(q, -1, radix)
    return Montgomery(bits, inverse, radix - inverse, radix % q, radix**2 % q)


def barrett(q: int, shift: int) -> Barrett:
    multiplier = (1 << shift) // q + 1
    # The estimate exceeds x/q by x excess / (q 2^shift), which is harmless while below 1/q.
    excess = multiplier * q - (1 << shift)
    return Barrett(shift, multiplier, exact_below=-(-(1 << shift) // excess))
