"""One pass over the polynomial, with twiddles from a table."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic

from falconet.asm import Module, Reg, Slot, Table
from falconet.kernels.ntt import blocks
from falconet.kernels.ntt.arithmetic import Arithmetic, Integer, K
from falconet.kernels.ntt.blocks import UNIT
from falconet.kernels.ntt.layout import Pass, ordered_twiddles
from falconet.kernels.ntt.ranges import HALFWORD, Modulus, Range, exactly, require
from falconet.tables.ntt import twiddles

Name = int | str


@dataclass(frozen=True)
class Design:
    modulus: Modulus
    passes: Sequence[Pass]
    table: Table
    unroll: int
    paired: bool = False
    rolled: bool = False


def factor_table(
    module: Module, modulus: Modulus, passes: Sequence[Pass], stem: str, *, words: bool
) -> Table:
    return module.table(
        f"{stem}_ntt_factors",
        map(modulus.fraction if words else modulus.halfword, ordered_twiddles(modulus.q, passes)),
        width=4 if words else 2,
        doc="Twiddles by pass, group and layer, times "
        + ("2^32/q." if words else "-2^32 modulo q."),
    )


@dataclass(frozen=True)
class Task:
    """A pass, with its input range and its position in the transform."""

    step: Pass
    incoming: Range
    inverse: bool
    is_last: bool
    paired: bool = False
    must_reduce: bool = False


class Sweep(ABC, Generic[K]):
    """The loops of one pass. A value that outlives a block has a home: a register or spill slot."""

    def __init__(self, k: K, design: Design, task: Task) -> None:
        step = task.step
        self.k, self.design, self.task, self.step = k, design, task, step
        self.inverse, self.is_last, self.paired = task.inverse, task.is_last, task.paired
        self.layers, self.incoming, self.outgoing = step.layers, task.incoming, exactly(0)
        self.must_reduce = task.must_reduce
        self.width = 4 if self.paired else 2
        # With one block to a group, each twiddle is used straight from the table.
        self.streams = step.stride == 1 and design.table.width == 4
        self.homes: dict[Name, Reg | Slot] = {}
        self.fetched: dict[int, Reg] = {}
        self.demand: Counter[int] = Counter()
        self.pointer = Reg()
        self.offset = self.advance = 0

    def rehearse(self) -> None:
        """Generate one block, to learn its length and its factors. The kernel is then of no use."""
        self.streams = False
        block = self._prepare()
        self.k.code.clear()
        block()

    @abstractmethod
    def _prepare(self) -> Callable[[], None]:
        """Load the arithmetic's constants, and return what describes one block."""

    @property
    @abstractmethod
    def _registers(self) -> int:
        """How many are free for computation, q's included."""

    def _singly(self, on: Arithmetic[K]) -> Callable[[], None]:
        return lambda: (blocks.inverse_single if self.inverse else blocks.forward_single)(self, on)

    def run(self, pointer: Reg, demand: Counter[int], slots: list[Slot]) -> None:
        """Describe the pass. Unless it is the last, `pointer` ends where it began."""
        k, step = self.k, self.step
        self.pointer = pointer
        layers = range(step.first_layer + 1, step.first_layer + step.layers + 1)
        numbers = ", then ".join(map(str, layers[:: -1 if self.inverse else 1]))
        k.comment(
            f"Layer {numbers}: blocks of "
            f"{1 << step.layers} {'pairs' if self.paired else 'values'} in {self.incoming}, "
            f"{step.stride} apart."
        )
        self._choose_homes(demand, slots)
        block = self._prepare()
        if self._has_bias:
            self._keep("bias", k.constant(self._bias_value))
        for number in demand:
            if number == UNIT or step.groups == 1:
                self._keep(number, k.constant(self._constant_factor(number)))
        if step.groups == 1:
            self._blocks_of_group(block)
            if not self.is_last:
                k.sub(pointer, 2 * step.stride, into=pointer)
            return

        self._begin_groups()
        with self._until("end"):
            if self.streams:
                for _ in range(min(self.design.unroll, step.groups)):
                    self._blocks_of_group(block)
                    self._next_twiddles(self._get("twiddles"))
            else:
                self._load_twiddles()
                self._blocks_of_group(block)
            if step.stride > 1:
                k.add(pointer, self._rest_of_group, into=pointer)
        if not self.is_last:
            k.sub(pointer, 2 << step.logn, into=pointer)

    def _begin_groups(self) -> None:
        k, step, table = self.k, self.step, self.design.table
        group = step.groups - 1 if self.inverse else 0
        entry = step.groups - 1 + group * step.twiddles_per_group
        self._keep("twiddles", k.address(table, entry * table.width))
        self._keep("end", k.add(self.pointer, 2 << step.logn))

    @property
    def _rest_of_group(self) -> int:
        return 2 * self.step.stride * self.step.twiddles_per_group

    @property
    def _rounds(self) -> int:
        """The blocks in a group."""
        return 2 * self.step.stride // self.width

    def _blocks_of_group(self, block: Callable[[], None]) -> None:
        unroll = min(self.design.unroll, self._rounds)
        if self.step.stride == 1:
            self._blocks_in_a_row(block, 1, 2 << self.layers)
        elif unroll == self._rounds:
            self._blocks_in_a_row(block, unroll, self.width)
        else:
            self._keep("group end", self.k.add(self.pointer, 2 * self.step.stride))
            with self._until("group end"):
                self._blocks_in_a_row(block, unroll, self.width)

    def _blocks_in_a_row(self, block: Callable[[], None], count: int, distance: int) -> None:
        for _ in range(count):
            self.offset, self.advance = 0, distance
            block()

    @contextmanager
    def _until(self, name: Name) -> Iterator[None]:
        """Loop until the pointer reaches the address of this name."""
        home = self.homes[name]
        limit = Reg() if isinstance(home, Slot) else home
        with self.k.repeat_while("ne", self.pointer, limit):
            yield
            if isinstance(home, Slot):
                self.k.unstash(home, into=limit)

    # Homes

    def _choose_homes(self, demand: Counter[int], slots: list[Slot]) -> None:
        """Give registers to the values that are used most, and spill slots to the rest."""
        factors = [number for number, _ in demand.most_common()]
        names: list[Name] = ["bias"] if self._has_bias else []
        if self.streams:
            names += ["twiddles", *(number for number in factors if number == UNIT)]
        else:
            names += factors
        if self._rounds > self.design.unroll:
            names.append("group end")
        if self.step.groups > 1:
            names += ["end"] if self.streams else ["twiddles", "end"]
        # The block, a temporary, a factor on its way in, q and the pointer.
        spare = self._registers - (1 << self.layers) - 4
        if len(names) == spare + 1 and not self.streams:
            spare += 1
        self._assign_homes(names, spare, slots)

    def _assign_homes(self, names: Sequence[Name], spare: int, slots: list[Slot]) -> None:
        slots += [self.k.slot() for _ in names[spare + len(slots) :]]
        registers = [self.k.register(str(name)) for name in names[:spare]]
        homes: list[Reg | Slot] = [*registers, *slots]
        self.homes = dict(zip(names, homes, strict=False))

    def _keep(self, name: Name, value: Reg) -> None:
        home = self.homes[name]
        if isinstance(home, Slot):
            self.k.stash(value, home)
        elif home is not value:
            self.k.mov(value, into=home)
            home.points_to_flash = value.points_to_flash

    def _get(self, name: Name) -> Reg:
        home = self.homes.get(name) or Reg()
        return self.k.unstash(home) if isinstance(home, Slot) else home

    # Factors

    def _constant_factor(self, number: int) -> int:
        modulus = self.design.modulus
        factor = twiddles(modulus.q, self.step.logn)[abs(number)]
        if self.inverse and self.is_last and number <= 0:
            factor *= pow(1 << self.step.logn, -1, modulus.q)
        return modulus.fraction(factor)

    def _load_twiddles(self) -> None:
        k, count = self.k, self.step.twiddles_per_group
        source = self._get("twiddles")
        source.points_to_flash = True
        if self.design.table.width == 4:
            values = [k.ldr(source, 4 * i) for i in range(count)]
            self._next_twiddles(source)
        else:
            inverse = k.constant(self.design.modulus.inverse, comment="1/q modulo 2^32")
            values = [k.ldrsh(source, 2 * i) for i in range(count)]
            self._next_twiddles(source)
            values = [k.mul(value, inverse) for value in values]
        for number, value in enumerate(values, start=1):
            self._keep(number, value)

    def _next_twiddles(self, source: Reg) -> None:
        size = self.step.twiddles_per_group * self.design.table.width
        self._keep("twiddles", self.k.add(source, -size if self.inverse else size, into=source))

    @property
    def _has_bias(self) -> bool:
        return self.inverse and self.is_last

    @property
    def _bias_value(self) -> int:
        """About a third of the tolerance, since some results hold it twice."""
        return int(self.design.modulus.floor_tolerance.high) // 3 >> 11 << 11

    # What blocks.Block asks for

    def factor(self, number: int) -> Reg:
        self.demand[number] += 1
        if number in self.fetched:
            return self.fetched.pop(number)
        if self.streams and number != UNIT:
            return self.k.ldr(self._get("twiddles"), 4 * (number - 1))
        return self._get(number)

    def prefetch(self, *numbers: int) -> None:
        if self.streams:
            self.fetched |= {number: self.factor(number) for number in numbers}

    def bias(self) -> Integer | None:
        return Integer(self._get("bias"), exactly(self._bias_value)) if self._has_bias else None

    def load(self, position: int) -> Integer:
        load = self.k.ldr if self.paired else self.k.ldrsh
        if not self.paired and self.incoming.low >= 0:
            load = self.k.ldrh
        return Integer(load(*self._place_of(position)), self.incoming)

    def store(self, position: int, value: Integer) -> None:
        require(value.range, HALFWORD, "a stored value")
        self.outgoing |= value.range
        store = self.k.str if self.paired else self.k.strh
        if position == 0 and self.advance:
            store(value.reg, self.pointer, post=self.advance)
            self.offset = -self.advance
        else:
            store(value.reg, *self._place_of(position))

    def _place_of(self, position: int) -> tuple[Reg, int]:
        return self.pointer, self.offset + 2 * self.step.stride * position
