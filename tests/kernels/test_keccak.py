"""Every Keccak variant against hashlib and the portable C, through the three functions alone."""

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
from support.parts import sources_for

RATE = 136
STATE = 200
GUARD = bytes(range(1, 65))
ONES = b"\xff" * RATE

DRIVER = """
#include "falconet_keccak.h"

void absorb(uint64_t *state, const falconet_keccak_block *blocks, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        falconet_keccak_xor_block(state, blocks + i);
        falconet_keccak_f(state);
    }
}

/* Replace each block by the output that follows it. */
void duplex(uint64_t *state, falconet_keccak_block *blocks, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        absorb(state, blocks + i, 1);
        falconet_keccak_read_block(blocks + i, state);
    }
}
"""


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


def duplex(machine, blocks):
    address = machine.allocate(blocks)
    machine.call("duplex", machine.allocate(STATE), address, len(blocks) // RATE)
    return machine.read(address, len(blocks))


def padded(message):
    tail = bytearray(RATE - len(message) % RATE)
    tail[0] = 0x1F
    tail[-1] |= 0x80
    return message + tail


def edge_blocks():
    patterns = [bytes([byte]) * RATE for byte in (0x00, 0xFF, 0x55, 0xAA, 0x0F, 0x33)]
    bits = [1 << 64 * lane + bit for lane in (0, 1, 16) for bit in (0, 1, 31, 32, 62, 63)]
    return patterns + [bit.to_bytes(RATE, "little") for bit in bits]


@pytest.fixture(scope="module")
def portable_duplex(tmp_path_factory):
    sources = sources_for([*portable_parts("keccak", setting("soft"))]) | {"driver.c": DRIVER}
    image = link_image(tmp_path_factory.mktemp("portable"), sources, float_abi="soft")
    return functools.cache(functools.partial(duplex, Machine(image, timed=False)))


def check_against_hashlib(machine):
    for length in (0, 1, RATE - 1, RATE, 3 * RATE + 7):
        message = random.Random(length).randbytes(length)
        blocks = padded(message)

        output = duplex(machine, blocks + bytes(2 * RATE))[len(blocks) - RATE :]

        assert output == hashlib.shake_256(message).digest(3 * RATE), length


def check_against_portable_c(machine, portable_duplex):
    for blocks in (*edge_blocks(), random.Random(1).randbytes(40 * RATE)):
        assert duplex(machine, blocks) == portable_duplex(blocks), blocks[:RATE].hex()


def check_blocks_add_up_without_a_permutation(machine):
    first, second = (random.Random(seed).randbytes(RATE) for seed in (2, 3))
    state, output = machine.allocate(STATE), machine.allocate(ONES)

    for block in (first, second):
        machine.call("falconet_keccak_xor_block", state, machine.allocate(block))
    machine.call("falconet_keccak_read_block", output, state)

    assert machine.read(output, RATE) == bytes(a ^ b for a, b in zip(first, second, strict=True))


def check_calls_keep_to_their_own(machine):
    """No call touches a saved register, its input or its neighbours, or varies in time."""
    cycles = set()
    for data in (bytes(STATE), b"\xff" * STATE, random.Random(4).randbytes(STATE)):
        state = machine.allocate(GUARD + data + GUARD) + len(GUARD)
        block = machine.allocate(GUARD + data[:RATE] + GUARD) + len(GUARD)

        calls = [
            machine.call("falconet_keccak_xor_block", state, block),
            machine.call("falconet_keccak_f", state),
        ]
        assert machine.read(block, RATE) == data[:RATE]
        permuted = machine.read(state, STATE)
        calls.append(machine.call("falconet_keccak_read_block", block, state))

        assert machine.read(state, STATE) == permuted
        for address in (state - len(GUARD), state + STATE, block - len(GUARD), block + RATE):
            assert machine.read(address, len(GUARD)) == GUARD
        assert [call.clobbered for call in calls] == [(), (), ()]
        assert max(call.stack_bytes for call in calls) <= 128
        cycles.add(tuple(call.cycles for call in calls))
    assert len(cycles) == 1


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
