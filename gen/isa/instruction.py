"""One instruction of any instruction set: its text, and the facts that price it."""

from dataclasses import dataclass
from enum import IntEnum

NO_REGISTER = 32


@dataclass(frozen=True)
class Instruction:
    """What a decoder gives. `name` is the mnemonic without suffixes; empty for no instruction."""

    size: int
    name: str
    mnemonic: str
    text: str

    @property
    def operands(self) -> list[str]:
        return self.text.split(", ") if self.text else []

    def __str__(self) -> str:
        return f"{self.mnemonic} {self.text}".strip()


class Kind(IntEnum):
    """Classes of instructions that are timed alike, as in measure/hooks/instruction.h."""

    ALU = 0
    MOVE_PAIR = 1
    LOAD = 2
    STORE = 3
    LOAD_MANY = 4
    STORE_MANY = 5
    IF_THEN = 6
    DIVIDE = 7
    FLOAT_MULTIPLY_ADD = 8
    FLOAT_DIVIDE = 9
    MULTIPLY = 10
    LONG_MULTIPLY = 11  # It gives the upper half of a 64-bit product.


class Jump(IntEnum):
    """Where a branch gets its target, as in measure/hooks/instruction.h."""

    NONE = 0
    CONDITIONAL = 1
    DIRECT = 2
    REGISTER = 3
    MEMORY = 4


@dataclass(frozen=True)
class Facts:
    """What a timing model needs to know of an instruction. It holds no cycle count.

    An access is at `base + (index << shift) + offset`, or near it if it has many words.
    """

    size: int
    kind: Kind = Kind.ALU
    jump: Jump = Jump.NONE
    links: bool = False
    results: int = 0  # One bit for each core register that is computed or loaded.
    sources: int = 0  # One bit for each that is read, apart from `base` and `index`.
    count: int = 0  # Words moved, or instructions under an `it`.
    width: int = 0  # Bytes of a single load or store.
    base: int = NO_REGISTER
    index: int = NO_REGISTER
    shift: int = 0
    offset: int = 0
    writes_back: bool = False
    needs_alignment: bool = False  # Every core faults unless the base is a multiple of 4.

    def changes(self, register: int) -> bool:
        return bool(self.results >> register & 1) or (self.writes_back and self.base == register)
