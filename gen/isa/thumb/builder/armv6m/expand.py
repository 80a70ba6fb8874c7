"""The machine instructions for each step, once registers are chosen."""

from collections.abc import Iterator
from dataclasses import replace

from falconet.asm.code import (
    WORD,
    Assignment,
    Flags,
    Frame,
    Instruction,
    Memory,
    Reg,
    Transfer,
)
from falconet.isa.thumb.builder.armv6m.constants import constant, symbol_address
from falconet.isa.thumb.builder.armv6m.kernel import CHANGES
from falconet.isa.thumb.builder.armv6m.lower import QUIET_ADD, overwrites_source

FRAME_REACH = 1020


def expand(
    step: Instruction, live: Flags, assignment: Assignment, execute_only: bool
) -> Iterator[Instruction]:
    """`live` are the flags that are read later. Comments are left to the caller."""
    mnemonic = {"stash": "str", "unstash": "ldr", QUIET_ADD: "add"}.get(
        step.mnemonic, step.mnemonic
    )
    actual = replace(
        step, mnemonic=mnemonic, sets_flags=step.sets_flags or step.mnemonic in CHANGES
    )
    match mnemonic, step.operands:
        case "constant", (Reg() as result, int(value)):
            yield from constant(result, value, live, execute_only)
        case "constant", (Reg() as result, str(place)):
            yield from symbol_address(result, place, step.anchor, live, execute_only)
        case "address", (Reg() as result, Frame(offset)):
            yield from _address(result, offset, live, execute_only)
        case "ldr", (Reg() as result, Memory(Frame(start), int(offset))) if (
            start + offset > FRAME_REACH
        ):
            yield from _address(result, start + offset, live, execute_only)
            yield replace(actual, operands=(result, Memory(result)))
        case _, (Transfer(base, registers),):
            for run in _ascending_runs(registers, assignment):
                yield replace(actual, operands=(Transfer(base, run, True),))
        case "mul", (result, _, other):
            yield replace(actual, operands=(result, other, result))
        case _, (result, _, other) if overwrites_source(step):
            yield replace(actual, operands=(result, other))
        case "add" | "sub", (Reg() as result, Reg() as a, int(value)) if (
            assignment[result] == assignment[a]
        ):
            # Assemblers agree only on the form that is written with two operands.
            yield replace(actual, operands=(result, value))
        case _:
            yield actual


def _address(result: Reg, offset: int, live: Flags, execute_only: bool) -> list[Instruction]:
    if offset in range(0, FRAME_REACH + 1, 4):
        return [Instruction("add", (result, "sp", offset), (result,))]
    addition = Instruction("add", (result, "sp", result), (result,), (result,))
    return [*constant(result, offset & WORD, live, execute_only), addition]


def _ascending_runs(registers: tuple[Reg, ...], assignment: Assignment) -> list[tuple[Reg, ...]]:
    runs: list[tuple[Reg, ...]] = []
    for reg in registers:
        if runs and assignment[runs[-1][-1]] < assignment[reg]:
            runs[-1] += (reg,)
        else:
            runs.append((reg,))
    return runs
