"""Keccak-f[1600] on one state in the general registers, and on four states in vectors.

One state gains nothing from vectors. It gains from BMI, whose rotation and and-not keep their
operands.
"""

from dataclasses import dataclass

from falconet.kernels.avx2.builder import Module, call, mm256
from falconet.tables.keccak import ROUNDS, rotation_offsets

LANES = 25
INCLUDES = ("falconet_keccak_tables.h", "falconet_wide_lanes.h")


@dataclass(frozen=True)
class Width:
    """The C type of a lane, scalar or vector. The operators ^, & and ~ work on both."""

    suffix: str
    c_type: str
    constant: str


SINGLE = Width("x1", "uint64_t", "constant")
FOURFOLD = Width("x4", "__m256i", mm256.set1_epi64x("(long long)constant"))


def _round(module: Module, width: Width) -> None:
    lane, rotate = width.c_type, f"keccak_rotate_{width.suffix}"
    f = module.helper(
        "void",
        f"keccak_round_{width.suffix}",
        f"{lane} out[25], const {lane} in[25], {lane} parity[5], uint64_t constant",
        "One round. `parity` holds the columns' parities: of `in` before, and of `out` after.",
        inline=True,
    )
    for x in range(5):
        turned = call(rotate, f"parity[{(x + 1) % 5}]", 1)
        f.let(lane, f"theta{x}", f"parity[{(x - 1) % 5}] ^ {turned}")
    offsets = rotation_offsets()
    for y in range(5):
        with f.block(""):
            for x in range(5):
                # Pi brings lane (x + 3y, x) to (x, y).
                source = (x + 3 * y) % 5 + 5 * x
                mixed = f"in[{source}] ^ theta{source % 5}"
                f.let(lane, f"b{x}", call(rotate, mixed, offsets[source]) if source else mixed)
            for x in range(5):
                iota = f" ^ {width.constant}" if x == y == 0 else ""
                f.do(f"out[{x + 5 * y}] = b{x} ^ (~b{(x + 1) % 5} & b{(x + 2) % 5}){iota}")
                f.do(f"parity[{x}] {'^=' if y else '='} out[{x + 5 * y}]")


def _permutation(module: Module, width: Width) -> str:
    _round(module, width)
    lane, name = width.c_type, f"keccak_rounds_{width.suffix}"
    f = module.helper("void", name, f"{lane} a[25]", "All rounds, there and back.", inline=True)
    f.do(f"{lane} b[25]")
    f.do(f"{lane} parity[5]")
    for x in range(5):
        f.do(f"parity[{x}] = " + " ^ ".join(f"a[{x + 5 * y}]" for y in range(5)))
    with f.loop("i", ROUNDS, step=2):
        for out, source, index in (("b", "a", "i"), ("a", "b", "i + 1")):
            constant = f"falconet_keccak_round_constants[{index}]"
            f.do(call(f"keccak_round_{width.suffix}", out, source, "parity", constant))
    return name


def single() -> Module:
    module = Module(
        "Keccak-f[1600].", INCLUDES, ["falconet_keccak_xor_block", "falconet_keccak_read_block"]
    )
    rounds = _permutation(module, SINGLE)
    f = module.replacement(
        "void", "falconet_keccak_f", "uint64_t state[25]", "The copy can live in registers."
    )
    f.do("uint64_t a[25]")
    for i in range(LANES):
        f.do(f"a[{i}] = state[{i}]")
    f.do(call(rounds, "a"))
    for i in range(LANES):
        f.do(f"state[{i}] = a[{i}]")
    return module


def fourfold() -> Module:
    """Needs `single`."""
    module = Module("Keccak-f[1600] on four states at once.", INCLUDES)
    rounds = _permutation(module, FOURFOLD)
    f = module.replacement(
        "void",
        "falconet_keccak_f_several",
        "uint64_t *const states[4], size_t count",
        "Spare places in the vectors repeat the last state.",
    )
    with f.block("if (count == 1)"):
        f.do("falconet_keccak_f_avx2(states[0])")
        f.do("return")
    f.do(
        "uint64_t *const four[4] = {states[0], states[1], states[count / 3 + 1], states[count - 1]}"
    )
    f.do("__m256i a[25]")
    f.do("keccak_gather(a, four)")
    f.do(call(rounds, "a"))
    f.do("keccak_scatter(four, a)")
    return module
