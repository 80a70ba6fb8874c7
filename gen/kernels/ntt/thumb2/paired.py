"""The butterflies of blocks.py, on two coefficients in each register."""

from falconet.kernels.ntt.blocks import UNIT, Block, forward_reduces, groups_of, mirror
from falconet.kernels.ntt.thumb2.arithmetic import Paired


def forward_paired(block: Block, on: Paired) -> None:
    values = [block.load(i) for i in range(1 << block.layers)]
    if forward_reduces(block, on.modulus.centred):
        values[0] = on.times(values[0], block.factor(UNIT))
    for layer in range(block.layers):
        for number, pairs in groups_of(block.layers, layer):
            for x, _ in pairs:
                if not on.can_combine(values[x].range, on.modulus.centred):
                    values[x] = on.times(values[x], block.factor(UNIT))
            factor = block.factor(number)
            for x, y in pairs:
                values[x], values[y] = on.plus_and_minus(values[x], on.times(values[y], factor))
    for position, value in enumerate(values):
        block.store(position, value)


def inverse_paired(block: Block, on: Paired) -> None:
    values = [block.load(i) for i in range(1 << block.layers)]
    for layer in reversed(range(block.layers)):
        for number, pairs in groups_of(block.layers, layer):
            for x, y in pairs:
                for wider in sorted((x, y), key=lambda i: -values[i].range.width):
                    if not on.can_combine(values[y].range, values[x].range):
                        values[wider] = on.times(values[wider], block.factor(UNIT))
            factor = block.factor(mirror(number))
            for x, y in pairs:
                values[x], difference = on.plus_and_minus(values[y], values[x])
                values[y] = on.times(difference, factor)
    for position, value in enumerate(values):
        block.store(position, value)
