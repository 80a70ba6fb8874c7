"""Puts a constant or a symbol's address into a register.

Armv6-M's immediates have 8 bits. So a longer value is loaded from a literal pool or, in
execute-only code, built byte by byte.
"""

import re
from dataclasses import dataclass

from falconet.asm.code import WORD, BuilderError, Flags, Instruction, Modifier, Reg
from falconet.isa.thumb.builder.operands import add_pc, from_anchor

# Operations on one register, each with its immediate. All but mov also read the register.
Recipe = list[tuple[str, int | str | None]]


@dataclass(frozen=True)
class Literal(Modifier):
    """A word, or the distance to a symbol, that waits for its place in a literal pool."""

    value: int | str


def constant(result: Reg, value: int, live: Flags, execute_only: bool) -> list[Instruction]:
    """Two short instructions take as long as a load, and less room."""
    if short := _short(value, live):
        return _instructions(result, short)
    if not execute_only:
        return [_load(result, value)]
    _require_dead(live, f"{value:#x}")
    complemented: Recipe = [*_in_bytes(value ^ WORD), ("mvn", None)]
    return _instructions(result, min(_in_bytes(value), complemented, key=len))


def symbol_address(
    result: Reg, place: str, anchor: str, live: Flags, execute_only: bool
) -> list[Instruction]:
    """`place` is a symbol and any offset. Only the load is position-independent."""
    if not execute_only:
        return [_load(result, from_anchor(place, anchor)), add_pc(result, anchor)]
    _require_dead(live, place)
    symbol, *written = re.split(r"(?=[+-])", place)
    offset = sum(map(int, written))
    # A relocation keeps its addend in the 8-bit immediate, so instructions add the offset.
    high, low = divmod(abs(offset), 256)
    if high > 255:
        raise BuilderError(f"the offset of {place} is over 65,535")
    change = "add" if offset > 0 else "sub"
    recipe: Recipe = [
        ("mov", f"#:upper8_15:{symbol}"),
        ("lsl", 8),
        ("add", f"#:upper0_7:{symbol}"),
        ("lsl", 8),
        ("add", f"#:lower8_15:{symbol}"),
        (change, high),
        ("lsl", 8),
        ("add", f"#:lower0_7:{symbol}"),
        (change, low),
    ]
    return _instructions(result, [step for step in recipe if step[1] != 0])


def _short(value: int, live: Flags) -> Recipe | None:
    """At most two instructions, which leave the live flags alone."""
    if live & Flags.NZ:
        return None
    zeros = _trailing_zeros(value)
    if value < 256:
        return [("mov", value)]
    if value ^ WORD < 256:
        return [("mov", value ^ WORD), ("mvn", None)]
    if value >> zeros < 256 and not live & Flags.C:
        return [("mov", value >> zeros), ("lsl", zeros)]
    if value <= 510 and not live:
        return [("mov", 255), ("add", value - 255)]
    return None


def _in_bytes(value: int) -> Recipe:
    """At most seven instructions."""
    if value < 256:
        return [("mov", value)]
    ways: list[Recipe] = []
    if zeros := _trailing_zeros(value):
        ways.append([*_in_bytes(value >> zeros), ("lsl", zeros)])
    if low := value & 0xFF:
        ways.append([*_in_bytes(value - low), ("add", low)])
    return min(ways, key=len)


def _trailing_zeros(value: int) -> int:
    return (value & -value).bit_length() - 1


def _require_dead(live: Flags, what: str) -> None:
    if live:
        raise BuilderError(
            f"in execute-only code, building {what} would change flags that are read later; "
            "put it into a register before they are set"
        )


def _instructions(result: Reg, recipe: Recipe) -> list[Instruction]:
    def operands(name: str, value: int | str | None) -> tuple[Reg | int | str, ...]:
        if value is None:
            return result, result
        return (result, result, value) if name == "lsl" else (result, value)

    return [Instruction(step[0], operands(*step), (result,), sets_flags=True) for step in recipe]


def _load(result: Reg, value: int | str) -> Instruction:
    return Instruction("ldr", (result, Literal(value)), (result,), loads=True)
