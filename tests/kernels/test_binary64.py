"""Every way of doing binary64 gives the bits of the host's IEEE 754, and so of every other way."""

import itertools
from functools import cache

import numpy as np
import pytest

from falconet.emit.assembly import render_assembly
from falconet.kernels.binary64.thumb2 import IMPLEMENTATION, newton
from falconet.kernels.contract import Setting
from falconet.measure.machine import Machine, symbol_sizes
from falconet.spec.scheme import load_scheme
from support.binary64_cases import OPERATIONS, cases
from support.binary64_runners import Guest, Host, assert_same
from support.images import link_image
from support.parts import binary64_parts

MILLION = 1_000_000
ASSEMBLY = [f"{preset}-{abi}" for preset in IMPLEMENTATION.presets for abi in ("hard", "soft")]
COMPLEX = [operation for operation in OPERATIONS if "product" in operation or "fly" in operation]
INLINE = ["neg", "half", "scale"]


def module_for(knobs, abi):
    return IMPLEMENTATION.describe(Setting(load_scheme("falcon"), 9, abi == "hard"), knobs)


def assembly_guest(folder, knobs, abi):
    part = binary64_parts("assembly", "cortex-m4", module_for(knobs, abi))
    return Guest(folder, part, float_abi=abi)


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    @cache
    def build(name):
        folder = tmp_path_factory.mktemp(name)
        way, where = name.split("-")
        if where == "host":
            return Host(folder, binary64_parts(way, "host"))
        if way == "c":
            return Guest(folder, binary64_parts("c", "cortex-m4"), float_abi="soft")
        if way == "native":
            return Guest(folder, binary64_parts("native", "cortex-m7-fpu"), core="cortex-m7")
        return assembly_guest(folder, IMPLEMENTATION.presets[way], where)

    return build


def check(runner, operation, count):
    inputs, answers = cases(operation, count)
    assert_same(inputs, runner.run(operation, inputs, answers.shape[1]), answers)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_a_million_random_inputs(runner, operation):
    names = ["c-host", "native-host"]
    if operation not in COMPLEX + INLINE:
        names += ["unrolled-hard", "native-m7"]
    for name in names:
        check(runner(name), operation, MILLION)


@pytest.mark.parametrize("name", [*ASSEMBLY, "c-m4", "native-m7"])
def test_each_variant_on_edge_cases_and_random_inputs(runner, name, long_run):
    for operation in OPERATIONS:
        check(runner(name), operation, MILLION if long_run else 5000)


@pytest.mark.parametrize("values", list(itertools.product(*IMPLEMENTATION.knobs.values())), ids=str)
def test_knobs_mix_freely(tmp_path, values):
    guest = assembly_guest(tmp_path, dict(zip(IMPLEMENTATION.knobs, values, strict=True)), "soft")
    for operation in COMPLEX:
        check(guest, operation, 500)


@pytest.mark.parametrize("name", ["c-m4", "native-m7"])
def test_c_needs_no_compiler_helper(runner, name):
    functions = symbol_sizes(runner(name).image)
    assert "batch_div" in functions
    assert [function for function in functions if function.startswith("__")] == []


@pytest.mark.parametrize("name", [*ASSEMBLY, "c-m4"])
def test_cycles_do_not_depend_on_any_bits(runner, name):
    """Infinities, NaNs and subnormal numbers too: they mean nothing, but must do no harm."""
    machine = Machine(runner(name).image)
    source, target = machine.allocate(48), machine.allocate(32)
    rows = [bytes(48), b"\xff" * 48, np.ones(6).tobytes(), np.full(6, 5e-324).tobytes()]
    rows += [np.random.default_rng(seed).bytes(48) for seed in range(12)]
    for operation in OPERATIONS:
        cycles = set()
        for row in rows:
            machine.write(source, row)
            cycles.add(machine.call(f"batch_{operation}", source, target, 1, 0).cycles)
        assert len(cycles) == 1, operation


@pytest.mark.parametrize("preset", IMPLEMENTATION.presets)
def test_soft_assembly_has_no_fpu_instruction_division_or_it(preset):
    module = module_for(IMPLEMENTATION.presets[preset], "soft")
    used = {line.mnemonic for function in module.functions for line in function.lines}
    assert "umaal" in used
    assert [name for name in used if name.startswith(("v", "it", "udiv", "sdiv"))] == []


@pytest.mark.parametrize(
    ("inverse", "lowest", "exact"),
    [
        (newton.reciprocal, 1 << 31, lambda t: 2.0**63 / t),
        (newton.inverse_root, 1 << 30, lambda t: 2.0**47 / np.sqrt(t)),
    ],
    ids=["reciprocal", "inverse_root"],
)
def test_newton_stays_within_its_proved_bound(tmp_path, inverse, lowest, exact):
    def in_place(k):
        cursor, count = k.arguments("cursor", "count")
        with k.repeat_while("ne"):
            k.str(inverse(k, k.ldr(cursor), unroll=newton.STEPS), cursor, post=4)
            k.subs(count, 1, into=count)

    module = module_for(IMPLEMENTATION.presets["compact"], "soft")
    module.function("falconet_invert_all", in_place)
    machine = Machine(link_image(tmp_path, {"newton.S": render_assembly(module)}), timed=False)
    ends = np.arange(20_000)
    spread = np.linspace(lowest, (1 << 32) - 1, 200_003).astype(np.int64)
    tops = np.concatenate([lowest + ends, spread, (1 << 32) - 1 - ends])
    address = machine.allocate(tops.astype("<u4").tobytes())

    machine.call("falconet_invert_all", address, len(tops))

    results = np.frombuffer(machine.read(address, 4 * len(tops)), dtype="<u4")
    assert (exact(tops + 1) - results).min() > 0
    assert (exact(tops) - results).max() < 12
