"""What the builders for Armv6-M and RV32IMC make of short descriptions, and what they refuse."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from falconet.asm import BuilderError
from falconet.emit.assembly import render_assembly
from support.back_ends import ARMV6M, RV32, SPILLING

WORD = 0xFFFFFFFF


def on(body, count=2):
    return lambda k: k.returns(body(k, *k.arguments(*"abcd"[:count])))


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (lambda k, a, b: k.eor(a, b), "eors r0, r1"),
        (lambda k, a, b: k.mul(a, b), "muls r0, r1, r0"),
        (lambda k, a, b: k.add(k.eor(a, b), a), "eors r1, r0; adds r0, r1, r0"),
        (lambda k, a, b: k.sub(k.bic(a, b), a), "mov r2, r0; bics r2, r1; subs r0, r2, r0"),
        (lambda k, a, b: k.add(a, -200), "subs r0, #200"),
        (lambda k, a, b: k.constant(0xFF00), "movs r0, #255; lsls r0, r0, #8"),
        (lambda k, a, b: k.add(a, k.unstash(k.stash(b))), "mov r12, r1; add r0, r12"),
        (lambda k, a, b: k.unstash(k.stash(b)), "mov r12, r1; mov r0, r12"),
    ],
)
def test_armv6m_copies_only_what_it_must(body, code):
    assert "; ".join(ARMV6M.listing(on(body))[:-1]) == code


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (lambda k, a, b: k.eor(b, a), "c.xor a0, a1"),
        (lambda k, a, b: k.sub(a, 2048), "addi a0, a0, -2048"),
        (lambda k, a, b: k.rsb(b, 0), "sub a0, zero, a1"),
        (lambda k, a, b: k.constant(0x1F800), "lui a0, 32; addi a0, a0, -2048"),
        (lambda k, a, b: k.ldr(k.lsr(k.ldr(b, 4), 2)), r"c.lw .*; c.srli .*; c.lw .*"),
    ],
)
def test_rv32_takes_the_short_forms(body, code):
    assert re.fullmatch(code, "; ".join(RV32.listing(on(body), optimize="size")[:-1]))


# By method, the result for a = 0x80000003 and b = 0x102, and the carry; it was set before.
WITH_FLAGS = {
    "adds": (0x80000105, 0),
    "adcs": (0x80000106, 0),
    "subs": (0x7FFFFF01, 1),
    "sbcs": (0x7FFFFF01, 1),
    "rsbs": (0x800000FF, 0),
    "ands": (2, 1),
    "orrs": (0x80000103, 1),
    "eors": (0x80000101, 1),
    "bics": (0x80000001, 1),
    "muls": (0x306, 1),
    "lsls": (12, 0),
    "lsrs": (0x20000000, 1),
    "asrs": (0xE0000000, 1),
    "rors": (0xE0000000, 1),
    "adc": (0x80000106, None),
    "sbc": (0x7FFFFF01, None),
}
OF_ONE = {
    "movs": 0x80000003,
    "mvns": 0x7FFFFFFC,
    "rev": 0x03000080,
    "rev16": 0x00800300,
    "revsh": 0x300,
}


@pytest.mark.parametrize("pin", ["r5", "r10"])
def test_armv6m_instructions_beyond_the_shared_ones(tmp_path, pin):
    def describe(k, name):
        a, b = k.arguments("a", "b")
        k.pin(a, pin)
        k.cmn(a, b)
        k.tst(a, 1)
        k.cmp(a, a)
        result = getattr(k, name)(*(a, b)[: 1 if name in OF_ONE else 2], into=a)
        zero = k.constant(0)
        k.returns(result, zero if name in ("adc", "sbc") else k.adcs(zero, zero))

    module = ARMV6M.Module()
    expected = WITH_FLAGS | {name: (value, 1) for name, value in OF_ONE.items()}
    for name in expected:
        module.function(f"falconet_{name}", describe, name)
    machine = ARMV6M.load(tmp_path, module)

    for name, (value, carry) in expected.items():
        assert (
            machine.call(f"falconet_{name}", 0x80000003, 0x102).value64
            == (carry or 0) << 32 | value
        )
    assert module.features == set()


def test_a_constant_keeps_the_zero_flag(tmp_path):
    def describe(k):
        a, b = k.arguments("a", "b")
        k.cmp(a, b)
        result = k.add(k.constant(1), 6)
        k.branch(end := k.label(), "eq")
        k.constant(0, into=result)
        k.place(end)
        k.returns(result)

    machine = ARMV6M.load(tmp_path, ARMV6M.built(describe))

    assert [machine.call("falconet_f", 3, b).value for b in (3, 4)] == [7, 0]


def test_rv32_reports_its_features_and_divides(tmp_path):
    module = RV32.Module()
    for name in ("mul", "mulh", "div", "rem"):
        module.function(f"falconet_{name}", on(lambda k, a, b, name=name: getattr(k, name)(a, b)))
    machine = RV32.load(tmp_path, module)

    features = [set(function.features) for function in module.functions]
    assert features == [set(), {"long-multiply"}, {"divide"}, {"divide"}]
    results = [machine.call(function.name, -7, 2).value for function in module.functions]
    assert results == [value & WORD for value in (-14, -1, -3, -1)]


@pytest.mark.parametrize("isa", SPILLING)
def test_calls_within_a_module_and_tail_calls(tmp_path, isa):
    def outer(k):
        a, b = k.arguments("a", "b")
        k.tail_call("falconet_difference", *k.call("falconet_difference", b, a, results=1), a)

    module = SPILLING[isa].Module()
    module.function("falconet_difference", on(lambda k, a, b: k.sub(a, b)))
    module.function("falconet_outer", outer)

    assert SPILLING[isa].load(tmp_path, module).call("falconet_outer", 3, 100).value == 94


def crowd_around_a_loop(k, count=40):
    (p,) = k.arguments("p")
    waiting = [k.ldr(p, 4 * (i % 32)) for i in range(count)]
    for _ in k.loop(100):
        k.str(k.mul(k.eor(k.ldr(p), waiting[0]), waiting[1]), p, 4)
    for value in waiting:
        k.str(value, p)


@pytest.mark.parametrize("isa", SPILLING)
def test_what_a_loop_does_not_use_is_spilled_outside_it(isa):
    lines = SPILLING[isa].listing(crowd_around_a_loop)
    top = ".Lfalconet_f_loop_1"
    end = next(i for i, line in enumerate(lines) if line.endswith(f" {top}"))

    assert len([line for line in lines[lines.index(top) : end] if line[0] != "."]) == 5
    assert not re.search(r"\b(r9|gp|tp)\b", " ".join(lines))


def test_the_busiest_values_get_the_high_registers():
    def describe(k):
        p, *_ = k.arguments("p")
        rare = [k.stash(k.ldr(p, 4 * i)) for i in range(6)]
        busy = [k.stash(k.ldr(p, 4 * i)) for i in range(5)]
        for _ in k.loop(100):
            for slot in busy:
                k.str(k.unstash(slot), p)
        for slot in rare:
            k.str(k.unstash(slot), p)

    text = "\n".join(ARMV6M.listing(describe))
    body = re.search(r"loop_1\n(.*)loop_1", text, re.S)[1]

    assert sorted(re.findall(r"mov r\d, (\w+)", body)) == ["lr", "r10", "r11", "r12", "r8"]


def shift_in_a_carry_chain(k, a, b):
    return k.adcs(k.lsl(k.adds(a, b), 1), b)


def six_high_values(k, a, b):
    for value in [k.high(k.add(a, i)) for i in range(1, 7)]:
        k.add(b, value, into=b)
    return b


def eight_pins(k, a, b):
    pinned = [k.pin(k.constant(i), f"r{i}") for i in range(8)]
    for value in pinned:
        k.str(value, a)
    return a


def one_pin_twice(k, a, b):
    return k.add(k.pin(k.ldr(a), "s2"), k.pin(k.ldr(b), "s2"))


HERE = r"test_small_cores.py:\d+"


@pytest.mark.parametrize(
    ("back_end", "body", "message"),
    [
        (ARMV6M, shift_in_a_carry_chain, f"lsl at {HERE} would change flags"),
        (ARMV6M, six_high_values, f"out of high registers for the value from {HERE}"),
        (ARMV6M, eight_pins, f"out of registers at {HERE}"),
        (ARMV6M, lambda k, a, b: k.pin(a, "r9"), "cannot pin to r9"),
        (ARMV6M, lambda k, a, b: k.ldm(a, 8), f"1 to 7 registers, not 8, at {HERE}"),
        (ARMV6M, lambda k, a, b: k.ldr(k.frame(8), 2), "cannot reach the offset 2"),
        (ARMV6M, lambda k, a, b: k.register("x"), f"x may be read before it is set, at {HERE}"),
        (RV32, lambda k, a, b: k.pin(a, "gp"), "cannot pin to gp"),
        (RV32, lambda k, a, b: k.lsl(a, 32), f"cannot shift by 32, at {HERE}"),
        (RV32, lambda k, a, b: k.add(a, 1 << 32), "does not fit"),
        (RV32, lambda k, a, b: k.branch(k.label(), "eq"), "no flags"),
        (RV32, lambda k, a, b: k.ldr(a, post=4, into=a), "post goes alone"),
        (RV32, lambda k, a, b: k.unstash(k.slot()), "slot may be read before it is set"),
        (RV32, one_pin_twice, f"two live values need s2, from {HERE}"),
    ],
)
def test_mistakes_are_named(back_end, body, message):
    with pytest.raises(BuilderError, match=message):
        back_end.built(on(body))


@pytest.mark.parametrize("isa", SPILLING)
def test_comments_survive_the_passes(isa):
    def describe(k):
        a, b = k.arguments("a", "b")
        k.comment("above")
        k.returns(k.eor(k.mov(a), k.ror(b, 3, comment="beside")))

    text = render_assembly(SPILLING[isa].built(describe))

    assert (text.count("/* above */"), text.count("/* beside */")) == (1, 1)


def test_spilling_is_the_same_in_every_process():
    script = """
import sys
sys.path[:0] = sys.argv[1:]
from test_spilling import random_module
for isa in ("armv6m", "rv32"):
    print(random_module(isa, "speed", 1, variables=36)[0].functions)
"""
    folders = [Path(__file__).parent, Path(__file__).parents[1]]
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script, *folders], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )

    assert first == second
    assert b"c.swsp" in first
