"""What the looped permutations on plain lanes share: the cycle of pi, and iota's register."""

from falconet.asm import Module, Table
from falconet.tables import keccak

ROW = 40  # Bytes.
LAST_ROW = 4 * ROW
MOVING_LANES = 24
# The shift register of FIPS 202, mirrored, and started one step early: each shift to the right
# then drops the next bit of the round constants.
FEEDBACK = 0x8E
SEED = (0x80 ^ FEEDBACK) << 1 | 1


def add_cycle(module: Module) -> Table:
    return module.table(
        "falconet_keccak_cycle_offsets",
        reversed(cycle_offsets()),
        width=1,
        doc="The offsets of the lanes that pi visits, last first; plus 4 where the words swap.",
    )


def cycle_offsets() -> list[int]:
    """Where each step of rho and pi stores its first word, and loads the next step's.

    Swapping the words rotates a lane by 32. A swap applies to the load too, so the next step
    undoes it.
    """
    offsets = []
    swapped = 0
    for lane, rotation in keccak.pi_cycle():
        swapped ^= rotation // 32
        offsets.append(8 * lane + 4 * swapped)
    return offsets


def final_register() -> int:
    """The register after seven steps a round. Its period is 255, so no earlier value is equal."""
    register = SEED
    for _ in range(7 * keccak.ROUNDS):
        register = register >> 1 ^ (register & 1) * FEEDBACK
    return register
