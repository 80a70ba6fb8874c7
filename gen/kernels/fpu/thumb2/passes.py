"""The passes of falconet_passes.h. Each round of a loop serves two roots from one table entry."""

from collections.abc import Iterator
from contextlib import contextmanager

from falconet.isa.thumb.builder import Kernel, Reg
from falconet.kernels.fpu.thumb2.arithmetic import ROOTS, Arithmetic, Complex, Factor


@contextmanager
def _roots(c: Arithmetic, slots: Reg) -> Iterator[Complex]:
    """A loop over the even roots from the index slots/2 up to `slots`."""
    k = c.k
    cursor = k.address(ROOTS)
    k.add(cursor, slots, lsl=2, into=cursor)
    end = k.add(cursor, slots, lsl=2)
    with k.repeat_while("ne"):
        yield c.load(cursor, 1, advance=True)[0]
        k.cmp(cursor, end)


def _and_next(root: Complex) -> tuple[Factor, Factor]:
    return Factor.of(root), Factor.of(root).turned


def split(k: Kernel, *, accumulate: bool) -> None:
    """v(x) = even(x^2) + x odd(x^2). Requires four slots or more."""
    even, v, slots = k.arguments("halves", "v", "slots")
    c = Arithmetic(k, accumulate=accumulate)
    odd, half = k.add(even, slots, lsl=3), c.fpu.constant(0.5)
    with _roots(c, slots) as root:
        w, next_w = _and_next(c.scale(root, half))
        x, y, next_x, next_y = c.load(v, 4, advance=True)
        first, second = c.split(x, y, w, half), c.split(next_x, next_y, next_w, half)
        c.store(even, (first[0], second[0]), advance=True)
        c.store(odd, (first[1], second[1]), advance=True)


def merge(k: Kernel, *, accumulate: bool) -> None:
    """The inverse of falconet_split. Requires four slots or more."""
    v, even, slots = k.arguments("v", "halves", "slots")
    c = Arithmetic(k, accumulate=accumulate)
    odd = k.add(even, slots, lsl=3)
    with _roots(c, slots) as root:
        odds = c.load(odd, 2, advance=True)
        evens = c.load(even, 2, advance=True)
        for x, y, w in zip(evens, odds, _and_next(root), strict=True):
            c.store(v, c.butterfly(x, y, w), advance=True)


def correct_two(c: Arithmetic, t0: Reg, t1: Reg, m: Reg, z1: tuple[Complex, ...]) -> list[Complex]:
    """Two slots of t0 + (t1 - z1) m*. Stores z1 in t1, and advances t1 and m."""
    c.k.comment("On two slots: t0 += (t1 - z1) m*, and t1 = z1.")
    misses = list(map(c.sub, c.load(t1, 2), z1))
    c.store(t1, z1, advance=True)
    gains = list(map(c.correction, misses, c.load(m, 2, advance=True)))
    return list(map(c.add, c.load(t0, 2), gains))


def merge_and_correct(k: Kernel, *, accumulate: bool) -> None:
    """t0 += (t1 - z1) m*; then t1 = z1, the merged halves. Requires four slots or more."""
    t0, t1, even, m, slots = k.arguments("t0", "t1", "halves", "m", "slots")
    c = Arithmetic(k, accumulate=accumulate)
    odd = k.add(even, slots, lsl=3)
    with _roots(c, slots) as root:
        for w in _and_next(root):
            (y,), (x,) = c.load(odd, 1, advance=True), c.load(even, 1, advance=True)
            c.store(t0, correct_two(c, t0, t1, m, c.butterfly(x, y, w)), advance=True)


def split_diagonal(k: Kernel, *, accumulate: bool) -> None:
    """Split a real e. The even half replaces its first half. Requires four slots or more."""
    e, odd, slots = k.arguments("e", "odd", "slots")
    c = Arithmetic(k, accumulate=accumulate)
    even, half = k.mov(e), c.fpu.constant(0.5)
    with _roots(c, slots) as root:
        x, y, next_x, next_y = c.fpu.load_many(e, 4, writeback=True)
        w, next_w = _and_next(root)
        first, second = (
            c.split_diagonal(x, y, w, half),
            c.split_diagonal(next_x, next_y, next_w, half),
        )
        c.fpu.store_many(even, (first[0], second[0]), writeback=True)
        c.store(odd, (first[1], second[1]), advance=True)


def ldl(k: Kernel, *, accumulate: bool) -> None:
    """b becomes m = b/a, and d' = d - m b*. Requires two slots or more."""
    b, d_prime, a, d, slots = k.arguments("b", "d_prime", "a", "d", "slots")
    c = Arithmetic(k, accumulate=accumulate)
    one = c.fpu.constant(1.0)
    with k.repeat_while("ne"):
        two_b = c.load(b, 2)
        two_a, two_d = (c.fpu.load_many(cursor, 2, writeback=True) for cursor in (a, d))
        first, second = (c.ldl(two_b[i], two_a[i], two_d[i], one) for i in range(2))
        c.store(b, (first[0], second[0]), advance=True)
        c.fpu.store_many(d_prime, (first[1], second[1]), writeback=True)
        k.subs(slots, 2, into=slots)
