"""ChaCha20, as Falcon's sampler draws it. See docs/kernels/fixed.md."""

from falconet.isa.thumb.builder import Kernel, Module, Reg
from falconet.kernels.chacha.block import (
    BLOCKS,
    CONSTANT,
    COUNTER,
    DOC,
    DOUBLE_ROUNDS,
    KEY,
    OFFSET,
    QUARTER_ROUNDS,
)
from falconet.kernels.contract import Implementation, Knobs, Setting

# Between quarter rounds, the words of rows b and d have yet to be rotated left by this much.
OWED = {1: 7, 3: 8}


def _quarter_round(k: Kernel, a: Reg, b: Reg, c: Reg, d: Reg) -> None:
    """A quarter round whose rotations are left to the shifter of each instruction that reads."""
    for b_owes, d_owes, d_turn in ((OWED[1], OWED[3], 16), (12, 16, OWED[3])):
        k.add(a, b, ror=32 - b_owes, into=a)
        k.eor(a, d, ror=32 - d_owes, into=d)
        k.add(c, d, ror=32 - d_turn, into=c)
        k.eor(c, b, ror=32 - b_owes, into=b)


def refill(k: Kernel, *, unroll: int) -> None:
    """Fill the buffer, advance the counter by 8, and set the offset to 0."""
    (random,) = k.arguments("random")
    start = k.frame(64)
    for i in range(4):
        word = CONSTANT[4 * i : 4 * i + 4]
        k.str(k.constant(int.from_bytes(word, "little"), comment=word.decode()), start, 4 * i)
    for i, key in enumerate([k.ldr(random, KEY + 4 * i) for i in range(10)]):
        k.str(key, start, 16 + 4 * i)
    k.str(k.mov(0), random, OFFSET)
    base, output = k.stash(random), k.stash(random)
    row_c = [k.slot() for _ in range(4)]

    with k.repeat_while("ne"):
        k.comment("The last two words of the key take the counter.")
        random = k.unstash(base)
        low, high, *keys = (k.ldr(random, at) for at in (COUNTER, COUNTER + 4, KEY + 40, KEY + 44))
        k.str(k.eor(keys[0], low), start, 56)
        k.str(k.eor(keys[1], high), start, 60)
        k.str(k.adds(low, 1), random, COUNTER)
        k.str(k.adc(high, 0), random, COUNTER + 4)

        k.comment("Twelve words stay in registers. Row c passes through one more.")
        for slot, value in zip(row_c, [k.ldr(start, 32 + 4 * i) for i in range(4)], strict=True):
            k.stash(value, slot)
        x = {i: k.ldr(start, 4 * i) for i in range(16) if i // 4 != 2}
        for i, value in x.items():
            if i // 4 in OWED:
                k.ror(value, OWED[i // 4], into=value)
        for _ in k.loop(DOUBLE_ROUNDS, unroll=unroll, stash_counter=True):
            for step, (a, b, in_row_c, d) in enumerate(QUARTER_ROUNDS):
                slot = row_c[in_row_c - 8]
                if step != 4:
                    c = k.unstash(slot)
                _quarter_round(k, x[a], x[b], c, x[d])
                if step != 3:
                    k.stash(c, slot)

        k.comment("Add the input back. Word i of block u goes to byte 32i + 4u.")
        k.add(x[0], k.ldr(start), into=x[0])
        out = k.unstash(output)
        k.str(x.pop(0), out)
        for group in ([1], [2, 3], [4, 5, 6, 7], [12, 13, 14, 15], [8, 9, 10, 11]):
            for i, first in zip(group, [k.ldr(start, 4 * i) for i in group], strict=True):
                last = x[i] if i in x else k.unstash(row_c[i - 8])
                k.str(k.add(first, last, ror=-OWED.get(i // 4, 0) % 32), out, 4 * BLOCKS * i)
        k.add(out, 4, into=out)
        k.stash(out, output)
        k.cmp(k.sub(out, k.unstash(base)), 4 * BLOCKS)


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(
        DOC,
        setting.fpu_registers,
        optimize="speed" if knobs["aligned"] else "size",
        pipeline=setting.pipeline,
    )
    module.function("falconet_random_refill", refill, unroll=int(knobs["unroll"]))
    return module


IMPLEMENTATION = Implementation(
    requires=("thumb2",),
    knobs={"unroll": (1, 2, 5), "aligned": (False, True)},
    presets={
        "compact": {"unroll": 1, "aligned": False},
        "unrolled": {"unroll": 2, "aligned": True},
    },
    describe=describe,
)
