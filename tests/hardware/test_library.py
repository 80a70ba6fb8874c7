"""A library with sampler = "external": its stand-in, its driver interface, and the Cortex-M4."""

import ctypes

import pytest
from hardware.cortex_m4 import Signer
from hardware.simulation import built, hardware_spec, wrapper

from falconet.emit.library_files import firmware_sources, library_sources, public_headers
from falconet.plan.answers import known_answers
from falconet.plan.planner import plan_library
from falconet.plan.stack import stack_bounds
from falconet.spec.interface import Status
from support.builds import FNDSA, STRICT
from support.library import Library, status_of

# The stand-in, but one of its three functions may be told what to answer.
SCRIPTED_DRIVER = """
#define falconet_sampler_open real_open
#define falconet_sampler_draw real_draw
#define falconet_sampler_close real_close
#include "falconet_sampler_stand_in.c"
#undef falconet_sampler_open
#undef falconet_sampler_draw
#undef falconet_sampler_close
int answers[3], calls[3];
int32_t offset;
falconet_status falconet_sampler_open(falconet_sampler_session *session)
{
    calls[0]++;
    return answers[0] ? (falconet_status)answers[0] : real_open(session);
}
falconet_status falconet_sampler_draw(falconet_sampler_session *session, int32_t samples[2],
                                      const uint64_t centres[2], uint64_t kappa)
{
    falconet_status status = real_draw(session, samples, centres, kappa);
    samples[1] = (int32_t)((uint32_t)samples[1] + (uint32_t)offset);
    return ++calls[1] == 3 && answers[1] ? (falconet_status)answers[1] : status;
}
falconet_status falconet_sampler_close(falconet_sampler_session *session)
{
    calls[2]++;
    return answers[2] ? (falconet_status)answers[2] : real_close(session);
}
"""
OPEN, DRAW, CLOSE = range(3)


class Scripted(Library):
    def __init__(self):
        plan = plan_library(hardware_spec(degree=16))
        firmware = firmware_sources(plan)
        files = public_headers(plan) | library_sources(plan)
        included = "".join(f'#include "{name}"\n' for name in files if name.endswith(".c"))
        files |= firmware["hooks"] | firmware["probe"] | {"all.c": included + SCRIPTED_DRIVER}
        command = ("cc", *STRICT, "-shared", "-fPIC", "all.c", *firmware["probe"], "-omade")
        program = built("scripted", files, command)
        super().__init__(plan, program)
        native = ctypes.CDLL(str(program))
        self.answers, self.calls = (
            (ctypes.c_int * 3).in_dll(native, n) for n in ("answers", "calls")
        )
        self.offset = ctypes.c_int32.in_dll(native, "offset")
        self.answers[:] = self.calls[:] = 0, 0, 0
        self.offset.value = 0
        self.known = known_answers(plan.spec)

    def sign_known(self):
        return self.sign(self.known.message, self.known.secret_key, self.known.seed)


@pytest.fixture
def scripted():
    return Scripted()


def test_the_stand_in_gives_the_internal_samplers_known_answer(scripted):
    assert scripted.sign_known() == scripted.known.signature
    assert scripted.calls[DRAW] == 16 * scripted.calls[OPEN] == 16 * scripted.calls[CLOSE] > 0


@pytest.mark.parametrize(
    ("call", "calls"), [(OPEN, [1, 0, 0]), (DRAW, [1, 3, 1]), (CLOSE, [1, 16, 1])]
)
@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (Status.SAMPLER, Status.SAMPLER),
        (Status.SAMPLER_BUSY, Status.SAMPLER_BUSY),
        # This one would ask for another attempt.
        (Status.ATTEMPTS, Status.SAMPLER_FAULT),
        (-1, Status.SAMPLER_FAULT),
    ],
)
def test_any_failure_of_a_driver_ends_the_call(scripted, call, calls, answer, status):
    scripted.answers[call] = answer

    assert status_of(scripted.sign_known) == status and scripted.calls[:] == calls


@pytest.mark.parametrize("offset", [38, -38, 1 << 16, 2**31 - 1, -(2**31)])
def test_no_wide_sample_passes_for_one_in_range(scripted, offset):
    scripted.offset.value = offset

    assert status_of(scripted.sign_known) == Status.SAMPLER_FAULT


@pytest.mark.xdist_group("hardware-wrapper")
@pytest.mark.parametrize(
    ("scheme", "form", "degree", "goal"),
    [
        (FNDSA, "wide", 16, "size"),
        pytest.param("falcon", "fast", 512, "speed", marks=pytest.mark.long),
    ],
)
def test_the_cortex_m4_signs_through_mapped_registers(scheme, form, degree, goal):
    spec = hardware_spec(scheme, form, degree, target="cortex-m4", optimize=goal)
    core, known = wrapper(scheme, form, degree), known_answers(spec)
    core.reset()

    signature, call = Signer(spec, core).sign(known.message, known.secret_key, known.seed)

    assert signature == known.signature
    assert call.stack_bytes <= stack_bounds(spec).sign
