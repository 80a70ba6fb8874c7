"""Bit-interleaved Keccak rounds as a list of operations on 32-bit words.

A lane is two words: half 0 holds its even bits and half 1 its odd bits, so that a lane rotation
is two word rotations. Rotations are not carried out. Each word records how far it is still to be
rotated, and the barrel shifter lines up the second operand of whatever instruction reads it.

Nothing here knows of registers or memory; see schedule.py.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from falconet.asm import Module, Table
from falconet.tables import keccak

HALVES = ("even", "odd")


class Position(NamedTuple):
    """One half of lane (x, y)."""

    x: int
    y: int
    half: int

    @property
    def name(self) -> str:
        return f"a{self.x}{self.y}_{HALVES[self.half]}"

    @property
    def offset(self) -> int:
        """Its place in the state between calls, in bytes."""
        return 8 * (self.x + 5 * self.y) + 4 * self.half


POSITIONS = tuple(Position(x, y, half) for y in range(5) for x in range(5) for half in range(2))


@dataclass(frozen=True)
class Order:
    """The choices that change a round's loads and stores, but not its result.

    Half rows and half columns are numbered 2y + half and 2x + half. `summed_early` has a string for
    the even and one for the odd half, each with a group of five marks for every row. A word marked
    "x" is added to its column's parity as soon as chi has made it, so that theta need not load it.
    """

    half_rows: tuple[int, ...]
    half_columns: tuple[int, ...]
    summed_early: tuple[str, str]


@dataclass(eq=False)
class Word:
    """A value that becomes the true one when rotated left by `pending`.

    `age` counts the rounds since a round constant last fixed this rotation. An XOR keeps the
    rotation of its younger operand, which makes every round end with the same rotations.
    """

    name: str
    pending: int = 0
    age: int = 0
    of_state: bool = False


@dataclass(frozen=True)
class Operation:
    """`result` is the first operand combined with the last, which is rotated right by `amount`.

    "constant" instead fetches the word at byte `amount` from its operand.
    """

    kind: Literal["eor", "bic", "ror", "constant"]
    result: Word
    operands: tuple[Word, ...]
    amount: int = 0
    heading: str = ""


@dataclass
class State:
    """The words between two rounds, and the parities begun for the next, by half column."""

    words: dict[Position, Word] = field(default_factory=dict)
    sums: dict[int, Word] = field(default_factory=dict)


def source_of(target: Position) -> tuple[Position, int]:
    """The word that rho and pi bring to `target`, and how far they rotate it to the left."""
    x, y = (target.x + 3 * target.y) % 5, target.x
    distance = keccak.rotation_offsets()[x + 5 * y]
    return Position(x, y, (target.half - distance) % 2), (distance + 1 - target.half) // 2


_SOURCES = {position: source_of(position) for position in POSITIONS}


def neighbours_of(column: int) -> tuple[int, int, int]:
    """The two half columns whose parities theta adds to this one, and the second's left rotation.

    Rotating a lane by one swaps its halves and rotates the new even one.
    """
    return (column - 2) % 10, ((column + 2) % 10) ^ 1, 1 - column % 2


def add_round_constants(module: Module) -> Table:
    return module.table(
        "falconet_keccak_interleaved_constants",
        keccak.interleaved_constants(),
        doc="What iota adds in each round: the even bits, then the odd bits.",
    )


class Rounds:
    """Collects the operations of consecutive rounds."""

    def __init__(self, order: Order, *, defer: bool) -> None:
        self.operations: list[Operation] = []
        self.constants = Word("constants")
        self._order = order
        self._defer = defer
        self._early = {p for p in POSITIONS if order.summed_early[p.half].split()[p.y][p.x] == "x"}
        self._heading = ""
        self._constant_offset = 0

    def take_operations(self) -> list[Operation]:
        """The operations since the last call."""
        taken, self.operations = self.operations, []
        return taken

    def begin_sums(self, words: Mapping[Position, Word]) -> State:
        """The state before the first round, with the partial parities that a round hands on."""
        state = State(dict(words))
        for half_row in self._order.half_rows:
            for x in range(5):
                self._sum_early(state, Position(x, *divmod(half_row, 2)))
        return state

    def round(self, state: State) -> State:
        """Append one round."""
        effects = self._theta_effects(state)
        following = State()
        for half_row in self._order.half_rows:
            y, half = divmod(half_row, 2)
            self._heading = f"Row {y}, {HALVES[half]} bits: theta, rho, pi and chi."
            targets = [Position(x, y, half) for x in range(5)]
            row = [self._theta_rho_pi(state, effects, target) for target in targets]
            constant = self._constant(half) if y == 0 else None
            for x, target in enumerate(targets):
                mask = self._combine("bic", "mask", row[(x + 2) % 5], row[(x + 1) % 5])
                word = self._xor(target.name, row[x], mask)
                if constant and x == 0:
                    word = self._combine("eor", target.name, constant, word)
                word.age += 1
                word.of_state = True
                following.words[target] = word
                self._sum_early(following, target)
        self._constant_offset += 8
        return following

    def _theta_effects(self, state: State) -> dict[int, Word]:
        """What theta adds to each half column."""
        self._heading = "Theta: the column parities, and what they add to their neighbours."
        parities: dict[int, Word] = {}
        effects: dict[int, Word] = {}
        for column in self._order.half_columns:
            x, half = divmod(column, 2)
            terms = [state.sums[column]] if column in state.sums else []
            positions = (Position(x, y, half) for y in range(5))
            terms += [state.words[place] for place in positions if place not in self._early]
            total = terms[0]
            for term in terms[1:]:
                total = self._xor(f"c{x}_{HALVES[half]}", total, term)
            parities[column] = total
            for target in range(10):
                left, right, turn = neighbours_of(target)
                if target not in effects and left in parities and right in parities:
                    name = f"d{target // 2}_{HALVES[target % 2]}"
                    effects[target] = self._xor(name, parities[left], parities[right], turn=turn)
        return effects

    def _theta_rho_pi(self, state: State, effects: Mapping[int, Word], target: Position) -> Word:
        source, distance = _SOURCES[target]
        name = f"b{target.x}"
        word = self._combine("eor", name, effects[2 * source.x + source.half], state.words[source])
        word.pending = (word.pending + distance) % 32
        if self._defer or not word.pending:
            return word
        rotated = Word(name)
        self._append("ror", rotated, (word,), -word.pending % 32)
        return rotated

    def _constant(self, half: int) -> Word:
        word = Word("round_constant", age=-1)
        self._append("constant", word, (self.constants,), self._constant_offset + 4 * half)
        return word

    def _sum_early(self, state: State, position: Position) -> None:
        if position in self._early:
            column, word = 2 * position.x + position.half, state.words[position]
            if column in state.sums:
                word = self._xor(f"c{position.x}_{HALVES[position.half]}", state.sums[column], word)
            state.sums[column] = word

    def _xor(self, name: str, first: Word, second: Word, *, turn: int = 0) -> Word:
        """`first` XOR `second`, the latter rotated left by `turn`."""
        if not self._defer or first.age <= second.age:
            return self._combine("eor", name, first, second, turn)
        result = self._combine("eor", name, second, first, -turn)
        result.pending = (result.pending + turn) % 32
        return result

    def _combine(
        self, kind: Literal["eor", "bic"], name: str, first: Word, second: Word, turn: int = 0
    ) -> Word:
        result = Word(name, first.pending, first.age)
        self._append(kind, result, (first, second), (first.pending - second.pending - turn) % 32)
        return result

    def _append(
        self,
        kind: Literal["eor", "bic", "ror", "constant"],
        result: Word,
        operands: tuple[Word, ...],
        amount: int,
    ) -> None:
        self.operations.append(Operation(kind, result, operands, amount, self._heading))
        self._heading = ""


def resting_words(order: Order, *, defer: bool) -> dict[Position, Word]:
    """The state's layout between calls: words whose pending rotations a round leaves as is."""
    shape = dict.fromkeys(POSITIONS, (0, keccak.ROUNDS))
    for _ in range(keccak.ROUNDS):
        words = {p: Word(p.name, *shape[p], of_state=True) for p in POSITIONS}
        rounds = Rounds(order, defer=defer)
        after = rounds.round(rounds.begin_sums(words)).words
        previous, shape = shape, {p: (word.pending, word.age) for p, word in after.items()}
        if shape == previous:
            return words
    raise AssertionError("the deferred rotations do not settle")
