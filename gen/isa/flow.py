"""An instruction as a few steps on secret bits. check/hooks/instruction.h has the same numbers.

A slot is anything but memory that can hold a secret. An instruction set numbers its registers
below REGISTER_SLOTS. The flags follow; an instruction set without flags leaves them unused.
"""

from dataclasses import dataclass, field
from enum import IntEnum, auto

REGISTER_SLOTS = 48
FLAG_N, FLAG_Z, FLAG_C, FLAG_V = range(REGISTER_SLOTS, REGISTER_SLOTS + 4)
FLAGS_GE, FLOAT_FLAGS, FLOAT_STATUS = range(FLAG_V + 1, FLAG_V + 4)
CONSTANT, ZERO, ONE, FIRST_TEMPORARY = range(FLOAT_STATUS + 1, FLOAT_STATUS + 5)
SLOTS = 64
ALL_BITS = 0xFFFFFFFF


class UnknownInstruction(Exception):
    """There is no rule for how secrets flow through it."""


class Operation(IntEnum):
    MOVE = 0
    AND = auto()
    OR = auto()
    XOR = auto()
    SHIFT_LEFT = auto()
    SHIFT_RIGHT = auto()
    SHIFT_SIGNED = auto()
    ROTATE = auto()
    ADD = auto()
    SUBTRACT = auto()
    BELOW = auto()
    SET_SECRET = auto()
    ADD_SECRET = auto()
    COMPLAIN = auto()
    LOAD = auto()
    LOAD_SIGNED = auto()
    STORE = auto()
    REQUIRE_PUBLIC = auto()


class Problem(IntEnum):
    SECRET_BRANCH = 0
    SECRET_ADDRESS = auto()
    SECRET_CONDITION = auto()
    SECRET_DIVISION = auto()
    SECRET_FLOAT = auto()
    UNALIGNED = auto()
    STRAY_READ = auto()
    STRAY_WRITE = auto()
    CLOBBERED = auto()
    STACK_UNALIGNED = auto()
    FLOAT_MODE = auto()
    SECRET_MULTIPLY = auto()
    SECRET_LONG_MULTIPLY = auto()


class Role(IntEnum):
    PLAIN = 0
    ENTRY = auto()
    DECLASSIFY = auto()
    DECLASSIFY_BYTES = auto()


@dataclass(frozen=True)
class Constant:
    value: int


# A slot's number, or a constant.
Operand = int | Constant


@dataclass(frozen=True)
class Step:
    operation: Operation
    out: int = FIRST_TEMPORARY
    a: int = ZERO
    b: int = ZERO
    c: int = ZERO
    sets_nz: bool = False
    sets_cv: bool = False
    constant: int = 0


@dataclass(frozen=True)
class Access:
    """`length` bytes from base + (index << shift) + offset."""

    base: int = ZERO
    index: int = ZERO
    shift: int = 0
    offset: int = 0
    length: int = 0
    alignment: int = 1
    stores: bool = False
    writes_back: bool = False


def slot_mask(slots: set[int]) -> int:
    return sum(1 << slot for slot in slots if slot < CONSTANT)


@dataclass
class Flow:
    """What one instruction does. If it touches no memory and all that it reads is public, its steps
    are skipped, and all that it writes becomes public.
    """

    steps: list[Step] = field(default_factory=list)
    reads: set[int] = field(default_factory=set)
    writes: set[int] = field(default_factory=set)
    access: Access = field(default_factory=Access)
    rounds: bool = False
    # For an `it`: the flags that it tests, and the number of instructions under it.
    condition: set[int] = field(default_factory=set)
    conditional_count: int = 0
    _temporaries: int = 0

    def temporary(self) -> int:
        slot = FIRST_TEMPORARY + self._temporaries
        self._temporaries += 1
        assert slot < SLOTS, "out of temporaries"
        return slot

    def compute(
        self,
        operation: Operation,
        a: Operand,
        b: Operand = ZERO,
        c: int = ZERO,
        *,
        out: int | None = None,
        sets_nz: bool = False,
        sets_cv: bool = False,
    ) -> int:
        """Follow each bit. Returns `out`, by default a new temporary."""
        if isinstance(a, Constant) and isinstance(b, Constant):
            a = self.compute(Operation.MOVE, a)
        constant = next((x.value & ALL_BITS for x in (a, b) if isinstance(x, Constant)), 0)
        a, b = (CONSTANT if isinstance(x, Constant) else x for x in (a, b))
        # The hook runs first, so the emulator still has the old value of what a step has written.
        assert not self.writes & {a, b, c} - set(range(CONSTANT, SLOTS)), "read after write"
        if out is None:
            out = self.temporary()
        self.reads |= {a, b, c}
        self.writes.add(out)
        self.writes |= {FLAG_N, FLAG_Z} if sets_nz else set()
        self.writes |= {FLAG_C, FLAG_V} if sets_cv else set()
        self.steps.append(Step(operation, out, a, b, c, sets_nz, sets_cv, constant))
        return out

    def mix(self, inputs: list[int], outputs: list[int], bits: int = ALL_BITS) -> None:
        """One secret bit in anything that the instruction reads makes these bits secret."""
        self.reads.update(inputs)
        self.writes.update(outputs)
        for out in outputs:
            width = 1 if FLAG_N <= out <= FLAG_V else bits
            self.steps.append(Step(Operation.SET_SECRET, out, constant=width))

    def forbid(self, inputs: list[int], problem: Problem) -> None:
        """Report a secret in anything that the instruction reads."""
        self.reads.update(inputs)
        self.steps.append(Step(Operation.COMPLAIN, constant=problem))

    def allow(self, problem: Problem) -> None:
        """Take back `forbid`, for a core on which this is harmless."""
        complaint = Step(Operation.COMPLAIN, constant=problem)
        self.steps = [step for step in self.steps if step != complaint]

    def transfer(self, access: Access, slots: list[int], *, signed: bool = False) -> None:
        """Load or store these slots, which share the bytes of the access equally."""
        self.access = access
        width = access.length // len(slots)
        for slot in slots:
            if access.stores:
                self.steps.append(Step(Operation.STORE, a=slot, constant=width))
            else:
                load = Operation.LOAD_SIGNED if signed else Operation.LOAD
                self.steps.append(Step(load, slot, constant=width))
                self.writes.add(slot)
        if access.writes_back:
            self.writes.add(access.base)  # It moves by a constant, so it stays as secret as it was.

    def require_public(self, slot: int, problem: Problem) -> None:
        self.steps.append(Step(Operation.REQUIRE_PUBLIC, a=slot, constant=problem))
