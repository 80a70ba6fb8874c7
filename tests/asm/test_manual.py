"""The examples of docs/kernels/builder.md compute what they say."""

import re
import struct
from pathlib import Path

from support.back_ends import ARMV6M, BACK_ENDS, RV32, THUMB2

MANUAL = Path(__file__).parents[2] / "docs/kernels/builder.md"


def example(heading):
    names = {}
    exec(re.search(rf"## {heading}\n.*?```python\n(.*?)```", MANUAL.read_text(), re.S)[1], names)
    return names


def test_one_description_serves_every_back_end(tmp_path):
    values = range(-300, 212)
    for back_end, module in zip(
        BACK_ENDS.values(), example("What all back ends share")["modules"], strict=True
    ):
        machine = back_end.load(tmp_path, module)

        call = machine.call(
            "falconet_squared_norm", machine.allocate(struct.pack("<512h", *values))
        )

        assert call.value == sum(value**2 for value in values)


def test_thumb2_adds_polynomials(tmp_path):
    names = example("Thumb-2")
    machine = THUMB2.load(tmp_path, names["module"])
    a = machine.allocate(struct.pack("<4H", 0, 1, 12288, 12288) * 128)
    b = machine.allocate(struct.pack("<4H", 0, 12288, 0, 12288) * 128)

    machine.call("falconet_poly_add", a, b)

    assert machine.read(a, 1024) == struct.pack("<4H", 0, 0, 12288, 12287) * 128
    assert " * a += b modulo q." in names["text"]
    assert "/* GE marks the lanes that reached q */" in names["text"]


def test_armv6m_carries(tmp_path):
    def packed(numbers):
        return b"".join((number % (1 << 96)).to_bytes(12, "little") for number in numbers)

    xs, ys = [-1, (1 << 64) - 1, 5, 3 << 31], [1, 1, -7, 1 << 31]
    machine = ARMV6M.load(tmp_path, example("Armv6-M")["module"])
    a = machine.allocate(packed(xs))

    machine.call("falconet_add_wide", a, machine.allocate(packed(ys)))

    assert machine.read(a, 48) == packed(map(sum, zip(xs, ys, strict=True)))


def test_rv32_multiplies_and_adds(tmp_path):
    machine, most = RV32.load(tmp_path, example("RV32IMC")["module"]), (1 << 32) - 1

    assert machine.call("falconet_multiply_add", most, most, most).value64 == most * most + most
