"""The passes of falconet_passes.h. Each round of a loop serves two roots from one table entry."""

from collections.abc import Iterator
from contextlib import contextmanager

from falconet.isa.thumb.builder import Kernel, Reg
from falconet.kernels.fpu.thumb2.arithmetic import ROOTS, Arithmetic, Complex, Factor


@contextmanager
def _roots(c: Arithmetic, fft_size: Reg) -> Iterator[Complex]:
    """A loop over the even roots from the index fft_size/2 up to `fft_size`."""
    k = c.k
    cursor = k.address(ROOTS)
    k.add(cursor, fft_size, lsl=2, into=cursor)
    end = k.add(cursor, fft_size, lsl=2)
    with k.repeat_while("ne"):
        yield c.load(cursor, 1, advance=True)[0]
        k.cmp(cursor, end)


def _and_next(root: Complex) -> tuple[Factor, Factor]:
    return Factor.of(root), Factor.of(root).turned


def splitfft(k: Kernel, *, accumulate: bool) -> None:
    """splitfft (Falcon specification, Algorithm 1). Requires four FFT values or more."""
    even, v, fft_size = k.arguments("halves", "v", "fft_size")
    c = Arithmetic(k, accumulate=accumulate)
    odd, half = k.add(even, fft_size, lsl=3), c.fpu.constant(0.5)
    with _roots(c, fft_size) as root:
        w, next_w = _and_next(c.scale(root, half))
        x, y, next_x, next_y = c.load(v, 4, advance=True)
        first, second = c.split(x, y, w, half), c.split(next_x, next_y, next_w, half)
        c.store(even, (first[0], second[0]), advance=True)
        c.store(odd, (first[1], second[1]), advance=True)


def mergefft(k: Kernel, *, accumulate: bool) -> None:
    """mergefft (Falcon specification, Algorithm 2). Requires four FFT values or more."""
    v, even, fft_size = k.arguments("v", "halves", "fft_size")
    c = Arithmetic(k, accumulate=accumulate)
    odd = k.add(even, fft_size, lsl=3)
    with _roots(c, fft_size) as root:
        odds = c.load(odd, 2, advance=True)
        evens = c.load(even, 2, advance=True)
        for x, y, w in zip(evens, odds, _and_next(root), strict=True):
            c.store(v, c.butterfly(x, y, w), advance=True)


def correct_two(
    c: Arithmetic, t0: Reg, t1: Reg, l10_adj: Reg, z1: tuple[Complex, ...]
) -> list[Complex]:
    """Two FFT values of t0 + (t1 - z1) L10. Stores z1 in t1, and advances t1 and l10_adj."""
    c.k.comment("On two FFT values: t0 += (t1 - z1) L10, and t1 = z1.")
    misses = list(map(c.sub, c.load(t1, 2), z1))
    c.store(t1, z1, advance=True)
    gains = list(map(c.correction, misses, c.load(l10_adj, 2, advance=True)))
    return list(map(c.add, c.load(t0, 2), gains))


def mergefft_and_correct(k: Kernel, *, accumulate: bool) -> None:
    """z1 = mergefft(halves); t0 += (t1 - z1) L10; t1 = z1. Requires four FFT values or more."""
    t0, t1, even, l10_adj, fft_size = k.arguments("t0", "t1", "halves", "l10_adj", "fft_size")
    c = Arithmetic(k, accumulate=accumulate)
    odd = k.add(even, fft_size, lsl=3)
    with _roots(c, fft_size) as root:
        for w in _and_next(root):
            (y,), (x,) = c.load(odd, 1, advance=True), c.load(even, 1, advance=True)
            c.store(t0, correct_two(c, t0, t1, l10_adj, c.butterfly(x, y, w)), advance=True)


def splitfft_diagonal(k: Kernel, *, accumulate: bool) -> None:
    """splitfft of a real e; the even half overwrites e. Requires four FFT values or more."""
    e, odd, fft_size = k.arguments("e", "odd", "fft_size")
    c = Arithmetic(k, accumulate=accumulate)
    even, half = k.mov(e), c.fpu.constant(0.5)
    with _roots(c, fft_size) as root:
        x, y, next_x, next_y = c.fpu.load_many(e, 4, writeback=True)
        w, next_w = _and_next(root)
        first, second = (
            c.splitfft_diagonal(x, y, w, half),
            c.splitfft_diagonal(next_x, next_y, next_w, half),
        )
        c.fpu.store_many(even, (first[0], second[0]), writeback=True)
        c.store(odd, (first[1], second[1]), advance=True)


def ldl(k: Kernel, *, accumulate: bool) -> None:
    """LDL* (Falcon specification, Algorithm 8). Requires two FFT values or more.

    For the Gram matrix (a, b; b*, d), b becomes L10* = b/a, and d11 gets d - L10* b*.
    """
    b, d11, a, d, fft_size = k.arguments("b", "d11", "a", "d", "fft_size")
    c = Arithmetic(k, accumulate=accumulate)
    one = c.fpu.constant(1.0)
    with k.repeat_while("ne"):
        two_b = c.load(b, 2)
        two_a, two_d = (c.fpu.load_many(cursor, 2, writeback=True) for cursor in (a, d))
        first, second = (c.ldl(two_b[i], two_a[i], two_d[i], one) for i in range(2))
        c.store(b, (first[0], second[0]), advance=True)
        c.fpu.store_many(d11, (first[1], second[1]), writeback=True)
        k.subs(fft_size, 2, into=fft_size)
