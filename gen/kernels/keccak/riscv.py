"""Keccak-f[1600] and its block functions for RV32IMC; see docs/kernels/keccak.md.

Rounds go from the state to a copy on the stack and back. The registers hold theta's ten effects,
the next round's ten parities and a half row, so a round loads and stores each word at most once.
"""

from dataclasses import dataclass

from falconet.asm import Frame, Reg, Table
from falconet.asm import Module as AnyModule
from falconet.isa.riscv.builder import Kernel, Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.keccak import common
from falconet.kernels.keccak.common.blocks import STATE_BYTES, offset_of
from falconet.kernels.keccak.complement import INVERTED_LANES, chi_of
from falconet.kernels.keccak.rounds import HALVES, POSITIONS, Position, neighbours_of, source_of
from falconet.tables import keccak

# The order of the rows, for the even and then the odd bits. Five parities are begun only with the
# odd bits. Until then their registers hold the last half row of the round before, and this order
# reads all of that in time.
ROWS = ((0, 1, 2, 3, 4), (3, 0, 1, 4, 2))
CARRIED = [Position(x, ROWS[1][-1], 1) for x in range(5)]
INVERTED = [place for place in POSITIONS if (place.x, place.y) in INVERTED_LANES]


@dataclass
class Held:
    """What passes in registers from round to round. The parities are by half column."""

    parities: dict[int, Reg]
    words: dict[Position, Reg]

    def in_order(self) -> list[Reg]:
        return [*(self.parities[i] for i in range(10)), *(self.words[p] for p in CARRIED)]


def permutation(k: Kernel, constants: Table, rounds: int) -> None:
    """Keccak-f[1600], in place.

    Layout: word x + 5y holds the even bits of lane (x, y), and word 25 + x + 5y its odd bits.
            During the rounds, lanes 1, 2, 8, 12, 17 and 20 are inverted.
    Names:  a is the state, and d what theta adds to a column.
    Timing: no branch or address depends on the state.
    """
    (state,) = k.arguments("state")
    copy = k.frame(STATE_BYTES)
    held = _enter(k, state)
    pointer = k.address(constants)
    end = k.stash(k.add(pointer, 8 * keccak.ROUNDS))
    other = k.mov(k.address(copy)) if rounds == 1 else None
    last = k.register("end")
    with k.repeat_while("ne", pointer, last):
        after = _round(k, held, state, other or copy, (pointer, 0))
        if other:
            k.comment("The two buffers trade places.")
            written = k.mov(other)
            k.mov(state, into=other)
            k.mov(written, into=state)
        else:
            after = _round(k, after, copy, state, (pointer, 8))
        for value, variable in zip(after.in_order(), held.in_order(), strict=True):
            k.mov(value, into=variable)
        k.add(pointer, 8 * rounds, into=pointer)
        k.unstash(end, into=last)
    _leave(k, state, held)


def _enter(k: Kernel, state: Reg) -> Held:
    k.comment("Invert six lanes. Each round sums the next one's parities; do so for the first.")
    held = Held({}, {})
    for position in POSITIONS:
        word = k.ldr(state, offset_of(position))
        if position in INVERTED:
            word = k.mvn(word)
        _hand_on(k, held, position, word, state if position in INVERTED else None)
    return held


def _leave(k: Kernel, state: Reg, held: Held) -> None:
    k.comment("Store the last half row, and invert the six lanes again.")
    for position in dict.fromkeys((*CARRIED, *INVERTED)):
        word = held.words.get(position) or k.ldr(state, offset_of(position))
        k.str(k.mvn(word) if position in INVERTED else word, state, offset_of(position))


def _round(
    k: Kernel, held: Held, source: Reg | Frame, target: Reg | Frame, constant: tuple[Reg, int]
) -> Held:
    k.comment("Theta: what the parities add to their neighbours.")
    effects = {}
    # Each step shares a parity with the one before, which frees its register.
    for column in (0, 5, 8, 3, 6, 1, 4, 9, 2, 7):
        left, right, turn = neighbours_of(column)
        turned = k.ror(held.parities[right], 31) if turn else held.parities[right]
        name = f"d{column // 2}_{HALVES[column % 2]}"
        effects[column] = k.eor(turned, held.parities[left], comment=name)

    following = Held({}, {})
    for half, rows in enumerate(ROWS):
        for y in rows:
            k.comment(f"Row {y}, {HALVES[half]} bits: theta, rho, pi and chi.")
            row = []
            for x in range(5):
                origin, distance = source_of(Position(x, y, half))
                word = held.words.get(origin)
                word = word or k.ldr(source, offset_of(origin), comment=origin.name)
                word = k.eor(word, effects[2 * origin.x + origin.half])
                row.append(k.ror(word, -distance % 32) if distance % 32 else word)
            chi = chi_of(y)
            for index, (x, uses_or) in enumerate((*chi.before, *chi.after)):
                if index == len(chi.before):
                    row[chi.flipped] = k.mvn(row[chi.flipped])
                mask = (k.orr if uses_or else k.and_)(row[(x + 1) % 5], row[(x + 2) % 5])
                word = k.eor(mask, row[x])
                if x == y == 0:
                    word = k.eor(word, k.ldr(constant[0], constant[1] + 4 * half, comment="iota"))
                _hand_on(k, following, Position(x, y, half), word, target)
    return following


def _hand_on(
    k: Kernel, held: Held, position: Position, word: Reg, target: Reg | Frame | None
) -> None:
    """Add a word to its parity, and keep it for the next round: in a register, or in `target`."""
    if position in CARRIED:
        held.words[position] = word
    elif target:
        k.str(word, target, offset_of(position), comment=position.name)
    column = 2 * position.x + position.half
    held.parities[column] = k.eor(held.parities[column], word) if column in held.parities else word


def describe(_: Setting, knobs: Knobs) -> AnyModule:
    return common.describe_with(lambda doc, goal: Module(doc, optimize=goal), permutation, knobs)


IMPLEMENTATION = Implementation(
    isa="riscv", knobs=common.KNOBS, presets=common.PRESETS, describe=describe
)
