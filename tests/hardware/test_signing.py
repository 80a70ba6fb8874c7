"""Co-simulation: the host library signs through the exported driver and the simulated wrapper."""

import random
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest
from hardware.simulation import AT, BIT, hardware_spec, wrapper
from pqcrypto.sign import falcon_padded_512, falcon_padded_1024

from falconet.plan.answers import known_answers
from falconet.plan.planner import plan_library
from falconet.spec.interface import Status
from support.builds import FNDSA, FOLDER, compile_as_one_file
from support.library import Library, status_of

pytestmark = pytest.mark.xdist_group("hardware-wrapper")
long = pytest.mark.long

SEED = bytes(range(48))
PEERS = {512: falcon_padded_512, 1024: falcon_padded_1024}


class Rig:
    def __init__(self, *keys, **options):
        self.wrapper = wrapper(*keys, **options)
        self.library = self.wrapper.signer()
        self.known = known_answers(self.wrapper.spec)

    def fresh(self):
        self.wrapper.reset()
        return self

    def sign(self, message=b"message", seed=SEED):
        return self.library.sign(message, self.known.secret_key, seed)

    def is_clean_and_free(self):
        flags = self.wrapper.read("STATUS")
        return not flags & (BIT["CLAIMED"] | BIT["WIPING"] | BIT["FAULT"])

    def refusal_with(self, change, at_result=100):
        """`change` sees one result of a signature, after the core's test."""
        self.sign()
        seen = []

        def tamper(offset, value):
            if offset != AT["RESULT"] or not value & BIT["VALID"]:
                return value
            seen.append(value)
            return change(value) if len(seen) == at_result else value

        self.wrapper.tamper(tamper)
        return status_of(self.sign)


rig_of = cache(Rig)


@cache
def software(scheme, degree):
    plan = plan_library(hardware_spec(scheme, degree=degree, sampler="internal"))
    return Library(plan, compile_as_one_file(plan, FOLDER / f"software-{scheme}-{degree}"))


@pytest.fixture
def rig():
    rig = rig_of("falcon", "fast", 512).fresh()
    yield rig
    assert rig.wrapper.bus.broken_rules == 0


