"""Branches, literals and frames at the edges of what an instruction reaches."""

import random

import pytest

from falconet.asm import BuilderError
from support.back_ends import ARMV6M, SPILLING

WORD = 0xFFFFFFFF
# In bytes, how far each kind of short branch goes.
REACHES = {"armv6m": (256, 2048), "rv32": (256, 2048, 4096)}


def skipping(k, count, conditional):
    """Two rounds, of which the first skips `count` 16-bit instructions if x is 0."""
    (x,) = k.arguments("x")
    for _ in k.loop(2):
        k.branch(ahead := k.label(), "eq" if conditional else None, x)
        k.place(k.label())  # Without a label, what follows a jump would be dropped.
        for _ in range(count):
            k.add(x, 1, into=x)
        k.place(ahead)
        k.add(x, 9, into=x)
    k.returns(x)


@pytest.mark.parametrize("isa", SPILLING)
def test_branches_reach_across_each_limit(tmp_path, long_run, isa):
    module, expected = SPILLING[isa].Module(optimize="size"), {}
    margins = range(-6, 2) if long_run else (-2, 1)
    counts = [reach // 2 + more for reach in REACHES[isa] for more in margins]
    for count in (*counts, 3000):
        for conditional in (True, False) if abs(count - 1024) < 9 else (True,):
            name = f"falconet_{count}_{conditional}"
            module.function(name, skipping, count, conditional)
            expected[name] = 18 + count * conditional
    machine = SPILLING[isa].load(tmp_path, module)

    assert {name: machine.call(name, 0).value for name in expected} == expected


def summing(k, constants, gaps, table):
    total = k.ldr(k.address(table, 4))
    for _ in k.loop(2):
        for constant, gap in zip(constants, gaps, strict=True):
            k.add(total, constant, into=total)
            for _ in range(gap):
                k.add(total, 1, into=total)
    k.returns(total)


def test_literals_are_within_reach_in_long_code(tmp_path):
    rng, module, expected = random.Random(1), ARMV6M.Module(), {}
    table = module.table("falconet_table", [0, 77])
    shapes = [
        [0] * 700,
        [rng.randrange(40) for _ in range(60)],
        *([gap, 0] for gap in range(503, 509)),
    ]
    for i, gaps in enumerate(shapes):
        choices = [rng.getrandbits(32) for _ in range(300)]
        constants = [rng.choice(choices) for _ in gaps]
        module.function(f"falconet_{i}", summing, constants, gaps, table)
        expected[f"falconet_{i}"] = 77 + 2 * (sum(constants) + sum(gaps)) & WORD
    machine = ARMV6M.load(tmp_path, module)

    assert {name: machine.call(name).value for name in expected} == expected


def test_a_pool_stays_out_of_a_loop_that_it_can_precede():
    def describe(k):
        x = k.constant(0x12345678)
        for _ in range(400):
            k.add(x, 1, into=x)
        for _ in k.loop(2):
            for _ in range(120):
                k.add(x, 1, into=x)
        k.returns(x)

    lines = ARMV6M.listing(describe)

    assert lines.index(".word 0x12345678") < lines.index(".Lfalconet_f_loop_1")


def far_and_near(k, size):
    """Returns its tenth argument three times over, by way of both ends of a frame."""
    k.arguments("a")
    frame, x = k.frame(size), k.stack_argument(9)
    slot = k.stash(x, k.slot(on_stack=True))
    k.str(x, frame, size - 4)
    k.strh(x, frame, 2)
    k.call("careless", x)
    k.returns(k.add(k.add(k.ldr(frame, size - 4), k.ldrsh(frame, 2)), k.unstash(slot)))


@pytest.mark.parametrize("optimize", ["speed", "size"])
@pytest.mark.parametrize("isa", SPILLING)
def test_frames_of_any_size(tmp_path, isa, optimize):
    module = SPILLING[isa].Module(optimize=optimize)
    for size in (8, 240, 256, 496, 504, 1016, 1024, 2016, 2040, 2048, 8184):
        module.function(f"falconet_{size}", far_and_near, size)
    machine = SPILLING[isa].load(tmp_path, module)

    for function in module.functions:
        assert machine.call(function.name, *range(9), 1234).value == 3 * 1234
        assert function.stack_bytes % {"armv6m": 8, "rv32": 16}[isa] == 0


def crowded(k):
    slots = [k.stash(k.constant(i), k.slot(on_stack=True)) for i in range(513)]
    for slot in slots:
        k.str(k.unstash(slot), k.constant(0))


@pytest.mark.parametrize("isa", SPILLING)
@pytest.mark.parametrize(
    ("describe", "message"),
    [(lambda k: k.frame(8200), "8200 bytes is over 8192"), (crowded, "513 words wait")],
)
def test_a_stack_past_the_limits_is_refused(isa, describe, message):
    with pytest.raises(BuilderError, match=message):
        SPILLING[isa].built(describe)
