"""The calls of a check reach every public function, and both outcomes of each rejection."""

import pytest

from falconet.check.caller import Caller, given, output, work_area
from falconet.check.emulated import EmulatedSubject
from falconet.check.scenario import Scenario
from falconet.check.subject import Evidence
from falconet.emit.library_files import public_calls
from falconet.plan.answers import known_answers
from support.builds import FNDSA, build

# In the order of falconet_public_fact.
TRIAL, CANDIDATE, COEFFICIENT, ATTEMPT, BEREXP_BYTES, KEY_INVALID = range(6)


@pytest.mark.parametrize("scheme", ["falcon", FNDSA])
def test_the_calls_leave_nothing_out(scheme):
    folder, evidence = build(scheme=scheme, target="cortex-m4"), Evidence()
    subject = EmulatedSubject(folder.plan, folder.program("whole"), evidence)

    Scenario(Caller(folder.plan, subject, evidence)).run()

    assert set(evidence.stack_bytes) == {c for c in public_calls(folder.plan) if "test" not in c}
    for fact in (TRIAL, CANDIDATE, COEFFICIENT, BEREXP_BYTES, KEY_INVALID):
        assert all(subject.tracker.declassified(fact)), fact


@pytest.mark.parametrize("scheme", ["falcon", FNDSA])
def test_a_rejected_attempt_leaks_nothing(scheme):
    """Only at the smallest degree are attempts rejected often enough to meet one."""
    folder, evidence = build(scheme=scheme, target="cortex-m4", degree=4), Evidence()
    plan, known = folder.plan, known_answers(folder.plan.spec)
    subject = EmulatedSubject(plan, folder.program("whole"), evidence)
    call = Caller(plan, subject, evidence)
    outputs = output("sig", plan.sizes.signature), output("sig_len", 4, aligned=True)
    secrets = given("sk", known.secret_key, secret=True), given("seed", known.seed, secret=True)

    for number in range(30):
        message = given("message", bytes([number]))
        call("sign", *outputs, message, *secrets, work_area(plan.sizes.sign_work))

    assert all(subject.tracker.declassified(ATTEMPT))
    assert not any(evidence.findings.values())
