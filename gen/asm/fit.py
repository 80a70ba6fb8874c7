"""Register allocation that spills: fits any number of live values into the registers there are."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from falconet.asm.allocate import Constraints, check
from falconet.asm.coalesce import LooseConstraints, WeighedColouring, merge_copies
from falconet.asm.code import (
    BuilderError,
    Flags,
    Frame,
    Goal,
    Home,
    Instruction,
    Memory,
    Outer,
    Reg,
    Registers,
    Slot,
)
from falconet.asm.concessions import Concessions
from falconet.asm.encoding import Encoding
from falconet.asm.homes import place_homes
from falconet.asm.liveness import Liveness
from falconet.asm.program import Program, loops_in
from falconet.asm.shuffle import resolve_shuffles, with_shuffles
from falconet.asm.spill import spill, stash, unstash
from falconet.asm.timing import Timing
from falconet.asm.webs import split_into_webs

# Bounds the variables coloured in all attempts with one set of registers.
COLOURING_EFFORT = 2000
MOST_ATTEMPTS = 12
# Entry code moves the stack pointer in short steps, so it would grow without a bound.
MOST_LOCAL_BYTES = 8192


@dataclass(frozen=True)
class Room:
    """Where an instruction set can keep values.

    `main` are the registers for computation, in the order in which they are taken into use. The
    first `at_once` are there from the start. `outer` has a price for each other register (see
    place_homes). A load or store reaches `frame_reach` bytes above the stack pointer.
    """

    registers: Registers
    main: Sequence[int]
    at_once: int
    frame_reach: int
    outer: Mapping[int, int] = field(default_factory=dict)

    def is_main(self, reg: Reg) -> bool:
        return not isinstance(reg, Outer) if reg.pin is None else reg.pin in self.main


@dataclass(frozen=True)
class Fitted:
    """Code with its registers. From sp upwards lie `spill_bytes` of words, and then the frames."""

    liveness: Liveness
    assignment: dict[Reg, int]
    words: Mapping[Reg, int]
    spill_bytes: int
    local_bytes: int

    def steps(self, stack_bytes: int) -> Iterator[tuple[Instruction, Flags]]:
        """The instructions with their live flags. Idle copies go, and frames count from sp.

        Stashes become copies, or keep their names and get a stack word as their second operand.
        """

        def from_sp(frame: Frame) -> Frame:
            return Frame(frame.offset + (stack_bytes if frame.of_caller else self.spill_bytes))

        notes: list[str] = []
        for original in self.liveness.code:
            step = original.copy()
            notes += step.notes
            match step.operands:
                case (value, Home() as home) if home in self.words:
                    step.operands = (value, Memory(Frame(4 * self.words[home])))
                    step.loads = step.mnemonic == "unstash"
                    step.defs, step.uses = (step.defs, ()) if step.loads else ((), step.uses)
                case (_, Home()):
                    step.mnemonic, step.operands = "mov", (*step.defs, *step.uses)
                case (value, Memory(Frame() as frame) as memory):
                    step.operands = (value, replace(memory, base=from_sp(frame)))
                case (value, Frame() as frame):
                    step.operands = (value, from_sp(frame))
            if step.is_copy and self.assignment[step.defs[0]] == self.assignment[step.uses[0]]:
                continue
            step.notes, notes = notes, []
            yield step, self.liveness.flags_after(original)


@dataclass(frozen=True)
class Fitter:
    room: Room
    encoding: Encoding
    timing: Timing
    goal: Goal

    def fit(self, program: Program, frame_bytes: int) -> Fitted:
        """Spilled words push the frames up, and a store that then falls short needs a register."""
        program = _with_homes(program)
        below = 0
        while True:
            reach = self.room.frame_reach - below
            fitted = self._fit(_with_far_stores(program, reach), frame_bytes)
            farthest = max(map(_frame_store_offset, fitted.liveness.code))
            if farthest < 0 or farthest + fitted.spill_bytes <= self.room.frame_reach:
                return fitted
            below = fitted.spill_bytes

    def _fit(self, program: Program, frame_bytes: int) -> Fitted:
        liveness, assignment = self._spill_and_colour(program)
        rules = self._rules(liveness, main=False)
        placed, words = place_homes(rules, self.room.outer)
        spill_bytes = 4 * (max(words.values(), default=-1) + 1)
        if spill_bytes - 4 > self.room.frame_reach:
            raise BuilderError(
                f"{spill_bytes // 4} words wait on the stack at once, and loads reach "
                f"{self.room.frame_reach // 4 + 1}; keep some in a frame"
            )
        spill_bytes += spill_bytes % 8 if frame_bytes else 0
        local_bytes = spill_bytes + frame_bytes
        if local_bytes > MOST_LOCAL_BYTES:
            raise BuilderError(f"a frame of {local_bytes} bytes is over {MOST_LOCAL_BYTES}")
        return Fitted(liveness, assignment | placed, words, spill_bytes, local_bytes)

    def _spill_and_colour(self, program: Program) -> tuple[Liveness, dict[Reg, int]]:
        """Pins and loops can defeat colouring even so. Then it starts again, with concessions."""
        is_main = self.room.is_main
        unspilled = Liveness(split_into_webs(Liveness(program))[0])
        conceded = Concessions()
        spills: dict[int, Liveness] = {}
        while True:
            if len(conceded.banished) not in spills:
                spilled = spill(unspilled, len(self.room.main), is_main, conceded.banished)
                spills[len(conceded.banished)] = _without_idle_spills(spilled)
            liveness = spills[len(conceded.banished)]
            if conceded.shuffled:
                shuffled = with_shuffles(liveness, conceded.shuffled, is_main)
                liveness = Liveness(shuffled, strict=False)
            webs, former = split_into_webs(liveness)
            liveness = Liveness(webs, strict=False)
            variables = list(filter(is_main, liveness.variables))
            refused = {reg for reg in variables if former[reg] in conceded.unmerged}
            if names := merge_copies(Constraints(liveness, variables), refused):
                liveness = Liveness(_renamed(webs, names), strict=False)
            rules = self._rules(liveness, main=True)
            found = self._colour(rules)
            if isinstance(found, list):
                conceded.add(found, rules, names, former, self.goal)
            elif conceded.shuffled:
                return Liveness(resolve_shuffles(liveness, found), strict=False), found
            else:
                return liveness, found

    def _rules(self, liveness: Liveness, *, main: bool) -> Constraints:
        variables = [reg for reg in liveness.variables if self.room.is_main(reg) == main]
        rules = LooseConstraints(liveness, variables)
        rules.check_pins(self.room.registers)
        rules.add_wishes(self.encoding, self.timing, self.goal)
        return rules

    def _colour(self, rules: Constraints) -> dict[Reg, int] | list[Reg]:
        """A register for each variable, from as few as can be found; or those that have none."""
        main = self.room.main
        pinned = (reg.pin for reg in rules.variables if reg.pin is not None)
        given = dict.fromkeys((*main[: self.room.at_once], *pinned))
        preference = list(given | dict.fromkeys(main))
        attempts = min(MOST_ATTEMPTS, 2 + COLOURING_EFFORT // (1 + len(rules.variables)))
        # What lives across a call has the least choice. Then come subroutines, and the rest
        # in program order.
        kept = set(main) - set(self.room.registers.caller_saved)
        urgent = [
            reg
            for reg in rules.variables
            if len({other.pin for other in rules.conflicts[reg]} - {None}) >= len(main) - len(kept)
        ]
        program = rules.liveness.program
        inner = (reg for touched in program.touched().values() for reg in touched)
        usual = [*filter(self.room.is_main, inner), *rules.variables]
        fewest: list[Reg] = []
        for size in range(min(max(rules.pressure, len(given)), len(main)), len(main) + 1):
            for _ in range(attempts if size == len(main) else 1 + attempts // 4):
                colouring = WeighedColouring(rules, preference[:size])
                sequence = iter(dict.fromkeys((*urgent, *usual)))
                stuck = []
                while reg := colouring.fill(sequence):
                    stuck.append(reg)
                if not stuck:
                    colouring.polish()
                    check(rules, main, colouring.of)
                    return colouring.of
                urgent = stuck + urgent
                fewest = min(stuck, fewest or stuck, key=len)
        return fewest


def _renamed(program: Program, names: Mapping[Reg, Reg]) -> Program:
    return program.rewritten(lambda step: [step.renamed(names)])


def _with_homes(program: Program) -> Program:
    """Makes each slot a variable, and counts the loops that a description built from branches."""
    homes: dict[Slot, Home] = {}

    def change(step: Instruction) -> list[Instruction]:
        match step.operands:
            case (Reg() as value, Slot() as slot):
                home = homes.setdefault(slot, Home("a slot", on_stack=slot.on_stack))
                access = (stash if step.mnemonic == "stash" else unstash)(value, home)
                return [replace(access, comment=step.comment)]
        return [step]

    program = program.rewritten(change)
    for code in (program.code, *(sub.code for sub in program.subroutines)):
        loops = [loop[1:] for loop in loops_in(code).values()]
        for index, step in enumerate(code):
            step.depth = (code is not program.code) + sum(index in loop for loop in loops)
    return program


def _frame_store_offset(step: Instruction) -> int:
    """How far into the frames it stores; negative for any other instruction."""
    match step.operands:
        case (_, Memory(Frame(start), int(offset))) if not step.loads:
            return start + offset
    return -1


def _with_far_stores(program: Program, reach: int) -> Program:
    """A store beyond `reach` makes its address first. A load can do that in its own result."""

    def change(step: Instruction) -> list[Instruction]:
        if (offset := _frame_store_offset(step)) <= max(reach, -1):
            return [step]
        value, memory = step.operands
        assert isinstance(memory, Memory)
        base = Reg()
        return [
            Instruction("address", (base, Frame(offset)), (base,)),
            replace(
                step, operands=(value, Memory(base, size=memory.size)), uses=(*step.uses, base)
            ),
        ]

    return program.rewritten(change)


def _without_idle_spills(program: Program) -> Liveness:
    """Drops each stash, unstash and repeatable constant whose result nothing reads."""
    while True:
        liveness = Liveness(program, strict=False)
        idle = {
            step
            for step in liveness.code
            if (step.repeatable or step.mnemonic in ("stash", "unstash"))
            and not liveness.outlives(step.defs[0], step)
        }
        if not idle:
            return liveness
        program = _without(program, idle)


def _without(program: Program, steps: set[Instruction]) -> Program:
    return program.rewritten(lambda step: [] if step in steps else [step])
