"""Keccak-f[1600] and its block functions. See docs/kernels/keccak.md."""

from itertools import product

from falconet.kernels.contract import Contract, Setting
from falconet.kernels.parts import Constant, Part, Table, common_files
from falconet.tables import keccak

_IOTA = "What iota adds in each round"


def _permutation(file: str, constants: list[Constant], tables: list[Table]) -> Part:
    rounds = Constant("KECCAK_ROUNDS", keccak.ROUNDS, "Rounds of Keccak-f[1600].")
    files = common_files("hash", file)
    return Part("keccak", files, [rounds, *constants], tables, only_portable_c=True)


def _round_constants() -> Table:
    return Table("keccak_round_constants", "uint64_t", keccak.round_constants(), f"{_IOTA}.")


def _rotations() -> list[Constant]:
    return [
        Constant(
            f"KECCAK_RHO_TO_{x}{y}",
            keccak.rotation_offsets()[(x + 3 * y) % 5 + 5 * x],
            f"Rho's rotation of the lane that pi brings to ({x}, {y}).",
        )
        for y, x in product(range(5), repeat=2)
    ]


def compact_permutation() -> Part:
    places, rotations = zip(*keccak.pi_cycle(), strict=True)
    tables = [
        _round_constants(),
        Table("keccak_cycle", "uint8_t", places, "The lanes that pi visits, after lane 1."),
        Table("keccak_cycle_rotations", "uint8_t", rotations, "Rho on the way to each."),
    ]
    return _permutation("keccak_f.c", [], tables)


def portable(setting: Setting) -> list[Part]:
    """An external permutation needs the block functions for plain lanes, as AVX2 does."""
    plain_blocks = Part(
        "keccak_lanes", common_files("hash", "keccak_lanes.c"), only_portable_c=True
    )
    if setting.compact or setting.external_keccak:
        return [compact_permutation(), plain_blocks]
    if setting.host:
        return [_permutation("keccak_unrolled.c", _rotations(), [_round_constants()]), plain_blocks]
    doc = f"{_IOTA}: the even bits, then the odd bits."
    halves = Table("keccak_interleaved_constants", "uint32_t", keccak.interleaved_constants(), doc)
    return [_permutation("keccak_interleaved.c", _rotations(), [halves])]


KERNEL = Contract("keccak", common_files("hash", "keccak.h"), portable)
