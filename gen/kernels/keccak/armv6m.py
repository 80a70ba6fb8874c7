"""Keccak-f[1600] and its block functions for Armv6-M; see docs/kernels/keccak.md.

Rounds go from the state to a copy on the stack and back. That lets each half row be stored by one
`stm`, and the parities be read by `ldm`.
"""

from falconet.asm import Frame, Reg, Slot, Table
from falconet.asm import Module as AnyModule
from falconet.asm.code import Goal
from falconet.isa.thumb.builder.armv6m import Kernel, Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.keccak import common
from falconet.kernels.keccak.common.blocks import STATE_BYTES, offset_of
from falconet.kernels.keccak.rounds import HALVES, Position, neighbours_of, source_of
from falconet.tables import keccak

# The greatest offset of a load from a base other than sp.
REACH = 124


class Source:
    """The buffer that a round reads. A pointer does not reach all of it, so it moves."""

    def __init__(self, k: Kernel, base: Reg | Frame) -> None:
        self._k = k
        self.frame = base if isinstance(base, Frame) else None
        self.pointer = k.address(base) if isinstance(base, Frame) else base
        self._at = 0

    def next_words(self, count: int) -> tuple[Reg, ...]:
        self._at += 4 * count
        return self._k.ldm(self.pointer, count, writeback=True)

    def reaches(self, position: Position) -> bool:
        return self.frame is not None or 0 <= offset_of(position) - self._at <= REACH

    def load(self, position: Position) -> Reg:
        offset = offset_of(position)
        if self.frame:
            return self._k.ldr(self.frame, offset, comment=position.name)
        if not self.reaches(position):
            self.move_to(0 if offset < self._at else STATE_BYTES - 4 - REACH)
        return self._k.ldr(self.pointer, offset - self._at, comment=position.name)

    def move_to(self, offset: int) -> Reg:
        self._k.add(self.pointer, offset - self._at, into=self.pointer)
        self._at = offset
        return self.pointer


def permutation(k: Kernel, constants: Table, rounds: int) -> None:
    """Keccak-f[1600], in place.

    Layout: word x + 5y holds the even bits of lane (x, y), and word 25 + x + 5y its odd bits.
    Names:  a is the state, and d what theta adds to a column.
    Timing: no branch or address depends on the state.
    """
    (state,) = k.arguments("state")
    copy = k.frame(STATE_BYTES)
    next_constant = k.stash(k.address(constants), k.slot(on_stack=True))
    waiting = k.stash(state if rounds == 2 else k.address(copy), k.slot(on_stack=True))
    with k.repeat_while("ne"):
        source = Source(k, state)
        effects = _theta(k, source)
        target = k.mov(k.address(copy)) if rounds == 2 else k.unstash(waiting)
        _rows(k, source, effects, target, next_constant)
        if rounds == 2:
            source = Source(k, copy)
            effects = _theta(k, source)
            target = k.unstash(waiting)
            _rows(k, source, effects, target, next_constant)
        else:
            k.comment("The two buffers trade places.")
            k.stash(source.move_to(0), waiting)
        k.sub(target, STATE_BYTES, into=state)
        k.comment("Go on until the round constants are used up.")
        k.cmp(k.unstash(next_constant), k.address(constants, 8 * keccak.ROUNDS))


def _parities(k: Kernel, source: Source) -> list[Reg]:
    """Of the next 25 words, by column."""
    sums = list(source.next_words(5))
    for first in range(5, 25, 2):
        for index, word in enumerate(source.next_words(2), first):
            sums[index % 5] = k.eor(sums[index % 5], word)
    return sums


def _theta(k: Kernel, source: Source) -> dict[int, Reg | Slot]:
    """What theta adds to each half column: even ones in high registers, odd ones on the stack."""
    k.comment("Theta: the column parities, and what they add to their neighbours.")
    parities = {2 * x: k.high(parity) for x, parity in enumerate(_parities(k, source))}
    parities |= {2 * x + 1: parity for x, parity in enumerate(_parities(k, source))}
    effects: dict[int, Reg | Slot] = {}
    for column in range(1, 10, 2):
        left, right, _ = neighbours_of(column)
        effect = k.eor(k.mov(parities[right]), parities[left], comment=f"d{column // 2}_odd")
        # A round that reads through sp has a low register to spare.
        stays = source.frame is not None and column == 9
        effects[column] = effect if stays else k.stash(effect, k.slot(on_stack=True))
    count = k.constant(31)
    for column in range(1, 10, 2):
        parities[column] = k.ror(parities[column], count)
    for column in range(0, 10, 2):
        left, right, _ = neighbours_of(column)
        effect = k.eor(parities[right], k.mov(parities[left]), comment=f"d{column // 2}_even")
        effects[column] = k.high(effect)
    return effects


def _rows(
    k: Kernel, source: Source, effects: dict[int, Reg | Slot], target: Reg, next_constant: Slot
) -> None:
    """Theta's effects, rho, pi, chi and iota. `target` ends up past the buffer that it fills."""
    for half in range(2):
        for y in range(5):
            k.comment(f"Row {y}, {HALVES[half]} bits: theta, rho, pi and chi.")
            origins = {x: source_of(Position(x, y, half)) for x in range(5)}
            row: dict[int, Reg] = {}
            for x in sorted(origins, key=lambda x: not source.reaches(origins[x][0])):
                origin, distance = origins[x]
                word, effect = source.load(origin), effects[2 * origin.x + origin.half]
                word = k.eor(word, k.unstash(effect) if isinstance(effect, Slot) else effect)
                row[x] = k.ror(word, -distance % 32)
            results = _chi(k, row)
            if y == 0:
                _iota(k, results[0], next_constant, half)
            ascending = [k.pin(word, f"r{x + 1}") for x, word in enumerate(results)]
            k.stm(target, ascending, writeback=True)


def _chi(k: Kernel, row: dict[int, Reg]) -> list[Reg]:
    """Chi with a single copy, although each instruction overwrites an operand.

    Result x needs word x + 1 only where word x + 2 is set, and there result x + 1 equals it. So in
    this order each word is dead once it has been masked.
    """
    results: dict[int, Reg] = {}
    for x in (0, 3, 1, 4, 2):
        near = (x + 1) % 5
        results[x] = k.eor(k.bic(row[(x + 2) % 5], results.get(near, row[near])), row[x])
    return [results[x] for x in range(5)]


def _iota(k: Kernel, word: Reg, next_constant: Slot, half: int) -> None:
    """Only one register is free, so the pointer moves on before the constant takes its place."""
    pointer = k.unstash(next_constant, comment="iota")
    if half == 1:
        k.stash(k.add(pointer, 8, into=pointer), next_constant)
        k.sub(pointer, 4, into=pointer)
    k.eor(word, k.ldr(pointer), into=word)


def describe(setting: Setting, knobs: Knobs) -> AnyModule:
    def start(doc: str, goal: Goal) -> Module:
        return Module(doc, optimize=goal, execute_only=setting.execute_only)

    return common.describe_with(start, permutation, knobs)


IMPLEMENTATION = Implementation(
    avoids=("thumb2",), knobs=common.KNOBS, presets=common.PRESETS, describe=describe
)
