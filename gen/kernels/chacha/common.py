"""ChaCha20 in the operations that every back end has, for those that spill."""

from falconet.asm import Frame, Kernel, Reg
from falconet.kernels.chacha.block import (
    BLOCKS,
    CONSTANTS,
    COUNTER,
    DOUBLE_ROUNDS,
    KEY,
    OFFSET,
    QUARTER_ROUNDS,
)
from falconet.kernels.contract import Knob, Knobs

KNOBS: dict[str, tuple[Knob, ...]] = {"quarters_per_loop": (1, 8)}
PRESETS: dict[str, Knobs] = {
    "compact": {"quarters_per_loop": 1},
    "balanced": {"quarters_per_loop": 8},
    "unrolled": {"quarters_per_loop": 8},
}
# The left rotations of a quarter round.
TURNS = (16, 12, 8, 7)


def refill(k: Kernel, *, looped: bool) -> None:
    """Fill the buffer, advance the counter by 8, and set the offset to 0."""
    (random,) = k.arguments("random")
    start = k.frame(64)
    for i, word in enumerate(CONSTANTS):
        k.str(k.constant(word), start, 4 * i)
    key = k.add(random, KEY)
    k.str(k.constant(0), key, OFFSET - KEY)
    _copy(k, k.address(start, 16), key, words=10)
    key_address, output = (k.stash(at, k.slot(on_stack=True)) for at in (key, random))
    distance = k.register("distance")

    with k.repeat_while("ne", distance):
        _count(k, k.unstash(key_address), start)
        if looped:
            x = k.frame(64)
            _copy(k, k.address(x), k.address(start), words=16)
            _looped_rounds(k, x)
        else:
            words = _unrolled_rounds(k, start)

        k.comment("Add the input back. Word i of block u goes to byte 32i + 4u.")
        out = k.unstash(output)
        k.stash(k.add(out, 4), output)
        if looped:
            first, last = k.mov(k.address(start)), k.mov(k.address(x))
            for _ in k.loop(16):
                k.str(k.add(k.ldr(first, post=4), k.ldr(last, post=4)), out, post=4 * BLOCKS)
        else:
            for i, last in enumerate(words):
                k.str(k.add(last, k.ldr(start, 4 * i)), out, 4 * BLOCKS * (i % 4))
                if i % 4 == 3:
                    k.add(out, 16 * BLOCKS, into=out)
        k.comment("The pointer has gone 512 bytes, to 4u bytes past the key. Stop after u = 7.")
        k.sub(k.sub(out, k.unstash(key_address)), 4 * (BLOCKS - 1), into=distance)


def _copy(k: Kernel, target: Reg, source: Reg, *, words: int) -> None:
    target, source = k.mov(target), k.mov(source)
    for _ in k.loop(words):
        k.str(k.ldr(source, post=4), target, post=4)


def _count(k: Kernel, key: Reg, start: Frame) -> None:
    k.comment("The last two words of the key take the counter. It is secret, so nothing tests it.")
    low, high = k.ldr(key, COUNTER - KEY), k.ldr(key, COUNTER - KEY + 4)
    k.str(k.eor(k.ldr(key, 40), low), start, 56)
    k.str(k.eor(k.ldr(key, 44), high), start, 60)
    following = k.add(low, 1)
    k.str(following, key, COUNTER - KEY)
    carry = k.lsr(k.bic(low, following), 31, comment="the top bit falls only with a carry")
    k.str(k.add(high, carry), key, COUNTER - KEY + 4)


def _quarter_round(k: Kernel, a: Reg, b: Reg, c: Reg, d: Reg) -> None:
    for (total, addend, mixed), turn in zip(((a, b, d), (c, d, b)) * 2, TURNS, strict=True):
        k.add(total, addend, into=total)
        k.ror(k.eor(mixed, total), 32 - turn, into=mixed)


def _unrolled_rounds(k: Kernel, start: Frame) -> list[Reg]:
    x = [k.ldr(start, 4 * i) for i in range(16)]
    for _ in k.loop(DOUBLE_ROUNDS):
        for indices in QUARTER_ROUNDS:
            _quarter_round(k, *(x[i] for i in indices))
    return x


def _looped_rounds(k: Kernel, x: Frame) -> None:
    k.comment("Bits 2 and 3 of `step` give a column. With bit 4, each row goes one further right.")
    step = k.constant(0)
    with k.repeat_while("ne", step, 4 * len(QUARTER_ROUNDS) * DOUBLE_ROUNDS):
        slant = k.lsl(k.and_(k.lsr(step, 4), 1), 2)
        column, places = k.mov(step), []
        for row in range(4):
            places.append(k.add(k.address(x, 16 * row), k.and_(column, 12)))
            column = k.add(column, slant) if row < 3 else column
        a, b, c, d = (k.ldr(place) for place in places)
        _quarter_round(k, a, b, c, d)
        for word, place in zip((a, b, c, d), places, strict=True):
            k.str(word, place)
        k.add(step, 4, into=step)
