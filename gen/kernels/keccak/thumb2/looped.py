"""The small permutation: each step is a loop over the 32-bit words of plain lanes.

With `nested`, the five words of a column or a row are a loop too.
"""

from collections.abc import Iterator
from functools import reduce

from falconet.isa.thumb.builder import Kernel, Module, Reg, Table
from falconet.kernels.keccak.lanes import (
    FEEDBACK,
    LAST_ROW,
    MOVING_LANES,
    ROW,
    SEED,
    add_cycle,
    final_register,
)

# Rho's rotation grows by 1, 2, ... 24. As rotations to the right, those are 31 down to 8.
FIRST_TURN, LAST_TURN = 31, 32 - MOVING_LANES


def add_permutation(module: Module, *, nested: bool, multiply: bool) -> None:
    """Add falconet_keccak_f. With `multiply`, it rotates lanes with the long multiplier."""
    cycle = add_cycle(module)
    module.function("falconet_keccak_f", permutation, cycle, nested=nested, multiply=multiply)


def permutation(k: Kernel, cycle: Table, *, nested: bool, multiply: bool) -> None:
    """Keccak-f[1600], in place. Lane (x, y) is at byte 8 (x + 5y), low word first.

    Timing: no branch or address depends on the state.
    """
    (state,) = k.arguments("state")
    register = k.mov(SEED, comment="the shift register that makes the round constants")
    with k.repeat_while("ne"):
        _theta(k, state, nested=nested)
        _rho_pi(k, state, cycle, multiply=multiply)
        _chi(k, state, nested=nested)
        _iota(k, state, register)
        k.cmp(register, final_register(), comment="this value comes only after the last round")


def _theta(k: Kernel, state: Reg, *, nested: bool) -> None:
    k.comment("Theta. The parities go on the stack twice over, so that no index wraps.")
    parities = k.address(k.frame(2 * ROW))
    if nested:
        k.sub(parities, LAST_ROW, into=parities)

    for offset in _half_columns(k, nested=nested):
        entry = k.add(parities, offset)
        if nested:
            parity = k.mov(0)
            for _ in _up_the_column(k, offset):
                k.eor(parity, k.ldr(state, offset), into=parity)
        else:
            column = k.add(state, offset)
            parity = reduce(k.eor, [k.ldr(column, ROW * y) for y in range(5)])
        k.str(parity, entry)
        k.str(parity, entry, ROW)

    k.comment("Add to each column the parity on its left, and the one on its right rotated by 1.")
    for offset in _half_columns(k, nested=nested):
        entry = k.add(parities, offset)
        other_half = k.eor(entry, 4, comment="the stack is aligned to 8 bytes")
        left, right, carried = k.ldr(entry, 32), k.ldr(entry, 8), k.ldr(other_half, 8)
        effect = k.eor(k.eor(left, right, lsl=1), carried, lsr=31)
        if nested:
            for _ in _up_the_column(k, offset):
                k.str(k.eor(k.ldr(state, offset), effect), state, offset)
        else:
            column = k.add(state, offset)
            for y in range(5):
                k.str(k.eor(k.ldr(column, ROW * y), effect), column, ROW * y)


def _half_columns(k: Kernel, *, nested: bool) -> Iterator[Reg]:
    """Loop over the offsets of the first row's words; if nested, of the last row's.

    A nested body must run _up_the_column once.
    """
    offset = k.mov(ROW - 4 + (LAST_ROW if nested else 0))
    with k.repeat_while("ne" if nested else "pl"):
        yield offset
        if nested:
            k.add(offset, 5 * ROW - 4, into=offset)
            k.cmp(offset, LAST_ROW - 4)
        else:
            k.subs(offset, 4, into=offset)


def _up_the_column(k: Kernel, offset: Reg) -> Iterator[None]:
    with k.repeat_while("pl"):
        yield
        k.subs(offset, ROW, into=offset)


def _rho_pi(k: Kernel, state: Reg, cycle: Table, *, multiply: bool) -> None:
    hint = " A product with 2^n rotates by n." if multiply else ""
    k.comment(f"Rho and pi, along the cycle from lane 1.{hint}")
    offsets = k.address(cycle, -LAST_TURN)
    first, second = k.ldrd(state, 8)
    # The rotation so far, n: held as 2^n for the multiplier, and else as n itself.
    rotation, turn = k.mov(int(multiply)), k.mov(FIRST_TURN)
    with k.repeat_while("hs"):
        if multiply:
            k.ror(rotation, turn, into=rotation)
            low, high = k.umull(first, rotation)
            k.umlal(high, low, second, rotation)
        else:
            k.and_(k.sub(rotation, turn), 31, into=rotation)
            rest = k.rsb(rotation, 32)
            low = k.orr(k.lsl(first, rotation), k.lsr(second, rest))
            high = k.orr(k.lsl(second, rotation), k.lsr(first, rest))
        offset = k.ldrb(offsets, turn)
        k.ldr(state, offset, into=first)
        k.str(low, state, offset)
        offset = k.eor(offset, 4)
        k.ldr(state, offset, into=second)
        k.str(high, state, offset)
        k.sub(turn, 1, into=turn)
        k.cmp(turn, LAST_TURN)


def _chi(k: Kernel, state: Reg, *, nested: bool) -> None:
    k.comment("Chi, on the high and then the low words of each row.")
    start, stride = k.mov(LAST_ROW + 4), k.mov(4)
    with k.repeat_while("pl"):
        row = k.add(state, start)
        if nested:
            near, far, offset = k.ldr(row), k.ldr(row, 8), k.mov(ROW - 8)
            with k.repeat_while("pl"):
                word = k.ldr(row, offset)
                k.str(k.eor(k.bic(far, near), word), row, offset)
                k.mov(near, into=far)
                k.mov(word, into=near)
                k.subs(offset, 8, into=offset)
        else:
            words = [k.ldr(row, 8 * x) for x in range(5)]
            for x, word in enumerate(words):
                k.str(k.eor(k.bic(words[(x + 2) % 5], words[(x + 1) % 5]), word), row, 8 * x)
        k.subs(start, stride, into=start)
        k.eor(stride, 4 ^ (ROW - 4), into=stride, comment="4 and 36 in turn")


def _iota(k: Kernel, state: Reg, register: Reg) -> None:
    k.comment("Iota. `bit` becomes 2 bit^2, so it visits positions 0, 1, 3, 7, 15 and 31.")
    low, high = k.ldrd(state)
    bit, following = k.register("bit"), k.mov(1)
    with k.repeat_while("ne"):
        k.mov(following, into=bit)
        clear = k.label("clear")
        k.lsrs(register, 1, into=register)
        k.branch(clear, "cc")
        k.eor(register, FEEDBACK, into=register)
        k.eor(low, bit, into=low)
        k.place(clear)
        k.mul(bit, following, into=following)
        k.add(following, following, into=following)
        k.cmp(bit, 0)
    seventh = k.lsr(register, 7, comment="the feedback left the last bit here; it goes to 63")
    k.strd(low, k.eor(high, seventh, lsl=31), state)
