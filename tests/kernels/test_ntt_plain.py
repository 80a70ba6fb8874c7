"""The NTT on cores without the DSP extension, and in portable C, against its definition."""

import dataclasses
import itertools

import numpy as np
import pytest

from falconet.emit.assembly import render_assembly
from falconet.kernels.contract import Setting
from falconet.kernels.ntt import armv6m, armv7m, plain, rv32
from falconet.measure.machine import Machine
from falconet.plan.kernels import portable_parts
from falconet.spec.cores import cores
from falconet.spec.scheme import load_scheme
from falconet.tables.fixed import SECOND_PRIME
from support.images import link_image
from support.ntt import Q, Runner, check_against_definition, check_transforms, inputs
from support.parts import sources_for

# Each arithmetic: the core that runs it, its module, and the features that select it.
ARITHMETICS = {
    "cortex-m0plus": (armv6m, ()),
    "cortex-m3": (armv7m, ("thumb2",)),
    "cortex-m33": (armv7m, ("long-multiply", "thumb2")),
    "rv32imc": (rv32, ("long-multiply",)),
}


def setting(logn, features=(), *, q=Q, compact=False):
    scheme = dataclasses.replace(load_scheme("falcon"), q=q)
    return Setting(scheme, logn, fpu_registers=False, features=features, compact=compact)


def build(folder, target, knobs, logn):
    """With the transforms modulo the second prime as well."""
    kernels, features = ARITHMETICS[target]
    module = kernels.IMPLEMENTATION.describe(setting(logn, features), knobs)
    more = {"features": features} if kernels is armv7m else {}
    kernels.add_transforms(module, SECOND_PRIME, logn, knobs, "falconet_second", **more)
    assert module.features <= {"thumb2", *features} & cores()[target].features
    return link_image(folder, {"ntt.S": render_assembly(module)}, target=target)


def preset_of(target, name):
    return ARITHMETICS[target][0].IMPLEMENTATION.presets[name]


def check_both_primes(image, target, logn, coefficients):
    run = Runner(image, logn, target)
    check_against_definition(run, logn, coefficients)
    rows = inputs(logn, coefficients, q=SECOND_PRIME)
    check_transforms(run, rows, logn, SECOND_PRIME, "falconet_second")


def long_unless(quick, *values):
    return pytest.param(*values, marks=[] if quick else [pytest.mark.long])


@pytest.mark.parametrize("logn", [long_unless(logn in (4, 9), logn) for logn in range(4, 11)])
@pytest.mark.parametrize("preset", plain.PRESETS)
@pytest.mark.parametrize("target", ARITHMETICS)
def test_presets_equal_the_definition_in_fixed_time(tmp_path, target, preset, logn):
    image = build(tmp_path, target, preset_of(target, preset), logn)

    check_both_primes(image, target, logn, 1 << 12)

    machine = Machine(image, cores()[target])
    a = machine.allocate(2 << logn)
    for name in ("falconet_ntt", "falconet_inverse_ntt", "falconet_ntt_multiply"):
        costs = set()
        for row in inputs(logn, 1024)[[0, 4, -1]]:
            machine.write(a, row.astype("<u2").tobytes())
            call = machine.call(name, a, a)
            costs.add((call.instructions, call.cycles if target != "cortex-m33" else None))
        assert len(costs) == 1


@pytest.mark.long
@pytest.mark.parametrize(
    ("twiddles", "layers", "unroll"),
    list(itertools.product(("halfwords", "words"), plain.KNOBS["layers"], plain.KNOBS["unroll"])),
)
@pytest.mark.parametrize("target", ARITHMETICS)
def test_knobs_change_no_result(tmp_path, target, twiddles, layers, unroll):
    logn = 9 + (layers + unroll) % 2
    knobs = preset_of(target, "compact") | {
        "twiddles": twiddles,
        "layers": layers,
        "unroll": unroll,
    }

    check_both_primes(build(tmp_path, target, knobs, logn), target, logn, 1 << 12)


@pytest.mark.parametrize(
    ("target", "logn"),
    [
        long_unless(
            (target, logn) in {("cortex-m0plus", 9), ("rv32imc", 2), ("rv32imc", 6)}, target, logn
        )
        for target in ("cortex-m0plus", "rv32imc")
        for logn in range(2, 11)
    ],
)
@pytest.mark.parametrize("compact", [False, True])
def test_portable_c_equals_the_definition(tmp_path, compact, target, logn):
    """The Cortex-M0+ takes the reductions without a wide product, and RV32 the others."""
    parts = portable_parts("ntt", setting(logn, compact=compact))
    image = link_image(tmp_path, sources_for(parts, logn=logn, target=target), target=target)

    check_against_definition(Runner(image, logn, target), logn, 1 << 12)


def test_the_short_quotient_is_right_or_one_too_large_for_every_product():
    """The estimate depends on the top bits alone, so the ends of each run of products decide."""
    cut = armv6m.Armv6M.PRODUCT_CUT
    tops = np.arange(((Q - 1) ** 2 >> cut) + 1)
    quotients = -(tops * armv6m.Armv6M.reciprocal(Q) >> 16)
    for products in (tops << cut, (tops + 1 << cut) - 1):
        rests = products - quotients * Q
        assert rests.min() >= -Q
        assert rests.max() < Q


@pytest.mark.parametrize("preset", plain.PRESETS)
@pytest.mark.parametrize("target", ARITHMETICS)
def test_range_analysis_refuses_a_modulus_that_would_overflow(target, preset):
    kernels, features = ARITHMETICS[target]

    with pytest.raises(ValueError, match=r"cannot be built: .* spans"):
        kernels.IMPLEMENTATION.describe(setting(9, features, q=61441), preset_of(target, preset))
