"""Every variant of the Cortex-M4's Keccak against hashlib and the portable C."""

import dataclasses
import functools
import hashlib
import itertools
import random
import re

import pytest

from falconet.emit.assembly import render_assembly
from falconet.kernels.contract import Setting
from falconet.kernels.keccak.thumb2 import IMPLEMENTATION
from falconet.measure.machine import Machine
from falconet.plan.kernels import portable_parts
from falconet.spec.scheme import load_scheme
from support.images import link_image
from support.keccak import (
    DRIVER,
    RATE,
    STATE,
    check_against_hashlib,
    check_against_portable_c,
    check_blocks_add_up_without_a_permutation,
    check_calls_keep_to_their_own,
    duplex,
    padded,
)
from support.parts import sources_for


def all_knobs():
    for values in itertools.product(*IMPLEMENTATION.knobs.values()):
        yield dict(zip(IMPLEMENTATION.knobs, values, strict=True))


def can_be_built(knobs):
    others = knobs["rounds_per_loop"], knobs["defer_rotations"], knobs["unroll_blocks"]
    return knobs["steps"] == "scheduled" or others == (1, False, False)


VARIANTS = {"-".join(map(str, k.values())): k for k in all_knobs() if can_be_built(k)}


def setting(float_abi):
    return Setting(load_scheme("falcon"), 9, fpu_registers=float_abi == "hard")


def link_assembly(folder, assembly, float_abi):
    header = sources_for([*portable_parts("keccak", setting(float_abi))])["falconet_keccak.h"]
    sources = {"falconet_keccak.h": header, "keccak.S": assembly, "driver.c": DRIVER}
    return link_image(folder, sources, float_abi=float_abi)


@pytest.fixture(scope="module")
def portable_duplex(tmp_path_factory):
    parts = portable_parts("keccak", dataclasses.replace(setting("soft"), compact=True))
    sources = sources_for(parts) | {"driver.c": DRIVER}
    image = link_image(tmp_path_factory.mktemp("portable"), sources, float_abi="soft")
    return functools.cache(functools.partial(duplex, Machine(image, timed=False)))


@pytest.mark.parametrize("float_abi", ["hard", "soft"])
@pytest.mark.parametrize("name", VARIANTS)
def test_variant_keeps_the_contract(tmp_path, portable_duplex, name, float_abi):
    assembly = render_assembly(IMPLEMENTATION.describe(setting(float_abi), VARIANTS[name]))
    machine = Machine(link_assembly(tmp_path, assembly, float_abi))

    check_against_hashlib(machine)
    check_against_portable_c(machine, portable_duplex)
    check_blocks_add_up_without_a_permutation(machine)
    check_calls_keep_to_their_own(machine)
    assert not re.search(r"\br9\b", assembly)
    assert float_abi == "hard" or not re.search(r"^\s+(v[a-z]+|\.fpu)\b", assembly, re.MULTILINE)


def check_long_message(folder, preset, float_abi, blocks):
    assembly = render_assembly(
        IMPLEMENTATION.describe(setting(float_abi), IMPLEMENTATION.presets[preset])
    )
    machine = Machine(link_assembly(folder, assembly, float_abi), timed=False)
    state, buffer = machine.allocate(STATE), machine.allocate(1000 * RATE)
    source, expected = random.Random(preset), hashlib.shake_256()

    for _ in range(blocks // 1000):
        chunk = source.randbytes(1000 * RATE)
        expected.update(chunk)
        machine.write(buffer, chunk)
        machine.call("absorb", state, buffer, 1000)
    machine.write(buffer, padded(b""))
    machine.call("duplex", state, buffer, 1)

    assert machine.read(buffer, RATE) == expected.digest(RATE)


@pytest.mark.parametrize("preset", IMPLEMENTATION.presets)
def test_preset_hashes_a_million_random_lanes(tmp_path, preset):
    check_long_message(tmp_path, preset, "hard", blocks=59_000)


@pytest.mark.long
@pytest.mark.parametrize("preset", IMPLEMENTATION.presets)
def test_preset_chains_a_million_permutations(tmp_path, preset):
    check_long_message(tmp_path, preset, "soft", blocks=1_000_000)


@pytest.mark.parametrize("preset", IMPLEMENTATION.presets)
def test_preset_is_a_variant_and_is_written_the_same_each_time(preset):
    knobs = IMPLEMENTATION.presets[preset]

    first, second = (
        render_assembly(IMPLEMENTATION.describe(setting("soft"), knobs)) for _ in range(2)
    )

    assert knobs in VARIANTS.values()
    assert first == second


def test_looped_steps_refuse_the_knobs_of_scheduled_ones():
    refused = [knobs for knobs in all_knobs() if not can_be_built(knobs)]
    assert refused
    for knobs in refused:
        with pytest.raises(ValueError, match=f'steps = "{knobs["steps"]}" needs'):
            IMPLEMENTATION.describe(setting("soft"), knobs)
