"""Falcon secret keys as polynomials: ordinary ones, and valid ones at the edges of the ranges."""

import hashlib
from functools import cache

import numpy as np
from keygen import keygen_model

from support.builds import library

Q = 12289


def _widths(n):
    fg_bits = keygen_model.FALCON.fg_bits[n.bit_length() - 3]
    return fg_bits, fg_bits, 8


def decode(sk):
    """f, g and F."""
    n = 1 << (sk[0] & 15)
    bits, polys = "".join(f"{byte:08b}" for byte in sk[1:]), []
    for width in _widths(n):
        fields = [bits[i * width : (i + 1) * width] for i in range(n)]
        polys.append([int(field, 2) - (int(field[0]) << width) for field in fields])
        bits = bits[n * width :]
    return polys


def encode(*polys):
    n = len(polys[0])
    bits = "".join(
        f"{int(value) % (1 << width):0{width}b}"
        for poly, width in zip(polys, _widths(n), strict=True)
        for value in poly
    )
    return bytes([0x4F + n.bit_length()]) + int(bits, 2).to_bytes(len(bits) // 8)


def ordinary_key(degree, index):
    seed = hashlib.shake_256(f"fixed/{index}".encode()).digest(32)
    return library(degree=degree, keygen="lean").keygen(seed)[1]


def _from_fft(slots):
    """The integer polynomial nearest to these values at exp(i pi (2k + 1)/n), for k < n/2."""
    n = 2 * len(slots)
    turned = np.fft.fft([*slots, *np.conj(slots[::-1])]) / n
    return [round(c.real) for c in turned * np.exp(-1j * np.pi * np.arange(n) / n)]


def _lengthened(basis, slot):
    """Add multiples of (f, g) to (F, G) while they fit, to make one slot as large as can be."""
    short, long = np.array(basis[:2]), np.array(basis[2:])
    n = short.shape[1]
    root = np.exp(1j * np.pi * (2 * slot + 1) * np.arange(n) / n)
    for _ in range(4 * n):
        short = np.hstack([-short[:, -1:], short[:, :-1]])
        longer = long + short
        if abs(longer).max() <= 127 and np.linalg.norm(longer @ root) > np.linalg.norm(long @ root):
            long = longer
    return long[0].tolist()


@cache
def extreme_key(n, *, peak=0.9, pit=0.9):
    """One slot of a is huge and one is tiny, and F and G are long in the direction of the first.

    `peak` and `pit` are the shares that those two slots take of the room below the two norm bounds.
    """
    rng, half = np.random.default_rng(n), n // 2
    room = (16822 - Q) * half
    sizes = np.full(half, float(Q))
    sizes[0], sizes[half // 2] = Q + peak * room, Q * Q / (Q + pit * room)
    while True:
        f, g = (_from_fft(np.sqrt(sizes / 2) * np.exp(2j * np.pi * rng.random(half))) for _ in "fg")
        valid = keygen_model.passes_tests(f, g, "reference")
        if valid != (max(peak, pit) < 1) or not keygen_model.is_invertible(f):
            continue
        long = keygen_model.solve(f, g)
        if long and max(map(abs, long[0] + long[1])) <= 127:
            return encode(f, g, _lengthened([f, g, *long], 0))


def lengthened_key(sk):
    """The same f and g, with F and G long in the direction of the largest slot of a."""
    f, g, big_f = decode(sk)
    f_values, g_values, big_f_values = (np.array(keygen_model.values(p)) for p in (f, g, big_f))
    half = len(f) // 2
    big_g = _from_fft(((Q + g_values * big_f_values) / f_values)[:half])
    slot = int(np.argmax((abs(f_values) ** 2 + abs(g_values) ** 2)[:half]))
    return encode(f, g, _lengthened([f, g, big_f, big_g], slot))
