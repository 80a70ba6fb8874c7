"""Each core's falconet_arch.h against Python's integers."""

import itertools
import random
from pathlib import Path

import pytest

from falconet.build.toolchain import Toolchain
from falconet.emit.library_files import library_sources
from falconet.export.c_only import with_plain_primitives
from falconet.files import write_texts
from falconet.measure.machine import machine_for
from falconet.plan.planner import plan_library
from support.builds import spec_of

SOURCE = Path(__file__).with_name("primitives.c")
Q, P = 12289, 18433
RANDOM = random.Random(14)
HALVES = (0, 1, 0x7FFF, 0x8000, 0xFFFF)
WORDS = [high << 16 | low for high in HALVES for low in HALVES]
WORDS += [RANDOM.getrandbits(32) for _ in range(3)]
EDGES = (0, 1, 0x8000_0000, 0xFFFF_FFFF, WORDS[-1])
LONGS = [high << 32 | low for high in EDGES for low in EDGES]


def signed(value, bits):
    return value - (value >> (bits - 1) << bits)


def around_multiples(quotients, limit, prime=Q):
    values = {k * prime + offset for k in quotients for offset in (-1, 0, 1, prime // 2)}
    values.add(limit - 1)
    return [value for value in sorted(values) if 0 <= value < limit]


SHIFTED = [LONGS[-1], 1 << 63 | 1, (1 << 63) - 1]
# The expected result, and the values of each operand.
PRIMITIVES = {
    "mul_wide": (lambda x, y: x * y, WORDS, WORDS),
    "square": (lambda x, _: x * x, WORDS, [0]),
    "mul_wide_signed": (lambda x, y: signed(x, 32) * signed(y, 32), WORDS, WORDS),
    "mul_low64": (lambda x, y: x * y, LONGS, LONGS),
    "mul_high64": (lambda x, y: x * y >> 64, LONGS, LONGS),
    "mask64": (lambda x, _: -(x >> 31), WORDS, [0]),
    "shift_left": (lambda x, y: x << y, SHIFTED, range(1, 64)),
    "shift_right": (lambda x, y: x >> y, SHIFTED, range(1, 64)),
    "shift_right_signed": (lambda x, y: signed(x, 64) >> y, SHIFTED, range(1, 64)),
    "quotient": (lambda x, y: x // y, [30, 31, 62, *WORDS], [31, *EDGES[1:]]),
    "rest": (lambda x, y: x % y, [30, 31, 62, *WORDS], [31, *EDGES[1:]]),
    "modq_reduce": (lambda x, _: x % Q, around_multiples(range(21843, -1, -219), 1 << 28), [0]),
    "fixed_reduce": (lambda x, _: x % Q, around_multiples(range(43687, -1, -437), 1 << 29), [0]),
    "second_reduce": (
        lambda x, _: x % P,
        around_multiples(range(58251, -1, -581), 1 << 30, P),
        [0],
    ),
    "short_residue": (lambda x, _: x % Q, around_multiples(range(6), 1 << 16), [0]),
}
TARGETS = ("cortex-m4", "cortex-m3", "cortex-m0plus", "rv32imc")
QUICK = [*((target, False, "gcc", "2") for target in TARGETS), ("cortex-m0plus", True, "gcc", "2")]
ALL = itertools.product(TARGETS, (False, True), ("gcc", "clang"), "02")


@pytest.mark.parametrize(
    ("target", "plain", "compiler", "level"),
    [pytest.param(*cell, marks=() if cell in QUICK else pytest.mark.long) for cell in ALL],
)
def test_they_equal_python_on_edge_cases(tmp_path, target, plain, compiler, level):
    plan = plan_library(spec_of(target=target, degree=4, operations=["sign"], signer="fixed"))
    write_texts(tmp_path, library_sources(with_plain_primitives(plan) if plain else plan))
    toolchain = Toolchain(("clang",) if compiler == "clang" else (), spec=plan.spec)
    toolchain.compile(SOURCE, tmp_path / "primitives.o", level, f"-I{tmp_path}", "-Wall", "-Werror")
    toolchain.link_image(["primitives.o"], tmp_path / "image", level, PRIMITIVES)
    machine = machine_for(plan.spec, tmp_path / "image")
    values = machine.allocate(24)

    for name, (expected, *operands) in PRIMITIVES.items():
        for x, y in itertools.product(*operands):
            machine.write(values, (y << 64 | x).to_bytes(16, "little"))
            machine.call(name, values)
            result = int.from_bytes(machine.read(values + 16, 8), "little")
            assert result == expected(x, y) % 2**64, (name, hex(x), hex(y))
