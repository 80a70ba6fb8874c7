"""Checks of a Keccak through the three functions of falconet_keccak.h alone."""

import hashlib
import random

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


def check_calls_keep_to_their_own(machine, stack_bytes=128):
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
        assert max(call.stack_bytes for call in calls) <= stack_bytes
        cycles.add(tuple(call.cycles for call in calls))
    assert len(cycles) == 1
