"""The loop of HashToPoint, for every instruction set."""

from falconet.asm import Reg
from falconet.kernels.ntt.arithmetic import K
from falconet.kernels.ntt.ranges import RADIX, Modulus, Range, require
from falconet.kernels.signature.idioms import Idioms
from falconet.spec.scheme import Scheme

BLOCK_BYTES = 136
DRAW_VALUES = 1 << 16


def take_draws(k: K, idioms: type[Idioms[K]], scheme: Scheme, n: int, *, unroll: int) -> None:
    """The loop of HashToPoint (Falcon specification, Algorithm 3), over one block.

    Appends the accepted draws to the `count` that c has, up to n, and returns the new count.
    A residue is found as in falconet_short_residue. The time depends on the block, which is public.
    """
    c, count, block = k.arguments("c", "count", "block")
    on, q = idioms(k), scheme.q
    # Rounding the fraction up to 16 bits at most doubles its error.
    require(Range(0, 2 * DRAW_VALUES), Modulus(q).floor_tolerance, "the error of a draw")
    out = k.add(c, k.lsl(count, 1))
    full, end = k.add(c, 2 * n), k.add(block, BLOCK_BYTES)
    modulus, one = k.constant(q, comment="q"), k.constant(RADIX // q + 1, comment="2^32/q")
    limit = k.constant(DRAW_VALUES // q * q, comment="draws from here up are rejected")

    def load(offset: int) -> Reg:
        return (on.big_endian_halfword if scheme.bit_order == "msb" else k.ldrh)(block, offset)

    def residue(draw: Reg) -> Reg:
        fraction = k.mul(draw, one)
        if on.HAS_HIGH_WORD:
            return on.high_word(fraction, modulus, signed=False)
        return k.lsr(k.mul(k.add(k.lsr(fraction, 16), 1), modulus), 16)

    def append(draw: Reg, ready: Reg | None = None) -> None:
        k.branch(rejected := k.label("rejected"), "hs", draw, limit)
        k.strh(ready or residue(draw), out, post=2)
        k.place(rejected)

    done = k.label("done")
    if unroll > 1 and 2 * n >= BLOCK_BYTES:
        k.branch(counting := k.label("counting"), "lo", k.sub(full, out), BLOCK_BYTES)
        k.comment("c has room for the whole block.")
        ahead = min(unroll, on.AHEAD)
        with k.repeat_while("ne", block, end):
            for first in range(0, unroll, ahead):
                draws = [load(2 * index) for index in range(first, first + ahead)]
                for draw, ready in [(d, residue(d) if ahead > 1 else None) for d in draws]:
                    append(draw, ready)
            k.add(block, 2 * unroll, into=block)
        k.branch(done)
        k.place(counting)
    with k.repeat_while("ne", block, end):
        k.branch(done, "eq", out, full)
        draw = load(0)
        k.add(block, 2, into=block)
        append(draw)
    k.place(done)
    k.returns(k.lsr(k.sub(out, c), 1))
