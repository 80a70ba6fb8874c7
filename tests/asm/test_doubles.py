"""Doubles in the builder: their registers, and what the FPU computes with them."""

import math
import re
import struct
from pathlib import Path

import pytest

from falconet.emit.assembly import render_assembly
from falconet.isa.thumb.builder import BuilderError, Fpu, Module
from falconet.measure.machine import Machine
from falconet.spec.cores import cores_by_cpu
from support.binary64_runners import M7
from support.images import link_image

MANUAL = Path(__file__).parents[2] / "docs/kernels/builder.md"


def built(describe):
    module = Module(fpu_registers=True)
    module.function("falconet_f", describe)
    return module


def run(folder, module, name, values):
    image = link_image(folder, {"f.S": render_assembly(module)}, flags=M7)
    machine, layout = Machine(image, cores_by_cpu()["cortex-m7"]), struct.Struct(f"<{len(values)}d")
    address = machine.allocate(layout.pack(*values))
    assert not machine.call(name, address).clobbered
    return layout.unpack(machine.read(address, layout.size))


def test_the_manuals_example_rounds_twice(tmp_path):
    example = {}
    exec(re.search(r"## Doubles.*?```python\n(.*?)```", MANUAL.read_text(), re.S)[1], example)
    x = 1 + 2**-30

    result = run(tmp_path, example["module"], "falconet_determinant", [x, x, x, x])

    assert result[0] == 0  # A fused operation would leave the first product's error, 2^-60.


def summing(count, *, call=False):
    def describe(k):
        (v,) = k.arguments("v")
        fpu = Fpu(k)
        values = [fpu.load(v, 8 * i) for i in range(count)]
        if call:
            k.call("falconet_other")
        total = values.pop()
        for value in values:
            total = fpu.add(total, value)
        fpu.store(total, v)

    return describe


@pytest.mark.parametrize(("count", "saved"), [(8, 0), (9, 8), (16, 64)])
def test_only_the_registers_in_use_are_saved(tmp_path, count, saved):
    module = built(summing(count))
    values = [math.ldexp(1, i) for i in range(count)]

    assert run(tmp_path, module, "falconet_f", values)[0] == 2**count - 1
    assert module.functions[0].stack_bytes == saved


def test_what_outlasts_a_call_is_in_registers_that_it_preserves():
    lines = built(summing(8, call=True)).functions[0].lines
    loaded = {line.operands.split(",")[0] for line in lines if line.mnemonic == "vldr"}
    assert loaded == {f"d{number}" for number in range(8, 16)}


def reversed_in_place(k):
    (v,) = k.arguments("v")
    fpu = Fpu(k)
    fpu.store_many(v, fpu.load_many(v, 2)[::-1])


@pytest.mark.parametrize(
    ("describe", "cause"),
    [
        (summing(17), "17 are needed"),
        (summing(9, call=True), "out of FPU registers"),
        (reversed_in_place, "two places in lists"),
        (lambda k: Fpu(k).load(*k.arguments("v"), 1024), "cannot reach"),
    ],
)
def test_what_cannot_be_built_is_refused(describe, cause):
    with pytest.raises(BuilderError, match=cause):
        built(describe)


def test_a_soft_build_has_no_doubles():
    with pytest.raises(BuilderError, match="needs FPU registers"):
        Module(fpu_registers=False).function("falconet_f", summing(2))
