"""The scheduler for cores whose results take several cycles, judged by `measure`."""

import struct

import pytest

from falconet.emit.assembly import render_assembly
from falconet.isa.thumb.builder import Module
from falconet.isa.thumb.builder.doubles import Fpu
from falconet.measure.machine import Machine
from falconet.spec.cores import cores_by_cpu
from support.binary64_runners import M7
from support.images import link_image

WORDS = 8


def chains(k):
    """Each result is used by the very next instruction, but the chains are independent."""
    (p,) = k.arguments("p")
    for offset in range(0, 4 * WORDS, 4):
        x = k.ldr(p, offset)
        y = k.mul(x, x)
        k.str(k.eor(x, y, ror=7), p, offset)


def run(folder, describe, pipeline, cpu, data):
    module = Module(fpu_registers=True, pipeline=pipeline)
    module.function("falconet_f", describe)
    image = link_image(folder / pipeline, {"f.S": render_assembly(module)}, flags=M7)
    machine = Machine(image, cores_by_cpu()[cpu])
    address = machine.allocate(data)
    return machine.call("falconet_f", address), machine.read(address, len(data))


@pytest.mark.parametrize(("cpu", "most_per_instruction"), [("cortex-m33", 1.1), ("cortex-m7", 0.9)])
def test_code_is_faster_on_the_core_that_it_was_ordered_for(tmp_path, cpu, most_per_instruction):
    data = bytes(range(1, 4 * WORDS + 1))

    (own, result), (other, expected) = (
        run(tmp_path, chains, pipeline, cpu, data) for pipeline in (cpu, "cortex-m4")
    )

    assert result == expected != data
    assert own.cycles < other.cycles
    # A first return is a wrong guess on the Cortex-M7.
    assert own.cycles - 8 * (cpu == "cortex-m7") <= most_per_instruction * own.instructions


def test_the_fpus_instructions_move_but_not_past_a_store_that_they_overlap(tmp_path):
    def describe(k):
        (p,), fpu = k.arguments("p"), Fpu(k)
        x, y = fpu.load(p), fpu.load(p, 8)
        fpu.store(fpu.add(fpu.mul(x, x), x), p)
        k.str(k.ldr(p, 4), p, 20)
        fpu.store(fpu.add(y, y), p, 8)

    (own, result), (other, _) = (
        run(tmp_path, describe, pipeline, "cortex-m7", struct.pack("<3d", 3, 5, 0))
        for pipeline in ("cortex-m7", "cortex-m4")
    )

    assert struct.unpack("<3d", result) == (12, 10, 12)
    assert own.cycles <= other.cycles
