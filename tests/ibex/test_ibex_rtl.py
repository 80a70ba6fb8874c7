"""Our RV32 builds on Ibex's RTL give the emulator's results, in the model's cycles."""

from dataclasses import replace

import pytest
from ibex.simulation import TOLERANCE, IbexMachine, both_ways

from falconet.errors import CheckError
from falconet.measure.machine import Machine
from falconet.measure.operations import measure_calls
from falconet.measure.results import SAMPLES
from support.builds import FNDSA, library

ONE = dict.fromkeys(SAMPLES, 1)
LONG = pytest.mark.long


def rv32(**keys):
    built = library(target="rv32imc", **keys)
    return built.plan, built.machine.image.path


@pytest.mark.parametrize(
    ("operation", "keys"),
    [
        ("verify", {}),
        pytest.param("verify", {"scheme": FNDSA, "optimize": "size"}, marks=LONG),
        pytest.param("sign", {"signer": "fixed"}, marks=LONG),
        pytest.param("sign", {"degree": 64}, marks=LONG),
        pytest.param("keygen", {"degree": 32}, marks=LONG),
    ],
)
def test_the_model_agrees_with_the_rtl(operation, keys):
    true, modelled = both_ways(*rv32(operations=[operation], **keys), [operation], ONE)[operation]

    assert modelled == pytest.approx(true, rel=TOLERANCE)


def test_the_rtls_cycles_owe_nothing_to_the_model():
    plan, image = rv32(operations=["verify"])
    other = replace(plan.spec.core, pipeline="hazard3")

    true, wrong = (
        measure_calls(plan, image, ["verify"], ONE, machine(image, other))["verify"].cycles
        for machine in (IbexMachine, Machine)
    )

    assert wrong < (1 - TOLERANCE) * true


def test_a_different_result_on_the_rtl_is_noticed(monkeypatch):
    plan, image = rv32(operations=["verify"])
    emulated = Machine.call
    monkeypatch.setattr(Machine, "call", lambda *a, **k: replace(emulated(*a, **k), value=1))

    with pytest.raises(CheckError, match="another when emulated"):
        measure_calls(plan, image, ["verify"], ONE, IbexMachine(image, plan.spec.core))
