"""The Keccak that each core gets, in assembly and in C, against hashlib and the compact C."""

import ctypes
import functools
import hashlib
import itertools
import random
import subprocess

import pytest

from falconet.errors import InputError
from falconet.files import write_texts
from falconet.plan.kernels import implementation_for
from support import keccak
from support.builds import spec_of
from support.kernels import kernel_machine, parts_of_kernel
from support.parts import sources_for

# The Cortex-M3 lacks DSP, and its long multiplier may not see secrets.
TARGETS = ("cortex-m0plus", "rv32imc", "cortex-m3")


def parts_of(spec):
    return parts_of_kernel(spec, "keccak")


def machine_of(folder, spec, compiler="gcc", level="2"):
    driver = {"driver.c": keccak.DRIVER}
    return kernel_machine(folder, spec, "keccak", ("absorb", "duplex"), driver, compiler, level)


@pytest.fixture(scope="module")
def portable_duplex(tmp_path_factory):
    spec = spec_of(target="cortex-m4", optimize="size", kernels={"keccak": "c"})
    machine = machine_of(tmp_path_factory.mktemp("portable"), spec)
    return functools.cache(functools.partial(keccak.duplex, machine))


def check_contract(machine, portable_duplex, stack_bytes):
    keccak.check_against_hashlib(machine)
    keccak.check_against_portable_c(machine, portable_duplex)
    keccak.check_blocks_add_up_without_a_permutation(machine)
    keccak.check_calls_keep_to_their_own(machine, stack_bytes)


def variants():
    """Every combination of knobs that can be built. The presets are quick, and the others long."""
    for target in (*TARGETS, "cortex-m7-fpu"):
        spec = spec_of(target=target)
        kernel = implementation_for(spec, "keccak")
        presets = [knobs | spec.core.knobs.get("keccak", {}) for knobs in kernel.presets.values()]
        for values in itertools.product(*kernel.knobs.values()):
            knobs = dict(zip(kernel.knobs, values, strict=True))
            looped = kernel.presets["compact"] | {"steps": knobs["steps"]}
            if knobs["steps"] == "scheduled" or knobs == looped:
                marks = () if knobs in presets else pytest.mark.long
                name = "-".join(map(str, (target, *values)))
                yield pytest.param(target, knobs, marks=marks, id=name)


@pytest.mark.parametrize(("target", "knobs"), list(variants()))
def test_assembly_keeps_the_contract(tmp_path, portable_duplex, target, knobs):
    spec = spec_of(target=target, kernels={"keccak": knobs})
    (module,) = (part.assembly for part in parts_of(spec) if part.assembly)

    declared = max(function.stack_bytes for function in module.functions)
    check_contract(machine_of(tmp_path, spec), portable_duplex, declared)
    assert module.features <= spec.core.features - spec.core.variable_time


def compilations():
    for cell in itertools.product((*TARGETS, "cortex-m4"), ("gcc", "clang"), "0g123s"):
        is_quick = cell in (("cortex-m0plus", "clang", "2"), ("rv32imc", "gcc", "2"))
        yield pytest.param(*cell, marks=() if is_quick else pytest.mark.long)


@pytest.mark.parametrize(("target", "compiler", "level"), list(compilations()))
def test_fast_c_keeps_the_contract_without_helpers(
    tmp_path, portable_duplex, target, compiler, level
):
    spec = spec_of(target=target, optimize="speed", kernels={"keccak": "c"})
    frames = spec.core.stack["unoptimized" if level == "0" else "optimized"]

    machine = machine_of(tmp_path, spec, compiler, level)

    check_contract(machine, portable_duplex, frames.fast_compiled_keccak)
    needed = subprocess.check_output(["nm", "-uj", "falconet_keccak_interleaved.c.o"], cwd=tmp_path)
    assert needed.split() == [b"falconet_keccak_interleaved_constants"]


@pytest.mark.parametrize("goal", ["speed", "size"])
def test_the_hosts_c_equals_hashlib(tmp_path, goal):
    spec = spec_of(optimize=goal)
    sources = sources_for(parts_of(spec), target="host") | {"driver.c": keccak.DRIVER}
    write_texts(tmp_path, sources)
    names = [name for name in sources if name.endswith(".c") and "keccak" in name]
    command = ["cc", "-O2", "-shared", "-fPIC", *names, "driver.c", "-o", "keccak.so"]
    subprocess.run(command, cwd=tmp_path, check=True)
    duplex = ctypes.CDLL(tmp_path / "keccak.so").duplex

    for message in (*keccak.edge_blocks(), random.Random(5).randbytes(100_000)):
        blocks = keccak.padded(message)
        buffer = (ctypes.c_uint64 * (len(blocks) // 8)).from_buffer_copy(blocks)
        duplex((ctypes.c_uint64 * 25)(), buffer, len(blocks) // keccak.RATE)

        assert bytes(buffer)[-keccak.RATE :] == hashlib.shake_256(message).digest(keccak.RATE)


@pytest.mark.parametrize("pin", ["external", "External", {"variant": "external"}])
def test_an_external_permutation_gets_plain_lanes(pin):
    spec = spec_of(target="cortex-m0plus", optimize="speed", kernels={"keccak": pin})

    names = {name for name in sources_for(parts_of(spec)) if name.startswith("falconet_keccak")}

    assert names == {"falconet_keccak.h", "falconet_keccak_lanes.c"}


@pytest.mark.parametrize("target", TARGETS[:2])
def test_looped_steps_refuse_two_rounds_a_loop(target):
    spec = spec_of(target=target, kernels={"keccak": {"steps": "looped", "rounds_per_loop": 2}})

    with pytest.raises(InputError, match="needs rounds_per_loop = 1"):
        parts_of(spec)