@pytest.mark.parametrize(
    ("scheme", "form", "degree", "options"),
    [
        ("falcon", "fast", 512, {}),
        (FNDSA, "wide", 16, {}),
        pytest.param("falcon", "fast", 512, {"chacha": False}, marks=long),
        pytest.param("falcon", "small", 512, {}, marks=long),
        pytest.param("falcon", "wide", 1024, {}, marks=long),
        pytest.param(FNDSA, "fast", 512, {}, marks=long),
        pytest.param(FNDSA, "small", 1024, {}, marks=long),
        # Here attempts are often rejected, so a signature opens the core more than once.
        pytest.param("falcon", "fast", 4, {}, marks=long),
    ],
)
def test_signatures_are_the_software_signers(scheme, form, degree, options):
    rig, rng = rig_of(scheme, form, degree, **options).fresh(), random.Random(degree)
    sk = rig.known.secret_key
    for stalls, key in [(0, sk), (50, sk), (20, rig.library.expand(sk))] * max(1, 64 // degree):
        rig.wrapper.bus.stalls = stalls
        message, seed = rng.randbytes(rng.randrange(200)), rng.randbytes(32)

        signature = rig.library.sign(message, key, seed)

        assert signature == software(scheme, degree).sign(message, sk, seed)
        if scheme == "falcon" and degree in PEERS:
            assert PEERS[degree].verify(rig.known.public_key, message, signature)
    assert rig.wrapper.bus.broken_rules == 0 and rig.wrapper.bus.writes > 6 * degree


def test_with_the_chacha_source_no_random_word_crosses_the_bus(rig):
    rig.sign()
    before = rig.wrapper.bus.writes

    rig.sign()

    assert rig.wrapper.bus.writes - before == 6 * 512 + 14 + 2


def test_the_core_is_tested_once_after_each_reset(rig):
    def writes():
        before = rig.wrapper.bus.writes
        rig.sign()
        return rig.wrapper.bus.writes - before

    first, second = writes(), writes()
    rig.fresh()

    assert writes() == first > second + 500


def test_no_secret_stays_in_the_wrapper(rig):
    def state_after(seed):
        rig.sign(seed=seed)
        rig.wrapper.idle(1)
        return rig.wrapper.state()

    assert state_after(bytes(32)) == state_after(SEED)


@pytest.mark.parametrize("part", [0, 8])
@pytest.mark.parametrize("sample", [20, -19, 127, -128])
def test_a_result_out_of_range_is_an_error(rig, part, sample):
    status = rig.refusal_with(lambda value: value & ~(0xFF << part) | (sample & 0xFF) << part)

    assert status == Status.SAMPLER_FAULT and rig.is_clean_and_free()


def test_a_core_that_gives_up_is_an_error(rig):
    assert rig.refusal_with(lambda value: value | BIT["GAVE_UP"]) == Status.SAMPLER
    assert rig.is_clean_and_free()


def test_a_stalled_core_is_an_error(rig):
    def stall(value):
        rig.wrapper.bus.stuck = BIT["CLAIMED"]
        return value

    assert rig.refusal_with(stall) == Status.SAMPLER


def test_a_wipe_that_never_ends_is_an_error(rig):
    def stall(value):
        rig.wrapper.bus.stuck = BIT["CLAIMED"] | BIT["WIPING"]
        return value

    assert rig.refusal_with(stall, at_result=512) != Status.OK


@pytest.mark.parametrize("at_result", [1, 512])
@pytest.mark.parametrize("event", ["reset", "stray write", "stray request"])
def test_a_disturbed_core_is_an_error(rig, event, at_result):
    def disturb(value):
        if event == "reset":
            rig.wrapper.pulse_reset()
        elif event == "stray write":
            rig.wrapper.write("RANDOM", 0)
        else:
            rig.wrapper.write("REQUEST", *[2**32 - 1] * 6)
        rig.wrapper.idle(2000)
        return value

    assert rig.refusal_with(disturb, at_result) == Status.SAMPLER_FAULT


@pytest.mark.parametrize("register", ["MAGIC", "VERSION", "TABLES"])
def test_another_core_is_refused_untouched(rig, register):
    rig.wrapper.tamper(lambda offset, value: value ^ (offset == AT[register]))

    assert status_of(rig.sign) == Status.SAMPLER_FAULT and rig.wrapper.bus.writes == 0


def test_a_wrong_known_answer_stops_all_signing(rig):
    rig.wrapper.tamper(lambda offset, value: value ^ (offset == AT["RESULT"]))

    assert [status_of(rig.sign) for _ in range(2)] == [Status.SELF_TEST] * 2
    assert rig.is_clean_and_free()


@long
@pytest.mark.parametrize(
    "fault",
    [
        ("falconet_sampler_base.v", "uniform < 72'h0000000000000000C6", "uniform <= 72'hC6"),
        ("falconet_sampler_lane.v", "64'hFFFFFFFFFFFFFFFF", "64'h0"),
        ("falconet_sampler_multiplier.v", "a[0 +: 24] * b[0 +: 17]", "41'd0"),
        ("falconet_sampler_multiplier.v", "a[0 +: 24] * b[0 +: 17]", "~41'd0"),
        ("falconet_sampler_candidates.v", "9'd503", "9'd511"),
        ("falconet_sampler_chacha.v", "counter + 64'd1", "counter + 64'd2"),
        ("falconet_sampler.v", "slot || second ?", "second ?"),
    ],
    ids=lambda fault: fault[0],
)
def test_the_known_answers_notice_a_planted_fault(fault):
    assert status_of(Rig(planted=(fault,)).fresh().sign) == Status.SELF_TEST


def test_a_claimed_core_is_left_alone_until_it_is_released(rig):
    assert [rig.wrapper.read("CLAIM") for _ in range(2)] == [1, 0]

    assert status_of(rig.sign) == Status.SAMPLER_BUSY and rig.wrapper.bus.writes == 0
    assert rig.library.raw("sampler_release") == Status.OK
    assert status_of(rig.sign) == Status.OK


def test_a_second_thread_is_turned_away_and_the_first_is_unharmed(rig):
    other, statuses = rig.wrapper.signer(), []

    def sign_meanwhile(offset, value):
        if offset == AT["RESULT"] and value & BIT["VALID"] and len(statuses) < 3:
            statuses.append(pool.submit(status_of, other.sign, b"", sk, SEED).result())
        return value

    sk = rig.known.secret_key
    rig.sign()
    rig.wrapper.tamper(sign_meanwhile)
    with ThreadPoolExecutor(1) as pool:
        signature = rig.sign()

    assert statuses == [Status.SAMPLER_BUSY] * 3
    assert signature == software("falcon", 512).sign(b"message", sk, SEED)
