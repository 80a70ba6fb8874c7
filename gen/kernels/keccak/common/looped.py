"""The small permutation: each step is a loop over the 32-bit words of plain lanes.

With `nested`, the five words of a column or a row are a loop too.
"""

from collections.abc import Iterator

from falconet.asm import Kernel, Reg, Table
from falconet.kernels.keccak.lanes import (
    FEEDBACK,
    LAST_ROW,
    MOVING_LANES,
    ROW,
    SEED,
    final_register,
)


def permutation(k: Kernel, cycle: Table, *, nested: bool) -> None:
    """Keccak-f[1600], in place. Lane (x, y) is at byte 8 (x + 5y), low word first.

    Timing: no branch or address depends on the state.
    """
    (state,) = k.arguments("state")
    register = k.constant(SEED, comment="the shift register that makes the round constants")
    with k.repeat_while("ne", register, final_register()):
        kept = k.stash(register)
        _theta(k, state, nested=nested)
        _rho_pi(k, state, cycle)
        _chi(k, state, nested=nested)
        _iota(k, state, k.unstash(kept, into=register))


def _downwards(k: Kernel, first: int, step: int) -> Iterator[Reg]:
    """Loop over the offsets from `first` down to 0."""
    offset = k.constant(first)
    with k.repeat_while("ge", offset):
        yield offset
        k.sub(offset, step, into=offset)


def _column(k: Kernel, top: Reg, *, nested: bool) -> Iterator[tuple[Reg, Reg | int]]:
    """The base and the offset of each word of a half column."""
    if nested:
        yield from ((top, offset) for offset in _downwards(k, LAST_ROW, ROW))
    else:
        yield from ((top, ROW * y) for y in range(4))
        yield k.add(top, LAST_ROW), 0


def _theta(k: Kernel, state: Reg, *, nested: bool) -> None:
    k.comment("Theta. The parities go on the stack twice over, so that no index wraps.")
    parities = k.frame(2 * ROW)
    for offset in _downwards(k, ROW - 4, 4):
        parity = k.constant(0)
        for place in _column(k, k.add(state, offset), nested=nested):
            k.eor(parity, k.ldr(*place), into=parity)
        entry = k.add(k.address(parities), offset)
        k.str(parity, entry)
        k.str(parity, entry, ROW)

    k.comment("Add to each column the parity on its left, and the one on its right rotated by 1.")
    for offset in _downwards(k, ROW - 4, 4):
        entry = k.add(k.address(parities), offset)
        effect = k.eor(k.lsl(k.ldr(entry, 8), 1), k.ldr(entry, 32))
        other_half = k.eor(entry, 4, comment="the stack is aligned to 8 bytes")
        effect = k.eor(effect, k.lsr(k.ldr(other_half, 8), 31))
        for base, at in _column(k, k.add(state, offset), nested=nested):
            word = k.add(base, at) if isinstance(at, Reg) else base
            near = 0 if isinstance(at, Reg) else at
            k.str(k.eor(k.ldr(word, near), effect), word, near)


def _rho_pi(k: Kernel, state: Reg, cycle: Table) -> None:
    k.comment("Rho and pi, along the cycle from lane 1. The rotation grows by 1, 2, ... 24.")
    first, second = k.ldr(state, 8), k.ldr(state, 12)
    rotation = k.constant(0)
    for left in _downwards(k, MOVING_LANES - 1, 1):
        k.and_(k.add(k.sub(rotation, left), MOVING_LANES), 31, into=rotation)
        rest = k.rsb(rotation, 32)
        carried = k.lsr(second, rest)
        high = k.orr(k.lsl(second, rotation), k.lsr(first, rest))
        low = k.orr(k.lsl(first, rotation), carried)
        place = k.add(state, k.ldrb(k.address(cycle), left))
        k.ldr(place, into=first)
        k.str(low, place)
        place = k.eor(place, 4, comment="the state is aligned to 8 bytes")
        k.ldr(place, into=second)
        k.str(high, place)


def _chi(k: Kernel, state: Reg, *, nested: bool) -> None:
    k.comment("Chi, on the high and then the low words of each row.")
    for start in _downwards(k, LAST_ROW, ROW):
        for half in _downwards(k, 4, 4):
            row = k.add(k.add(state, start), half)
            near, far = k.ldr(row), k.ldr(row, 8)
            if nested:
                for offset in _downwards(k, ROW - 8, 8):
                    place = k.add(row, offset)
                    word = k.ldr(place)
                    k.str(k.eor(k.bic(far, near), word), place)
                    k.mov(near, into=far)
                    k.mov(word, into=near)
                continue
            for x in reversed(range(5)):
                word = k.ldr(row, 8 * x)
                k.str(k.eor(k.bic(far, near), word), row, 8 * x)
                near, far = word, near


def _iota(k: Kernel, state: Reg, register: Reg) -> None:
    k.comment("Iota. `bit` becomes 2 bit^2, so it visits positions 0, 1, 3, 7, 15 and 31.")
    low = k.ldr(state)
    bit, following = k.register("bit"), k.constant(1)
    with k.repeat_while("ne", bit):
        k.mov(following, into=bit)
        clear = k.label("clear")
        dropped = k.lsl(register, 31)
        k.lsr(register, 1, into=register)
        k.branch(clear, "eq", dropped)
        k.eor(register, FEEDBACK, into=register)
        k.eor(low, bit, into=low)
        k.place(clear)
        k.lsl(k.mul(following, bit), 1, into=following)
    k.str(low, state)
    k.str(k.eor(k.ldr(state, 4), dropped, comment="the seventh bit goes to position 63"), state, 4)
