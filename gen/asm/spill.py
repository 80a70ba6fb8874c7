"""Spilling: stashes and unstashes values so that no more are ever in registers than there is room.

The value whose next use is farthest gives way (Belady's rule), and a use after a loop counts as
farther than any inside it. Each label has a state that every way to it must establish. This follows
Braun and Hack, "Register spilling and live-range splitting for SSA-form programs" (2009).
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field

from falconet.asm.code import BuilderError, Flow, Home, Instruction, Label, Reg
from falconet.asm.liveness import Liveness
from falconet.asm.program import Program, loops_in, mentioned

# In instructions: what leaving a loop adds to a distance, and the distance to no use at all.
LOOP_EXIT, NEVER = 1 << 16, 1 << 30
# A value that needs no stash is cheaper to give up, so it counts as this many times as far.
ALREADY_SAVED = 2

# For each variable, the index at which it is next read. Indices go on rising round a loop.
NextUses = dict[Reg, int]


def stash(value: Reg, home: Home) -> Instruction:
    return Instruction("stash", (value, home), (home,), (value,))


def unstash(value: Reg, home: Home) -> Instruction:
    return Instruction("unstash", (value, home), (value,), (home,))


@dataclass
class State:
    """The values that are `held` in registers, and those `saved` at home. Some are both."""

    held: dict[Reg, None] = field(default_factory=dict)
    saved: dict[Reg, None] = field(default_factory=dict)


@dataclass
class Contract:
    """What a subroutine leaves behind, and the most registers that it fills at once."""

    exit: State
    peak: int


def spill(
    liveness: Liveness, room: int, competes: Callable[[Reg], bool], banished: Collection[Reg]
) -> Program:
    """`room` registers serve the variables that compete. The `banished` have one only for a use."""
    spiller = _Spiller(liveness, room, competes, banished)
    while spiller.run():
        pass
    return liveness.program.rewritten(spiller.output.__getitem__)


class _Spiller:
    def __init__(
        self,
        liveness: Liveness,
        room: int,
        competes: Callable[[Reg], bool],
        banished: Collection[Reg],
    ) -> None:
        self.liveness, self.room, self.banished = liveness, room, banished
        self.competing = set(filter(competes, liveness.variables))
        program = self.program = liveness.program
        self.shared, self.written = program.touched(), program.touched(only_written=True)
        for sub in program.subroutines:
            # A pinned value cannot be moved out of a subroutine's way, so it counts there.
            passing = (reg for reg in liveness.after(sub.code[-1]) if reg.pin is not None)
            self.shared[sub.entry] |= dict.fromkeys(passing)
        writers = defaultdict(list)
        for step in liveness.code:
            for reg in step.defs:
                writers[reg].append(step)
        self.recipes = {
            reg: first
            for reg, (first, *others) in writers.items()
            if first.repeatable and not others
        }
        self.homes: dict[Reg, Home] = {}
        self.labels = {step.target: step for step in liveness.code if step.flow is Flow.LABEL}
        self.next_uses: dict[Instruction, NextUses] = {}
        self.distances: dict[Label, NextUses] = {}
        for code in (*(sub.code for sub in program.subroutines), program.code):
            while self._find_next_uses(code):
                pass
        # Lessons of earlier runs, for each loop or subroutine: values that gave way before they
        # were used, and values that it stashed although it never changes them.
        self.keep_out: set[tuple[Label, Reg]] = set()
        self.save_first: set[tuple[Label, Reg]] = set()

    def _find_next_uses(self, code: Sequence[Instruction]) -> bool:
        """One backward pass. Returns whether it changed the distances from a label."""
        changed = False
        ahead: NextUses = {}
        for index, step in reversed(list(enumerate(code))):
            if step.flow in (Flow.JUMP, Flow.RETURN):
                ahead = {}
            if step.flow in (Flow.JUMP, Flow.BRANCH, Flow.SUBROUTINE):
                enters = step.flow is Flow.SUBROUTINE
                leaves = not enters and self.labels[step.target].depth < step.depth
                is_back = leaves and self.labels[step.target] in code[:index]
                ahead = {reg: at + LOOP_EXIT * is_back for reg, at in ahead.items()}
                start = index + 1 + LOOP_EXIT * (leaves and not is_back)
                for reg, distance in self.distances.get(step.target, {}).items():
                    ahead[reg] = min(ahead.get(reg, NEVER), start + distance)
            self.next_uses[step] = ahead
            ahead = dict(ahead)
            for reg in step.defs:
                ahead.pop(reg, None)
            ahead |= dict.fromkeys(step.uses, index)
            if step.flow is Flow.LABEL:
                distances = {reg: at - index for reg, at in ahead.items()}
                changed |= distances != self.distances.get(step.target)
                self.distances[step.target] = distances
        return changed

    def run(self) -> bool:
        """Decide on all the code. Returns whether that taught a lesson for another run."""
        lessons = len(self.keep_out) + len(self.save_first)
        self.output: dict[Instruction, list[Instruction]] = {}
        self.states: dict[Label, State] = {}
        self.contracts: dict[Label, Contract] = {}
        for sub in self.program.subroutines:
            scope = self.competing & self.shared[sub.entry].keys()
            self._routine(sub.code, scope, {sub.entry: range(len(sub.code))}, None)
            self.contracts[sub.entry] = Contract(self.state, self.peak)
        self._routine(self.program.code, self.competing, {}, self.program.parameters)
        return len(self.keep_out) + len(self.save_first) > lessons

    def _routine(
        self,
        code: Sequence[Instruction],
        scope: set[Reg],
        whole: dict[Label, range],
        parameters: Sequence[Reg] | None,
    ) -> None:
        self.code, self.scope, self.regions = code, scope, loops_in(code) | whole
        self.state, self.peak = State(dict.fromkeys(parameters or ())), 0
        # For each region around this place: the values not used in it yet, and those it writes.
        self.around: dict[Label, tuple[set[Reg], dict[Reg, None]]] = {}
        reachable = parameters is not None
        for self.index, self.step in enumerate(code):
            step = self.step
            self.emitted = self.output[step] = []
            self.around = {
                label: notes
                for label, notes in self.around.items()
                if self.index in self.regions[label]
            }
            if step.flow is Flow.LABEL:
                self._label(step, reachable)
            elif reachable:
                self._instruction(step)
            else:
                continue
            reachable = step.flow not in (Flow.JUMP, Flow.RETURN)

    # Kinds of instruction

    def _label(self, step: Instruction, reachable: bool) -> None:
        label = step.target
        if not reachable:
            self.state = State()
        wanted = self._state_at(label, reachable)
        if reachable:
            self._establish(wanted, ())
        self.state = State(dict(wanted.held), dict(wanted.saved))
        if label in self.regions:
            self.around[label] = set(wanted.held), self._written_in(label)
        self._execute(step)

    def _instruction(self, step: Instruction) -> None:
        uses = [reg for reg in step.uses if reg in self.competing]
        for reg in [reg for reg in self.state.held if reg in self.banished and reg not in uses]:
            self._evict(reg)
        if step.flow is Flow.SUBROUTINE:
            self._call(step)
        elif step.flow in (Flow.JUMP, Flow.BRANCH):
            self._establish(self._state_at(step.target, True), uses)
            self._execute(step)
            if step.flow is Flow.BRANCH:
                # What only the branch's target needs is dead from here on.
                live = set(self.liveness.before(self.code[self.index + 1]))
                self.state.held = dict.fromkeys(reg for reg in self.state.held if reg in live)
        else:
            self._fetch(uses)
            self._execute(step)

    def _call(self, step: Instruction) -> None:
        shared, contract = self.shared[step.target], self.contracts[step.target]
        live, entry = set(self.liveness.before(step)), self.states[step.target]
        held = [reg for reg in entry.held if reg in live]
        self._used(held)
        for reg in [reg for reg in self.state.held if reg in shared and reg not in held]:
            self._evict(reg)
        passing = [reg for reg in self.state.held if reg not in shared]
        while len(passing) + contract.peak > self.room:
            passing.remove(self._evict(self._victim(passing)))
        saved = (reg for reg in entry.saved if reg in live)
        self._establish(State(dict.fromkeys(held), dict.fromkeys(saved)), passing)
        self.peak = max(self.peak, len(passing) + contract.peak)
        self.emitted.append(step)
        after = (*passing, *contract.exit.held)
        unchanged = (reg for reg in self.state.saved if reg not in self.written[step.target])
        self.state = State(
            dict.fromkeys(reg for reg in after if self.liveness.outlives(reg, step)),
            dict.fromkeys((*unchanged, *contract.exit.saved)),
        )

    def _execute(self, step: Instruction) -> None:
        """Its operands are in registers. One of them may give way to a result."""
        held, outlives = self.state.held, self.liveness.outlives
        defs = [reg for reg in step.defs if reg in self.competing]
        self._used(step.uses)
        for reg in step.uses:
            if reg in held and not outlives(reg, step):
                del held[reg]
        self._make_room(defs)
        self.emitted.append(step)
        held |= dict.fromkeys(defs)
        self.peak = max(self.peak, len(held))
        for reg in defs:
            self.state.saved.pop(reg, None)
            if not outlives(reg, step):
                del held[reg]

    # States at labels

    def _state_at(self, label: Label, reachable: bool) -> State:
        """The first way to a label decides. A loop takes in what it uses soonest."""
        if label in self.states:
            return self.states[label]
        arrival, now = self.labels[label], self.state
        live = [reg for reg in self.liveness.before(arrival) if reg in self.scope]
        wanted = [reg for reg in live if reg in now.held or reg.pin is not None]
        saved = [reg for reg in live if reg in now.saved]
        if label in self.regions:
            inside = mentioned((self.code[i] for i in self.regions[label]), self.shared)
            wanted = [reg for reg in live if reg in inside or reg in wanted]
            written = self._written_in(label)
            saved = [reg for reg in saved if reg not in written]
            saved += (reg for reg in live if (label, reg) in self.save_first)
        distances = self.distances[label]
        wanted.sort(key=lambda reg: -1 if reg.pin is not None else distances.get(reg, NEVER))
        # Beside these, a branch needs its operands and what is pinned beyond it, and a subroutine
        # needs its return address.
        ways = [s for s in self.code if s.flow is Flow.BRANCH and s.target is label]
        extras = [self.competing & set(arrival.defs)]
        for way in ways:
            pinned = (reg for reg in self.liveness.after(way) if reg.pin is not None)
            extras.append(self.scope & {*way.uses, *pinned})
        held: dict[Reg, None] = {}
        for reg in wanted:
            fits = all(len({*held, reg, *extra}) <= self.room for extra in extras)
            is_shunned = reg in self.banished or (label, reg) in self.keep_out
            if reg.pin is not None or (fits and not is_shunned):
                held[reg] = None
        saved += (reg for reg in live if reg not in held)
        return self.states.setdefault(label, State(held, dict.fromkeys(saved)))

    def _written_in(self, label: Label) -> dict[Reg, None]:
        code = (self.code[i] for i in self.regions[label])
        return mentioned(code, self.written, only_written=True)

    def _establish(self, wanted: State, also: Iterable[Reg]) -> None:
        for reg in wanted.saved:
            self._save(reg)
        self._fetch(list(dict.fromkeys((*wanted.held, *also))))

    # Moving values

    def _used(self, values: Iterable[Reg]) -> None:
        for unused, _ in self.around.values():
            unused.difference_update(values)

    def _fetch(self, values: Sequence[Reg]) -> None:
        self._make_room(values)
        for reg in values:
            if reg not in self.state.held:
                self.emitted.append(self.recipes.get(reg) or unstash(reg, self._home(reg)))
                self.state.held[reg] = None
        self.peak = max(self.peak, len(self.state.held))

    def _make_room(self, values: Sequence[Reg]) -> None:
        while len(self.state.held.keys() | values) > self.room:
            self._evict(self._victim([reg for reg in self.state.held if reg not in values]))

    def _victim(self, candidates: Sequence[Reg]) -> Reg:
        ahead = self.next_uses[self.step]

        def distance(reg: Reg) -> int:
            is_free = reg in self.state.saved or reg in self.recipes
            return (ahead.get(reg, NEVER) - self.index) * (ALREADY_SAVED if is_free else 1)

        victim = max((reg for reg in candidates if reg.pin is None), key=distance, default=None)
        if victim is None:
            raise BuilderError(
                f"out of registers at {self.step.origin}: {self.step.mnemonic} and the pinned "
                f"values need more than {self.room}"
            )
        return victim

    def _evict(self, reg: Reg) -> Reg:
        self._save(reg)
        del self.state.held[reg]
        self.keep_out |= {
            (label, reg) for label, (unused, _) in self.around.items() if reg in unused
        }
        return reg

    def _save(self, reg: Reg) -> None:
        if reg in self.state.saved or reg in self.recipes:
            return
        self.emitted.append(stash(reg, self._home(reg)))
        self.state.saved[reg] = None
        for label, (_, written) in self.around.items():
            if reg not in written:
                self.save_first.add((label, reg))

    def _home(self, reg: Reg) -> Home:
        return self.homes.setdefault(reg, Home(reg.name))
