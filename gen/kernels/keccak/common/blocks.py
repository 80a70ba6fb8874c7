"""Blocks into and out of the state, for plain and for bit-interleaved lanes.

An interleaved state holds the even bits of its 25 lanes, and then their odd bits. Interleaving
rotates each bit's 6-bit index by one place. That takes five exchanges between the lane's two words:
of halfwords, bytes, nibbles, pairs and single bits.
"""

from collections.abc import Iterator

from falconet.asm import Kernel, Reg
from falconet.kernels.keccak.rounds import Position

BLOCK_BYTES = 136
HALF_STATE = 100  # Bytes.
STATE_BYTES = 2 * HALF_STATE
# By distance: the bits of the second word that trade places with higher ones of the first.
MASKS = {8: 0x00FF00FF, 4: 0x0F0F0F0F, 2: 0x33333333, 1: 0x55555555}


def offset_of(position: Position) -> int:
    """A word's place in an interleaved state."""
    return HALF_STATE * position.half + 4 * (position.x + 5 * position.y)


def xor_plain(k: Kernel) -> None:
    """XOR a block into the first 17 lanes."""
    state, block = k.arguments("state", "block")
    for _ in _until_the_end(k, block):
        k.str(k.eor(k.ldr(block, post=4), k.ldr(state)), state, post=4)


def read_plain(k: Kernel) -> None:
    """Copy the first 17 lanes out."""
    block, state = k.arguments("block", "state")
    for _ in _until_the_end(k, block):
        k.str(k.ldr(state, post=4), block, post=4)


def xor_interleaved(k: Kernel) -> None:
    """XOR a block into the first 17 lanes, splitting each into its even and its odd bits."""
    state, block = k.arguments("state", "block")
    masks = {distance: k.constant(mask) for distance, mask in MASKS.items()}
    for _ in _until_the_end(k, block):
        even, odd = k.ldr(block), k.ldr(block, 4)
        k.add(block, 8, into=block)
        even, odd = _exchange_halfwords(k, even, odd)
        for distance, mask in masks.items():
            even, odd = _exchange(k, even, odd, distance, mask)
        k.str(k.eor(odd, k.ldr(state, HALF_STATE)), state, HALF_STATE)
        k.str(k.eor(even, k.ldr(state)), state, post=4)


def read_interleaved(k: Kernel) -> None:
    """Copy the first 17 lanes out, merging the even and the odd bits of each."""
    block, state = k.arguments("block", "state")
    masks = {distance: k.constant(mask) for distance, mask in MASKS.items()}
    for _ in _until_the_end(k, block):
        high, low = k.ldr(state, HALF_STATE), k.ldr(state, post=4)
        for distance, mask in reversed(masks.items()):
            low, high = _exchange(k, low, high, distance, mask)
        low, high = _exchange_halfwords(k, low, high)
        k.str(low, block)
        k.str(high, block, 4)
        k.add(block, 8, into=block)


def _until_the_end(k: Kernel, block: Reg) -> Iterator[None]:
    with k.repeat_while("ne", block, k.add(block, BLOCK_BYTES)):
        yield


def _exchange_halfwords(k: Kernel, first: Reg, second: Reg) -> tuple[Reg, Reg]:
    """Shifts stand in for a mask, which would take a register."""
    difference = k.lsr(k.eor(k.lsl(second, 16), first), 16)
    second = k.eor(second, difference)
    return k.eor(first, k.lsl(difference, 16)), second


def _exchange(k: Kernel, first: Reg, second: Reg, distance: int, mask: Reg) -> tuple[Reg, Reg]:
    difference = k.and_(k.eor(k.lsr(first, distance), second), mask)
    second = k.eor(second, difference)
    return k.eor(first, k.lsl(difference, distance)), second
