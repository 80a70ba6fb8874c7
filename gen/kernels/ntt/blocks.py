"""The butterflies of one block: 2, 4 or 8 coefficients through 1, 2 or 3 layers.

Within a block, twiddles are numbered as a heap: 1 serves the first forward layer, 2 and 3 the
second, 4 to 7 the third. The inverse of twiddle k is minus its mirror image within the layer, so
the inverse transform reads the same table backwards and subtracts the other way round.
"""

from collections.abc import Iterator
from typing import Protocol

from falconet.asm import Reg
from falconet.kernels.ntt.arithmetic import Arithmetic, Fractional, Integer, K, Value
from falconet.kernels.ntt.ranges import HALFWORD, Range

# Factor number 0 serves only to reduce a value. It is 1, or 1/n in the last pass of the inverse. In
# that pass, number -k is twiddle k times 1/n.
UNIT = 0


class Block(Protocol):
    """Where a block's coefficients and factors come from."""

    @property
    def layers(self) -> int: ...
    @property
    def is_last(self) -> bool:
        """Whether the results leave the transform."""

    @property
    def must_reduce(self) -> bool:
        """Whether the results must be centred even if they would fit a halfword as they are."""

    @property
    def incoming(self) -> Range: ...
    def load(self, position: int) -> Integer: ...
    def store(self, position: int, value: Integer) -> None: ...
    def factor(self, number: int) -> Reg: ...
    def prefetch(self, *numbers: int) -> None:
        """Factors that stream from flash are cheaper to load next to other loads."""

    def bias(self) -> Integer | None: ...


def groups_of(layers: int, layer: int) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """The twiddle numbers of a layer, each with the pairs of positions that it serves."""
    half = 1 << (layers - 1 - layer)
    for group in range(1 << layer):
        start = 2 * half * group
        yield (1 << layer) + group, [(i, i + half) for i in range(start, start + half)]


def mirror(number: int) -> int:
    return number ^ ((1 << (number.bit_length() - 1)) - 1)


def forward_reduces(block: Block, centred: Range) -> bool:
    """Whether to reduce position 0. It alone is never multiplied, so it alone keeps growing."""
    grown = block.incoming + centred * Range(0, block.layers)
    return block.must_reduce or not grown <= HALFWORD


def forward_single(block: Block, on: Arithmetic[K]) -> None:
    """Cooley-Tukey. If position 0 is reduced, it becomes a fraction, as do all sums with it."""
    size = 1 << block.layers
    reduces = block.is_last or forward_reduces(block, on.modulus.centred)
    block.prefetch(*([UNIT] if reduces else []), 1)
    loaded = [block.load(i) for i in range(size)]
    values: list[Value] = list(loaded)
    if reduces:
        first = on.times(loaded[0], block.factor(UNIT))
        values[0] = on.biased(first, always=True) if block.is_last else first
    for layer in range(block.layers):
        final = layer == block.layers - 1
        for number, pairs in groups_of(block.layers, layer):
            if final and number == size // 2 + 1:
                block.prefetch(*range(number, size))
            factor = block.factor(number)
            for x, y in reversed(pairs):
                values[x], values[y] = on.butterfly(values[x], on.integer(values[y]), factor)
                if final:
                    _finish(block, on, {y: values[y], x: values[x]})


def _finish(block: Block, on: Arithmetic[K], results: dict[int, Value]) -> None:
    for position, value in results.items():
        if block.is_last:
            assert isinstance(value, Fractional)
            block.store(position, on.residue(value))
        else:
            block.store(position, on.integer(value))


def inverse_single(block: Block, on: Arithmetic[K]) -> None:
    """Gentleman-Sande. Products stay fractions until they are multiplied again or stored."""
    size = 1 << block.layers
    if size > 2:
        block.prefetch(*range(size // 2, size - 1))
    values: dict[int, Value] = {i: block.load(i) for i in range(size - 1, 1, -1)}
    combined: set[int] = set()  # Positions whose next sum or difference is already taken.
    for layer in reversed(range(block.layers)):
        half = 1 << (block.layers - 1 - layer)
        ready, combined = combined, set()
        for number, pairs in reversed(list(groups_of(block.layers, layer))):
            if 0 not in values and pairs[0][0] == 0:
                block.prefetch(mirror(number))
                values |= {i: block.load(i) for i in (1, 0)}
            fetched: tuple[int, Reg] | None = None
            for x, y in reversed(pairs):
                # An integer has not been multiplied in this pass, so it still lacks the 1/n.
                scaled = block.is_last and isinstance(values[y], Integer)
                wanted = -mirror(number) if scaled else mirror(number)
                if x not in ready:
                    values[x], values[y] = on.sum_and_difference(values[x], values[y])
                difference = on.integer(values[y])
                if not fetched or fetched[0] != wanted:
                    fetched = wanted, block.factor(wanted)
                if layer and number % 2 == 0:
                    # The next layer pairs this product with one that is known: fuse the two.
                    partner = y + 2 * half
                    values[y], values[partner] = on.butterfly(
                        values[partner], difference, fetched[1]
                    )
                    combined.add(y)
                else:
                    values[y] = on.times(difference, fetched[1], block.bias())
                if layer == 0:
                    total = values[x]
                    if isinstance(total, Integer) and (
                        block.is_last or block.must_reduce or not total.range <= HALFWORD
                    ):
                        total = on.times(total, block.factor(UNIT), block.bias())
                    _finish(block, on, {y: values[y], x: total})
