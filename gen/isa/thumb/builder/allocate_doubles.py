"""Gives the FPU's variables d0 to d15. The members of a list need registers in a row."""

from itertools import combinations

from falconet.asm.code import BuilderError, Reg, Transfer, set_bits
from falconet.asm.liveness import Liveness
from falconet.isa.thumb.builder.operands import Double

COUNT = 16
FIRST_CALLEE_SAVED = 8
EVERY = (1 << COUNT) - 1
KEPT_BY_CALLS = EVERY >> FIRST_CALLEE_SAVED << FIRST_CALLEE_SAVED
ATTEMPTS = 200

# Variables that are placed as one. The first takes some register, and the others those after it.
Row = tuple[Reg, ...]
# For each row, a bit for each register in which it could start.
Starts = dict[Row, int]
Conflicts = dict[Reg, set[Reg]]


def allocate_doubles(liveness: Liveness) -> dict[Reg, int]:
    """The rows with the least choice go first. One that finds no place goes first next time."""
    doubles = [reg for reg in liveness.variables if isinstance(reg, Double)]
    allowed: dict[Reg, int] = {reg: EVERY if reg.pin is None else 1 << reg.pin for reg in doubles}
    conflicts: Conflicts = {reg: set() for reg in doubles}
    for step in liveness.code:
        if not any(reg in allowed for reg in step.defs) and step.mnemonic != "bl":
            continue
        live = [reg for reg in dict.fromkeys((*liveness.after(step), *step.defs)) if reg in allowed]
        if len(live) > COUNT:
            raise BuilderError(f"out of FPU registers at {step.origin}: {len(live)} are needed")
        for a, b in combinations(live, 2):
            conflicts[a].add(b)
            conflicts[b].add(a)
        if step.mnemonic == "bl" and isinstance(step.operands[0], str):
            allowed |= {reg: allowed[reg] & KEPT_BY_CALLS for reg in live}

    starts = dict.fromkeys(_rows(liveness, doubles), EVERY)
    for row in starts:
        for offset, reg in enumerate(row):
            starts[row] &= allowed[reg] >> offset
    order = sorted(starts, key=lambda row: starts[row].bit_count())
    for _ in range(ATTEMPTS):
        found = _fill(order, starts, conflicts)
        if isinstance(found, dict):
            return found
        order.remove(found)
        order.insert(0, found)
    raise BuilderError("out of FPU registers: pins, calls or lists leave none free")


def _rows(liveness: Liveness, doubles: list[Double]) -> list[Row]:
    lists = (operand for step in liveness.code for operand in step.operands)
    rows = dict.fromkeys(
        operand.registers
        for operand in lists
        if isinstance(operand, Transfer) and isinstance(operand.registers[0], Double)
    )
    listed = [reg for row in rows for reg in row]
    if len(set(listed)) < len(listed):
        raise BuilderError("a double has two places in lists; a copy can take one of them")
    return [*rows, *((reg,) for reg in doubles if reg not in listed)]


def _fill(order: list[Row], starts: Starts, conflicts: Conflicts) -> dict[Reg, int] | Row:
    """Each row in turn goes as low as it can. Returns the first that has no place, if any."""
    placed: dict[Reg, int] = {}
    for row in order:
        free = starts[row]
        for offset, reg in enumerate(row):
            for rival in conflicts[reg] & placed.keys():
                free &= ~(1 << placed[rival] >> offset)
        if not free:
            return row
        placed |= {reg: next(set_bits(free)) + offset for offset, reg in enumerate(row)}
    return placed
