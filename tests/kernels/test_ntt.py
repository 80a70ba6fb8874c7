import dataclasses
import itertools
from functools import cache

import numpy as np
import pytest

from falconet.emit.assembly import render_assembly
from falconet.kernels.contract import Setting
from falconet.kernels.ntt.ranges import Modulus
from falconet.kernels.ntt.thumb2 import IMPLEMENTATION
from falconet.measure.machine import Machine
from falconet.plan.kernels import portable_parts
from falconet.spec.scheme import load_scheme
from support.images import link_image
from support.parts import sources_for

Q = 12289
GUARD = b"\xa5" * 16


def setting(logn, float_abi="soft"):
    return Setting(load_scheme("falcon"), logn, fpu_registers=float_abi == "hard")


@cache
def evaluation_matrix(logn):
    """Row i holds the powers of slot i's point. Sums of products stay exact in binary64."""
    n = 1 << logn
    powers = np.array([pow(7, e * 1024 // n, Q) for e in range(2 * n)], dtype=float)
    points = [2 * int(f"{i:0{logn}b}"[::-1], 2) + 1 for i in range(n)]
    return powers[np.outer(points, range(n)) % (2 * n)]


def evaluate(polynomials, logn):
    return (polynomials @ evaluation_matrix(logn).T).astype(np.int64) % Q


def edge_cases(logn):
    """Constants, single terms, and square waves, which drive sums and differences furthest."""
    index = np.arange(1 << logn)
    rows = [np.full_like(index, value) for value in (0, 1, Q // 2, Q // 2 + 1, Q - 1)]
    rows += [(index == i) * (Q - 1) for i in (0, 1, index[-1])]
    for mask in [1 << bit for bit in range(logn)] + [7, 7 << logn - 3, index[-1]]:
        wave = np.array([(int(i) & int(mask)).bit_count() % 2 for i in index])
        rows += [wave * (Q - 1), (1 - wave) * (Q - 1), Q // 2 + wave]
    return np.array([*rows, *steepest_growth(logn)])


def steepest_growth(logn):
    """Inputs for which every layer adds a product near q/2, or -q/2, to slot 0's running sum."""
    for first, product in itertools.product((0, Q - 1), (Q // 2, Q // 2 + 1)):
        row = np.zeros(1 << logn, dtype=np.int64)
        row[0] = first
        for bit in range(logn):
            row[1 << bit] = product * pow(7, -(1024 >> logn << bit), Q) % Q
        yield row


def inputs(logn, coefficients, seed=0):
    random = np.random.default_rng([logn, seed]).integers(Q, size=(coefficients >> logn, 1 << logn))
    return np.concatenate([edge_cases(logn), random])


class Runner:
    def __init__(self, image, logn):
        self.machine = Machine(image, timed=False)
        self.size = 2 << logn
        self.a, self.b = (
            self.machine.allocate(GUARD + bytes(self.size) + GUARD) + len(GUARD) for _ in range(2)
        )

    def __call__(self, name, rows, others=None):
        machine, results = self.machine, []
        for i, row in enumerate(rows):
            machine.write(self.a, row.astype("<u2").tobytes())
            if others is not None:
                machine.write(self.b, others[i].astype("<u2").tobytes())
            call = machine.call(name, self.a, self.a if others is None else self.b)
            assert call.clobbered == ()
            results.append(np.frombuffer(machine.read(self.a, self.size), "<u2"))
        for start in (self.a, self.b):
            assert machine.read(start - len(GUARD), len(GUARD)) == GUARD
            assert machine.read(start + self.size, len(GUARD)) == GUARD
        return np.array(results, dtype=np.int64)


def build(folder, knobs, logn, float_abi):
    text = render_assembly(IMPLEMENTATION.describe(setting(logn, float_abi), knobs))
    return link_image(folder, {"ntt.S": text}, float_abi=float_abi)


@pytest.fixture(scope="module")
def portable(tmp_path_factory):
    @cache
    def of_degree(logn):
        sources = sources_for([*portable_parts("ntt", setting(logn))], logn=logn)
        return Runner(link_image(tmp_path_factory.mktemp("portable"), sources), logn)

    return of_degree


def check_against_definition(run, logn, coefficients, seed=0):
    rows = inputs(logn, coefficients, seed)
    others = rows[::-1]
    assert np.array_equal(run("falconet_ntt", rows), evaluate(rows, logn))
    inverses = run("falconet_inverse_ntt", rows)
    assert inverses.max() < Q
    assert np.array_equal(evaluate(inverses, logn), rows)
    assert np.array_equal(run("falconet_ntt_multiply", rows, others), rows * others % Q)
    assert np.array_equal(run("falconet_ntt_multiply", rows), rows * rows % Q)


def check_against_portable_c(run, portable, logn):
    rows = inputs(logn, 4096)[-12:]
    for name in ("falconet_ntt", "falconet_inverse_ntt"):
        assert np.array_equal(run(name, rows), portable(name, rows))
    name, others = "falconet_ntt_multiply", rows[::-1]
    assert np.array_equal(run(name, rows, others), portable(name, rows, others))


@pytest.mark.parametrize("float_abi", ["hard", "soft"])
@pytest.mark.parametrize("logn", [9, 10])
@pytest.mark.parametrize("preset", IMPLEMENTATION.presets)
def test_presets_equal_the_definition_and_the_portable_c(
    tmp_path, portable, preset, logn, float_abi
):
    run = Runner(build(tmp_path, IMPLEMENTATION.presets[preset], logn, float_abi), logn)

    # The four builds of a preset make 2^20 coefficients.
    check_against_definition(run, logn, 1 << 18, seed=int(float_abi == "hard"))
    check_against_portable_c(run, portable(logn), logn)


def variants():
    """Every valid combination at two degrees and both ABIs; a spread of them runs by default."""
    cases = []
    for values in itertools.product(*IMPLEMENTATION.knobs.values(), (9, 10), ("hard", "soft")):
        knobs = dict(zip(IMPLEMENTATION.knobs, values, strict=False))
        computed, too_deep = (
            knobs["twiddles"] == "computed",
            knobs["rolled"] and knobs["layers"] > 2,
        )
        if values[1:5] == (1, False, 1, True) if computed else not too_deep:
            marks = [pytest.mark.long] if len(cases) % 37 else []
            name = "-".join(map(str, values))
            cases.append(pytest.param(knobs, *values[-2:], id=name, marks=marks))
    return cases


@pytest.mark.parametrize(("knobs", "logn", "float_abi"), variants())
def test_knobs_change_no_result(tmp_path, portable, knobs, logn, float_abi):
    run = Runner(build(tmp_path, knobs, logn, float_abi), logn)

    check_against_definition(run, logn, 1 << 13)
    check_against_portable_c(run, portable(logn), logn)


@pytest.mark.parametrize("logn", range(IMPLEMENTATION.min_logn, 9))
@pytest.mark.parametrize("preset", IMPLEMENTATION.presets)
def test_toy_degrees(tmp_path, preset, logn):
    run = Runner(build(tmp_path, IMPLEMENTATION.presets[preset], logn, "soft"), logn)

    check_against_definition(run, logn, 1 << 11)


@pytest.mark.parametrize("preset", IMPLEMENTATION.presets)
def test_cycles_do_not_depend_on_values(tmp_path, preset):
    machine = Machine(build(tmp_path, IMPLEMENTATION.presets[preset], 9, "hard"))
    a = machine.allocate(1024)
    for name in ("falconet_ntt", "falconet_inverse_ntt", "falconet_ntt_multiply"):
        cycles = set()
        for row in inputs(9, 1024)[[0, 4, -1]]:
            machine.write(a, row.astype("<u2").tobytes())
            cycles.add(machine.call(name, a, a).cycles)
        assert len(cycles) == 1


def test_every_factor_is_the_nearest_fraction():
    modulus = Modulus(Q)
    for factor in range(Q):
        assert abs(modulus.fraction(factor) * Q - (factor << 32)) <= Q // 2


@pytest.mark.parametrize("preset", ["balanced", "unrolled"])
def test_range_analysis_refuses_a_modulus_that_would_overflow(preset):
    scheme = dataclasses.replace(load_scheme("falcon"), q=40961)

    with pytest.raises(ValueError, match=r"cannot be built: .* spans"):
        IMPLEMENTATION.describe(
            Setting(scheme, 9, fpu_registers=False), IMPLEMENTATION.presets[preset]
        )


@pytest.mark.parametrize(
    ("preset", "layers", "message"), [("compact", 2, "layers = 1"), ("balanced", 3, "at most 2")]
)
def test_impossible_knobs_are_refused(preset, layers, message):
    with pytest.raises(ValueError, match=message):
        IMPLEMENTATION.describe(setting(9), {**IMPLEMENTATION.presets[preset], "layers": layers})
