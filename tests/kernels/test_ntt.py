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
from support.ntt import Q, Runner, check_against_definition, inputs
from support.parts import sources_for


def setting(logn, float_abi="soft"):
    return Setting(load_scheme("falcon"), logn, fpu_registers=float_abi == "hard")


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
