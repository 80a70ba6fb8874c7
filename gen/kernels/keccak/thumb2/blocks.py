"""Blocks into and out of the state, for plain and for bit-interleaved lanes.

Interleaving rotates each bit's 6-bit index by one place. That takes five exchanges between the
lane's two words: of halfwords, bytes, nibbles, pairs and single bits. The byte exchange leaves the
second word rotated left by 8, and it stays so: later instructions allow for it at no cost.
"""

from collections.abc import Iterator, Mapping, Sequence

from falconet.isa.thumb.builder import Kernel, Module, Reg, Table
from falconet.kernels.keccak.rounds import POSITIONS, Position

BLOCK_LANES = 17
ODD_ROTATION = 8
# Distance, and the bits of the first word that trade places with lower ones of the second.
EXCHANGES = ((4, 0xF0F0F0F0), (2, 0xCCCCCCCC), (1, 0xAAAAAAAA))

# For each word of the block: how far to the right it is rotated on its way into the state.
Rotations = Sequence[int] | Table


def add_plain(module: Module) -> None:
    """Add the block functions for a state of little-endian lanes."""
    module.function("falconet_keccak_xor_block", xor_plain)
    module.function("falconet_keccak_read_block", read_plain)


def xor_plain(k: Kernel) -> None:
    """XOR a block into the first 17 lanes."""
    state, block = k.arguments("state", "block")
    for offset in _block_words(k):
        k.str(k.eor(k.ldr(block, offset), k.ldr(state, offset)), state, offset)


def read_plain(k: Kernel) -> None:
    """Copy the first 17 lanes out."""
    block, state = k.arguments("block", "state")
    for offset in _block_words(k):
        k.str(k.ldr(state, offset), block, offset)


def _block_words(k: Kernel) -> Iterator[Reg]:
    offset = k.mov(8 * BLOCK_LANES - 4)
    with k.repeat_while("pl"):
        yield offset
        k.subs(offset, 4, into=offset)


def add_interleaving(
    module: Module, pending: Mapping[Position, int], *, unroll: bool, dsp: bool
) -> None:
    """Add the block functions for a state whose words are yet to be rotated left by `pending`."""
    amounts = [(pending[p] + ODD_ROTATION * p.half) % 32 for p in POSITIONS[: 2 * BLOCK_LANES]]
    rotations: Rotations = amounts
    if not unroll:
        rotations = module.table(
            "falconet_keccak_word_rotations",
            amounts,
            width=1,
            doc="How far each word of a block is rotated right on its way into the state.",
        )
    module.function("falconet_keccak_xor_block", xor_interleaved, rotations, dsp=dsp)
    module.function("falconet_keccak_read_block", read_interleaved, rotations, dsp=dsp)


def xor_interleaved(k: Kernel, rotations: Rotations, *, dsp: bool) -> None:
    """XOR a block into the first 17 lanes, splitting each into its even and its odd bits."""
    state, block = k.arguments("state", "block")
    if dsp:
        _select_even_bytes(k)
    if isinstance(rotations, Table):
        for amounts in _looped_lanes(k, rotations):
            halves = _split(k, *k.ldm(block, 2, writeback=True), dsp=dsp)
            rotated = [k.ror(half, k.ldrb(amounts, i)) for i, half in enumerate(halves)]
            words = k.ldrd(state)
            k.stm(state, list(map(k.eor, words, rotated)), writeback=True)
        return
    for lane in range(BLOCK_LANES):
        k.comment(f"Lane {lane}.")
        low, high, *old = (k.ldr(base, 8 * lane + i) for base in (block, state) for i in (0, 4))
        for i, half in enumerate(_split(k, low, high, dsp=dsp)):
            k.str(k.eor(old[i], half, ror=rotations[2 * lane + i]), state, 8 * lane + 4 * i)


def read_interleaved(k: Kernel, rotations: Rotations, *, dsp: bool) -> None:
    """Copy the first 17 lanes out, merging the even and the odd bits of each."""
    block, state = k.arguments("block", "state")
    if dsp:
        _select_even_bytes(k)
    if isinstance(rotations, Table):
        for amounts in _looped_lanes(k, rotations):
            words = k.ldm(state, 2, writeback=True)
            halves = [k.ror(word, k.rsb(k.ldrb(amounts, i), 0)) for i, word in enumerate(words)]
            k.stm(block, _merge(k, *halves, dsp=dsp), writeback=True)
        return
    for lane in range(BLOCK_LANES):
        k.comment(f"Lane {lane}.")
        halves = [k.ldr(state, 8 * lane + i) for i in (0, 4)]
        halves = [k.ror(half, -rotations[2 * lane + i] % 32) for i, half in enumerate(halves)]
        for i, word in enumerate(_merge(k, *halves, dsp=dsp)):
            k.str(word, block, 8 * lane + 4 * i)


def _looped_lanes(k: Kernel, rotations: Table) -> Iterator[Reg]:
    """Loop over the lanes, with the address of each one's two rotations."""
    amounts = k.address(rotations)
    for _ in k.loop(BLOCK_LANES):
        yield amounts
        k.add(amounts, 2, into=amounts)


def _select_even_bytes(k: Kernel) -> None:
    ones = k.mov(0x00FF00FF)
    k.uadd8(ones, ones, comment="from here on, sel takes bytes 0 and 2 from its first operand")


def _split(k: Kernel, low: Reg, high: Reg, *, dsp: bool) -> tuple[Reg, Reg]:
    """A lane's even bits, and its odd bits rotated left by 8."""
    even, odd = _exchange_halfwords(k, low, high, dsp=dsp)
    even, odd = _exchange_bytes(k, even, k.ror(odd, 32 - ODD_ROTATION), dsp=dsp)
    for distance, mask in EXCHANGES:
        even, odd = _exchange_bits(k, even, odd, distance, mask)
    return even, odd


def _merge(k: Kernel, even: Reg, odd: Reg, *, dsp: bool) -> tuple[Reg, Reg]:
    """The inverse of _split."""
    for distance, mask in reversed(EXCHANGES):
        even, odd = _exchange_bits(k, even, odd, distance, mask)
    even, odd = _exchange_bytes(k, even, odd, dsp=dsp)
    return _exchange_halfwords(k, even, k.ror(odd, ODD_ROTATION), dsp=dsp)


def _exchange_halfwords(k: Kernel, first: Reg, second: Reg, *, dsp: bool) -> tuple[Reg, Reg]:
    if dsp:
        return k.pkhbt(first, second, lsl=16), k.pkhtb(second, first, asr=16)
    difference = k.uxth(k.eor(second, first, lsr=16))
    return k.eor(first, difference, lsl=16), k.eor(second, difference)


def _exchange_bytes(k: Kernel, first: Reg, second: Reg, *, dsp: bool) -> tuple[Reg, Reg]:
    if dsp:
        return k.sel(first, second), k.sel(second, first)
    difference = k.and_(k.eor(first, second), 0xFF00FF00)
    return k.eor(first, difference), k.eor(second, difference)


def _exchange_bits(k: Kernel, first: Reg, second: Reg, distance: int, mask: int) -> tuple[Reg, Reg]:
    lead = ODD_ROTATION - distance
    difference = k.and_(k.eor(first, second, ror=lead), mask)
    return k.eor(first, difference), k.eor(second, difference, ror=32 - lead)
