"""The fast permutation: a loop around straight-line rounds."""

from collections.abc import Mapping, Sequence

from falconet.isa.thumb.builder import Kernel, Module, Reg, Slot, Table
from falconet.kernels.keccak.rounds import (
    Operation,
    Order,
    Position,
    Rounds,
    Word,
    add_round_constants,
    resting_words,
)
from falconet.kernels.keccak.schedule import Boundary, Place, Step, Transfer, is_load, schedule
from falconet.tables import keccak

# Found by simulated annealing, counting transfers, runs of loads and scratch words. A single round
# must also move every word that it would overwrite too soon; a pair of rounds never has to.
SINGLE_ROUND = Order(
    half_rows=(2, 9, 6, 0, 4, 8, 7, 1, 5, 3),
    half_columns=(7, 2, 5, 0, 8, 1, 3, 4, 9, 6),
    summed_early=("..... ..... ..... ..... .....", "xxx.x xxxxx xxxxx x.x.. ....."),
)
PAIRED_ROUNDS = Order(
    half_rows=(1, 7, 4, 8, 3, 6, 5, 2, 9, 0),
    half_columns=(5, 8, 9, 0, 3, 6, 7, 2, 4, 1),
    summed_early=(".x.xx ....x ..... ....x ....x", "...x. ...x. ...x. ...x. .xxx."),
)
# Theta's effects are cheap to fetch from the FPU, which leaves the core registers to the parities.
PAIRED_ROUNDS_WITH_FPU = Order(
    half_rows=(1, 5, 9, 3, 7, 4, 0, 2, 8, 6),
    half_columns=(6, 7, 2, 8, 5, 0, 3, 9, 4, 1),
    summed_early=("xxxxx xxxxx xx.xx xxxxx xxxxx", "..xx. ..xx. ..xx. ..xx. ..xx."),
)

FPU_SCRATCH_BYTES = 64  # s0 to s15
NEXT_CONSTANTS = Place("scratch", 0)
END_OF_CONSTANTS = Place("scratch", 4)


def add_permutation(module: Module, *, rounds: int, defer: bool) -> dict[Position, int]:
    """Add falconet_keccak_f. Returns how far each word of its state is still to be rotated left."""
    paired = PAIRED_ROUNDS_WITH_FPU if module.fpu_registers else PAIRED_ROUNDS
    order = SINGLE_ROUND if rounds == 1 else paired
    words = resting_words(order, defer=defer)
    constants = add_round_constants(module)
    graph = Rounds(order, defer=defer)
    module.function("falconet_keccak_f", permutation, graph, words, constants, rounds)
    return {position: word.pending for position, word in words.items()}


def permutation(
    k: Kernel, graph: Rounds, words: Mapping[Position, Word], constants: Table, rounds: int
) -> None:
    """Keccak-f[1600], in place.

    Layout: lane (x, y) is two words at byte 8 (x + 5y), its even bits and then its odd bits.
            Each word may be rotated by a fixed amount, which the block functions know.
    Names:  a is the state, c a column parity, d what theta adds, b the row that chi reads.
    Timing: no branch or address depends on the state.
    """
    writer = Writer(k, *k.arguments("state"))
    first = graph.begin_sums(words)
    opening = graph.take_operations()
    last = first
    for _ in range(rounds):
        last = graph.round(last)

    memory = {word: Place("state", position.offset) for position, word in words.items()}
    memory |= {graph.constants: NEXT_CONSTANTS, Word("end"): END_OF_CONSTANTS}
    top = Boundary(memory, list(first.sums.values()))
    bottom = Boundary(
        {word: Place("state", position.offset) for position, word in last.words.items()},
        list(last.sums.values()),
    )

    pointer = k.address(constants)
    writer.store(pointer, NEXT_CONSTANTS)
    writer.store(k.add(pointer, 8 * keccak.ROUNDS), END_OF_CONSTANTS)
    k.comment("Each round begins the next one's parities. Do so for the first.")
    fpu = k.fpu_registers
    writer.write(schedule(opening, Boundary(memory, ()), Boundary({}, top.registers), fpu=fpu))
    sums = {column: writer.registers[word] for column, word in first.sums.items()}
    with k.repeat_while("ne"):
        writer.write(schedule(graph.take_operations(), top, bottom, fpu=fpu))
        for column, word in last.sums.items():
            k.mov(writer.registers[word], into=sums[column])
        k.comment("Go on until the round constants are used up.")
        pointer, end = writer.load(NEXT_CONSTANTS), writer.load(END_OF_CONSTANTS)
        pointer = k.add(pointer, 8 * rounds)
        writer.store(pointer, NEXT_CONSTANTS)
        k.cmp(pointer, end)


class Writer:
    """Turns steps into instructions."""

    def __init__(self, k: Kernel, state: Reg) -> None:
        self.registers: dict[Word, Reg] = {}
        self._k = k
        self._state = state
        self._slots: dict[Place, Slot] = {}

    def write(self, steps: Sequence[Step]) -> None:
        loads: list[Step] = []
        for step in steps:
            if is_load(step):
                loads.append(step)
                continue
            if isinstance(step, Operation):
                self._k.comment(step.heading)
            self._write_run(loads)
            self._write_step(step)
            loads = []
        self._write_run(loads)

    def _write_run(self, loads: Sequence[Step]) -> None:
        # A move from the FPU in the middle would cut the run in two.
        for load in sorted(loads, key=self._reads_memory):
            self._write_step(load)

    def _write_step(self, step: Step) -> None:
        if isinstance(step, Operation):
            self.registers[step.result] = self._compute(step)
            return
        assert step.place is not None
        if step.kind == "load":
            self.registers[step.word] = self.load(step.place, step.word.name)
        else:
            self.store(self.registers[step.word], step.place, step.word.name)

    def load(self, place: Place, name: str = "") -> Reg:
        if place.area == "state":
            return self._k.ldr(self._state, place.offset, comment=name)
        return self._k.unstash(self._slot(place), comment=name)

    def store(self, value: Reg, place: Place, name: str = "") -> None:
        if place.area == "state":
            self._k.str(value, self._state, place.offset, comment=name)
        else:
            self._k.stash(value, self._slot(place), comment=name)

    def _compute(self, operation: Operation) -> Reg:
        k, name, amount = self._k, operation.result.name, operation.amount
        first, *others = (self.registers[word] for word in operation.operands)
        match operation.kind:
            case "constant":
                return k.ldr(first, amount, comment=name)
            case "ror":
                return k.ror(first, amount)
            case "eor":
                return k.eor(first, others[0], ror=amount, comment=name)
            case "bic":
                return k.bic(first, others[0], ror=amount)

    def _in_fpu(self, place: Place | None) -> bool:
        fits = place is not None and place.area == "scratch" and place.offset < FPU_SCRATCH_BYTES
        return fits and self._k.fpu_registers

    def _reads_memory(self, load: Step) -> bool:
        return not (isinstance(load, Transfer) and self._in_fpu(load.place))

    def _slot(self, place: Place) -> Slot:
        if place not in self._slots:
            self._slots[place] = self._k.slot(on_stack=not self._in_fpu(place))
        return self._slots[place]
