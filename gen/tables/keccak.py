"""The constants of Keccak-f[1600], by the rules of FIPS 202."""

ROUNDS = 24
LANE_BITS = 64

_FEEDBACK = 0x171  # x^8 + x^6 + x^5 + x^4 + 1


def round_constants() -> tuple[int, ...]:
    """What iota adds to lane 0 in each round."""
    constants = []
    register = 1
    for _ in range(ROUNDS):
        constant = 0
        for j in range(LANE_BITS.bit_length()):
            constant |= (register & 1) << (2**j - 1)
            register = register << 1 ^ (register >> 7) * _FEEDBACK
        constants.append(constant)
    return tuple(constants)


def rotation_offsets() -> tuple[int, ...]:
    """How far rho rotates lane x + 5y to the left."""
    offsets = [0] * 25
    x, y = 1, 0
    for step in range(1, 25):
        offsets[x + 5 * y] = step * (step + 1) // 2 % LANE_BITS
        x, y = y, (2 * x + 3 * y) % 5
    return tuple(offsets)


def pi_cycle() -> list[tuple[int, int]]:
    """The lanes that pi visits after lane 1, each with rho's rotation on the way to it."""
    steps = []
    x, y = 1, 0
    for _ in range(24):
        rotation = rotation_offsets()[x + 5 * y]
        x, y = y, (2 * x + 3 * y) % 5
        steps.append((x + 5 * y, rotation))
    return steps


def interleave(lane: int) -> tuple[int, int]:
    """The even-numbered and the odd-numbered bits of a lane, each packed into 32 bits."""
    even, odd = (
        sum((lane >> (2 * i + parity) & 1) << i for i in range(LANE_BITS // 2)) for parity in (0, 1)
    )
    return even, odd


def interleaved_constants() -> tuple[int, ...]:
    """The even bits of each round's constant, and then its odd bits."""
    return tuple(half for constant in round_constants() for half in interleave(constant))
