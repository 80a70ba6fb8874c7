"""The FFT and its inverse. falconet_fft.h states the contract."""

from itertools import pairwise

from falconet.isa.thumb.builder import Kernel, Reg
from falconet.kernels.fpu.thumb2.arithmetic import COMPLEX, ROOTS, Arithmetic, Complex, Factor

# A power of two has one of these bits if its logarithm is odd.
ODD_POWERS = 0xAAAAAAAA
# The top word of 2^-31.
SMALLEST_SCALE = (1023 - 31) << 20


def _root(c: Arithmetic, table: Reg, index: Reg) -> Factor:
    """As falconet_root does it."""
    k = c.k
    low, high = k.ldrd(k.add(table, index, lsl=3))
    re = c.fpu.from_words(low, k.eor(high, index, lsl=31))
    return Factor.of(Complex(re, c.fpu.load(k.add(table, k.eor(index, 1), lsl=3))))


def _sweep(
    c: Arithmetic, v: Reg, end: Reg, groups: Reg, gap: Reg, *, layers: int, inverse: bool
) -> None:
    """One or two layers in one pass. The widest has `groups` roots; `gap` is in bytes."""
    k = c.k
    k.comment("A pass of two layers." if layers == 2 else "A pass of one layer.")
    table = k.address(ROOTS)
    index = k.mov(groups, into=Reg("root index"))
    cursors = [k.mov(v), *(Reg() for _ in range(1, 1 << layers))]
    with k.repeat_while("ne"):
        k.comment("A group's root. That of an odd index is i times the one before it.")
        root = _root(c, table, index)
        # For each butterfly: its two cursors, and its root.
        steps = [(0, 1, root)]
        if layers == 2:
            finer = Factor.of(c.load(k.add(table, index, lsl=4), 1)[0])
            steps = [(0, 2, root), (1, 3, root), (0, 1, finer), (2, 3, finer.turned)]
        for before, cursor in pairwise(cursors):
            k.add(before, gap, into=cursor)
        stop = k.mov(cursors[1])
        with k.repeat_while("ne"):
            k.comment("The butterflies of one FFT value from each part of the group.")
            z = [c.load(cursor, 1)[0] for cursor in cursors]
            for i, j, w in reversed(steps) if inverse else steps:
                z[i], z[j] = (c.inverse_butterfly if inverse else c.butterfly)(z[i], z[j], w)
            for cursor, value in zip(cursors, z, strict=True):
                c.store(cursor, [value], advance=True)
            k.cmp(cursors[0], stop)
        k.add(index, 1, into=index)
        k.mov(cursors[-1], into=cursors[0])
        k.cmp(cursors[0], end)


def forward(k: Kernel, *, layers: int, accumulate: bool) -> None:
    """The FFT of `fft_size` complex numbers, in place."""
    v, fft_size = k.arguments("v", "fft_size")
    c = Arithmetic(k, accumulate=accumulate)
    gap, groups = k.lsl(fft_size, 4), k.mov(1)
    end = k.add(v, gap)

    def sweep(count: int) -> None:
        k.lsr(gap, count, into=gap)
        _sweep(c, v, end, groups, gap, layers=count, inverse=False)
        k.lsl(groups, count, into=groups)

    again, done = k.label("sweep"), k.label("done")
    if layers == 2:
        k.tst(fft_size, ODD_POWERS, comment="an odd number of layers starts with one alone")
        k.branch(again, "eq")
        sweep(1)
    k.place(again)
    k.cmp(gap, COMPLEX)
    k.branch(done, "eq")
    sweep(layers)
    k.branch(again)
    k.place(done)


def inverse(k: Kernel, *, layers: int, accumulate: bool) -> None:
    """The inverse FFT of `fft_size` complex numbers, in place."""
    v, groups = k.arguments("v", "fft_size")
    c = Arithmetic(k, accumulate=accumulate)
    end, gap = k.add(v, groups, lsl=4), k.mov(COMPLEX)
    for count in range(layers, 0, -1):
        again, done = k.place(k.label("sweep")), k.label("done")
        k.cmp(groups, 1 << count)
        k.branch(done, "lo")
        k.lsr(groups, count, into=groups)
        _sweep(c, v, end, groups, gap, layers=count, inverse=True)
        k.lsl(gap, count, into=gap)
        k.branch(again)
        k.place(done)

    k.comment("Divide by the number of FFT values, which is now gap / 16.")
    exponent = k.add(k.constant(SMALLEST_SCALE), k.clz(k.lsr(gap, 4)), lsl=20)
    scale = c.fpu.from_words(k.mov(0), exponent)
    with k.repeat_while("ne"):
        c.store(v, [c.scale(c.load(v, 1)[0], scale)], advance=True)
        k.cmp(v, end)


def of_small(k: Kernel, *, fft_size: int) -> None:
    """The FFT of a polynomial of the full degree with small coefficients."""
    v, small = k.arguments("v", "small")
    c = Arithmetic(k, accumulate=False)
    cursor = k.mov(v)
    for _ in k.loop(fft_size // 2):
        parts = [k.ldrsb(small, fft_size), k.ldrsb(small, post=1)]
        parts += [k.ldrsb(small, fft_size), k.ldrsb(small, post=1)]
        high, low, next_high, next_low = map(c.fpu.from_int, parts)
        c.store(cursor, [Complex(low, high), Complex(next_low, next_high)], advance=True)
    k.tail_call("falconet_fft", v, k.constant(fft_size))
