"""What the builder reorders, and what it must leave alone."""

import pytest

from falconet.isa.thumb.builder import Module

REGISTERS = {"p": "r0", "q": "r1", "a": "r2", "b": "r3", "c": "r4", "d": "r5"}


def finished(program):
    """The mnemonics of a program on fixed registers, without entry and exit."""

    def describe(k):
        p, q, a, b = k.arguments(*"pqab")
        values = {"p": p, "q": q, "a": a, "b": b, "c": k.register(), "d": k.register()}
        program(k, *(k.pin(value, REGISTERS[name]) for name, value in values.items()))

    lines = Module(fpu_registers=True).function("falconet_f", describe).lines
    names = [line.mnemonic.removesuffix(".w") for line in lines]
    return " ".join(name for name in names if name not in ("push", "pop", "bx"))


def loads_apart(k, p, q, a, b, c, d):
    k.ldr(p, into=c)
    k.rbit(a, into=a)
    k.ldrh(q, into=d)


def address_just_made(k, p, q, a, b, c, d):
    k.rbit(a, into=a)
    k.rev(p, into=p)
    k.str(b, p)


def store_elsewhere(k, p, q, a, b, c, d):
    k.ldr(p, 4, into=c)
    k.str(c, p, 4)
    k.ldrh(p, 8, into=d)


def store_overlaps(k, p, q, a, b, c, d):
    k.ldr(p, 4, into=c)
    k.str(c, p, 4)
    k.ldrh(p, 6, into=d)


def store_may_alias(k, p, q, a, b, c, d):
    k.ldr(p, 4, into=c)
    k.str(c, p, 4)
    k.ldrh(q, 8, into=d)


def unknown_instruction(k, p, q, a, b, c, d):
    k.ldr(p, into=c)
    k.raw("dmb")
    k.ldrh(q, into=d)


@pytest.mark.parametrize(
    ("program", "order"),
    [
        (loads_apart, "rbit ldr ldrh"),
        (address_just_made, "rev rbit str"),
        (store_elsewhere, "ldr ldrh str"),
        (store_overlaps, "ldr str ldrh"),
        (store_may_alias, "ldr str ldrh"),
        (unknown_instruction, "ldr dmb ldrh"),
    ],
)
def test_an_instruction_moves_only_where_it_may_and_gains(program, order):
    assert finished(program) == order


def unrelated(k, a, b, c):
    k.rbit(b, into=b)
    k.clz(a, into=c)


def through_carry(k, a, b, c):
    k.cmp(b, 1)
    k.adc(a, 1, into=c)


def through_ge_flags(k, a, b, c):
    k.usub16(b, b, into=b)
    k.sel(a, a, into=c)


def through_the_fpu(k, a, b, c):
    k.unstash(k.stash(b), into=c)


@pytest.mark.parametrize(
    ("pair", "order"),
    [
        (unrelated, "clz rbit str"),
        (through_carry, "cmp adc str"),
        (through_ge_flags, "usub16 sel str"),
        (through_the_fpu, "vmov vmov str"),
    ],
)
def test_hidden_state_ties_instructions_together(pair, order):
    def program(k, p, q, a, b, c, d):
        pair(k, a, b, c)
        k.str(a, c)

    assert finished(program) == order
