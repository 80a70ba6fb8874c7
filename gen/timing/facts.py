"""What a timing model needs to know of an instruction, in any instruction set."""

from dataclasses import dataclass
from enum import Enum, IntEnum, auto

NO_REGISTER = 32


class Kind(Enum):
    """Each instruction is of exactly one kind."""

    ALU = auto()
    NOP = auto()
    IF_THEN = auto()
    MULTIPLY = auto()
    LONG_MULTIPLY = auto()  # It gives the upper half of a 64-bit product.
    DIVIDE = auto()
    LOAD = auto()
    STORE = auto()
    LOAD_MANY = auto()
    STORE_MANY = auto()
    MOVE_TO_FLOAT = auto()
    MOVE_FROM_FLOAT = auto()
    MOVE_PAIR = auto()  # Two words between the core and the FPU, either way.
    FLOAT = auto()
    FLOAT_ADD = auto()
    FLOAT_MULTIPLY = auto()
    FLOAT_MULTIPLY_ADD = auto()
    FLOAT_DIVIDE = auto()


class Jump(IntEnum):
    """Where a branch gets its target, as in measure/hooks/instruction.h."""

    NONE = 0
    CONDITIONAL = 1
    DIRECT = 2
    REGISTER = 3
    MEMORY = 4


# What only a decoder can tell of an instruction.
MARKS = {
    "sum": "it adds, subtracts or copies, with no shifted operand",
    "shift": "it only shifts or rotates",
    "shifted": "it computes with a shifted register",
    "shifted_constant": "it computes with a constant that is encoded as a shifted byte",
    "bitfield": "it extracts, inserts, extends, reverses, counts or saturates bits",
    "simd": "it is of the DSP extension, and does not multiply",
    "double": "it computes in double precision",
    "sets_flags": "it writes condition flags",
    "reads_flags": "it reads them",
}
_DERIVED = {
    "any": "every instruction",
    "narrow": "it has 16 bits",
    "links": "it is a call",
    "indexed": "its address has a register as offset",
    "writes_back": "it moves its base register",
    "partial": "it loads or stores a byte or a halfword",
    "accumulates": "it adds a product to a register",
    "shifter": "an operand passes through the shifter first",
    "float_arithmetic": "it computes in the FPU",
}
_JUMPS = {jump: f"{jump.name.lower()}_branch" for jump in Jump if jump}
# The words by which a description picks instructions.
TRAITS = frozenset(
    (*(kind.name.lower() for kind in Kind), "branch", *_JUMPS.values(), *MARKS, *_DERIVED)
)


@dataclass(frozen=True)
class Facts:
    """It holds no cycle count. Each set of registers has one bit for each.

    An access is at `base + (index << shift) + offset`, or near it if it has many words.
    """

    size: int
    kind: Kind = Kind.ALU
    jump: Jump = Jump.NONE
    links: bool = False
    results: int = 0  # The core registers that are computed or loaded.
    sources: int = 0  # Those that are read, apart from `base` and `index`.
    shifted: int = 0  # The sources that pass through a shifter first.
    accumulators: int = 0  # The sources that are only added to a product.
    float_results: int = 0  # The FPU's registers, a word at a time.
    float_sources: int = 0
    marks: frozenset[str] = frozenset()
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

    @property
    def address_registers(self) -> int:
        return (1 << self.base | 1 << self.index) & ~(1 << NO_REGISTER)

    @property
    def traits(self) -> frozenset[str]:
        holds = {
            "any": True,
            self.kind.name.lower(): True,
            "branch": self.jump,
            _JUMPS.get(self.jump, "branch"): self.jump,
            "narrow": self.size == 2,
            "links": self.links,
            "indexed": self.index != NO_REGISTER,
            "writes_back": self.writes_back,
            "partial": self.width in (1, 2),
            "accumulates": self.accumulators,
            "shifter": self.shifted or "shifted_constant" in self.marks,
            "float_arithmetic": self.kind.name.startswith("FLOAT"),
        }
        return self.marks | {trait for trait, value in holds.items() if value}
