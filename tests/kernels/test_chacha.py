"""ChaCha20 on the cores whose kernel differs from the Cortex-M4's, against the portable C."""

import random
import struct
from itertools import product

import pytest

from support.builds import spec_of
from support.kernels import kernel_machine

REFILL = "falconet_random_refill"
GUARD = bytes(range(1, 65))
KEYS = [bytes(48), b"\xff" * 48, *(random.Random(seed).randbytes(48) for seed in range(3))]
# Within eight blocks, these carry into bit 31, into the high word, and out of it.
COUNTERS = [0, 2**31 - 3, 2**32 - 8, 2**32 - 3, 2**32 - 1, 2**64 - 3, 0x0123456789ABCDEF]
STATES = [
    GUARD + b"\xa5" * 512 + key + struct.pack("<QI", counter, 512) + GUARD
    for key in KEYS
    for counter in COUNTERS
]


def refills(folder, spec):
    """The memory after a call on each state, and the calls."""
    machine = kernel_machine(folder, spec, "chacha", [REFILL])
    addresses = [machine.allocate(state) for state in STATES]
    calls = [machine.call(REFILL, address + len(GUARD)) for address in addresses]
    return [machine.read(address, len(STATES[0])) for address in addresses], calls


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    spec = spec_of(target="cortex-m4", kernels={"chacha": "c"})
    return refills(tmp_path_factory.mktemp("portable"), spec)[0]


def variants():
    for target, quarters in product(("cortex-m0plus", "rv32imc"), (1, 8)):
        yield pytest.param(target, "soft", {"quarters_per_loop": quarters})
    for cell in product(
        ("cortex-m33", "cortex-m7-fpu"), ("hard", "soft"), (1, 2, 5), (True, False)
    ):
        target, float_abi, unroll, aligned = cell
        marks = () if cell[1:] == ("hard", 2, True) else pytest.mark.long
        yield pytest.param(target, float_abi, {"unroll": unroll, "aligned": aligned}, marks=marks)


@pytest.mark.parametrize(("target", "float_abi", "knobs"), list(variants()))
def test_variant_keeps_the_contract(tmp_path, expected, target, float_abi, knobs):
    spec = spec_of(target=target, float_abi=float_abi, kernels={"chacha": knobs})

    after, calls = refills(tmp_path, spec)

    assert after == expected
    assert {call.clobbered for call in calls} == {()}
    assert len({call.cycles for call in calls}) == 1
    assert calls[0].stack_bytes <= spec.core.stack["optimized"].chacha
