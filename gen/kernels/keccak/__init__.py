"""Keccak-f[1600] and its block functions. See docs/kernels/keccak.md."""

from falconet.kernels.contract import Contract, Setting
from falconet.kernels.parts import Constant, Part, Table, common_files
from falconet.tables import keccak


def portable_permutation() -> Part:
    offsets = keccak.rotation_offsets()
    places, rotations = [], []
    x, y = 1, 0
    for _step in range(24):
        rotations.append(offsets[x + 5 * y])
        x, y = y, (2 * x + 3 * y) % 5
        places.append(x + 5 * y)
    constants = keccak.round_constants()
    return Part(
        "keccak",
        files=common_files("hash", "keccak_f.c"),
        constants=[Constant("KECCAK_ROUNDS", len(constants), "Rounds of Keccak-f[1600].")],
        tables=[
            Table("keccak_round_constants", "uint64_t", constants, "What iota adds in each round."),
            Table("keccak_cycle", "uint8_t", places, "The lanes that pi visits, after lane 1."),
            Table("keccak_cycle_rotations", "uint8_t", rotations, "Rho on the way to each."),
        ],
        only_portable_c=True,
    )


def portable(_: Setting) -> list[Part]:
    blocks = Part("keccak_lanes", common_files("hash", "keccak_lanes.c"), only_portable_c=True)
    return [portable_permutation(), blocks]


KERNEL = Contract("keccak", common_files("hash", "keccak.h"), portable)
