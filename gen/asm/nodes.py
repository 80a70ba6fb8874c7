"""Instructions with their registers, as the passes that order them see them."""

from collections.abc import Sequence
from dataclasses import dataclass

from falconet.asm.code import Assignment, Flags, Flow, Frame, Instruction, Memory, Reg
from falconet.asm.encoding import Encoding
from falconet.asm.timing import Timing
from falconet.timing.price import Price

# A set of resources is an integer: up to 32 registers, 32 words of the FPU, the flags, and then an
# encoding's hidden state.
FIRST_FLOAT, CONDITION_FLAGS, FIRST_HIDDEN = 32, 1 << 64, 65


@dataclass(frozen=True)
class Place:
    """Bytes at constant offsets from a register or, without one, from the stack pointer."""

    base: int | None
    start: int
    end: int

    @property
    def bank(self) -> int:
        """Equal for two words from one base that are a multiple of 8 bytes apart."""
        return 2 * (-1 if self.base is None else self.base) + (self.start >> 2 & 1)


@dataclass(frozen=True)
class Node:
    """One that is `wide` has no 16-bit encoding. That costs a cycle after `slows_wide`."""

    step: Instruction
    price: Price
    reads: int
    writes: int
    wide: bool
    accesses: bool
    stores: bool
    # It loads one register.
    single_load: bool
    slows_wide: bool
    place: Place | None

    def may_swap(self, other: "Node") -> bool:
        """Whether two neighbours have the same effect in either order."""
        if self.writes & (other.reads | other.writes) or self.reads & other.writes:
            return False
        if not (self.accesses and other.accesses and (self.stores or other.stores)):
            return True
        a, b = self.place, other.place
        return bool(a and b and a.base == b.base and (a.end <= b.start or b.end <= a.start))


def is_fixed(step: Instruction) -> bool:
    """Branches, labels, calls, entry and exit code, and what the builder knows nothing about."""
    has_variables = step.defs or step.uses or step.in_fpu
    return step.flow is not Flow.NEXT or step.fixed or not has_variables


def node_of(
    step: Instruction, live_flags: Flags, assignment: Assignment, encoding: Encoding, timing: Timing
) -> Node:
    def bits(registers: Sequence[Reg]) -> int:
        return sum({1 << assignment[reg] for reg in registers})

    wide = not any(form.fits(assignment) for form in encoding.forms(step, live_flags))
    facts = encoding.facts(step, assignment, 4 if wide else 2)
    reads, writes = (state << FIRST_HIDDEN for state in encoding.hidden_state(step))
    reads |= bits(step.uses) | facts.float_sources << FIRST_FLOAT
    writes |= bits(step.defs) | facts.float_results << FIRST_FLOAT
    place, single_load = None, False
    if isinstance(memory := step.operands[-1], Memory):
        single_load = step.loads and memory.size <= 4
        if isinstance(offset := memory.offset, int) and memory.mode == "offset":
            base = memory.base
            number = None if isinstance(base, Frame) else assignment[base]
            offset += base.offset if isinstance(base, Frame) else 0
            place = Place(number, offset, offset + memory.size)
    return Node(
        step,
        timing.price(facts),
        reads=reads | (CONDITION_FLAGS if step.reads else 0),
        writes=writes | (CONDITION_FLAGS if step.kills or step.sets_flags else 0),
        wide=wide,
        accesses=step.accesses_memory,
        stores=step.accesses_memory and not step.loads,
        single_load=single_load,
        slows_wide=single_load and timing.wide_stalls_after(step),
        place=place,
    )
