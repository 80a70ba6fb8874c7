"""Holds the tracker to the emulated core itself.

Each instruction runs several times, with other values in its secret bits. A bit that the tracker
calls public must come out the same every time.
"""

import random

import pytest
from unicorn import arm_const as arm

from falconet.check.subject import Stopped
from falconet.check.tracker import Tracker
from falconet.isa import flow
from falconet.isa.flow import Problem, Role
from falconet.isa.thumb.registers import S0
from falconet.spec.cores import cores_by_cpu
from support.assembly import awkward_word
from support.images import link_image

SHIFTS = ("", ", lsl #5", ", lsr #32", ", asr #7", ", ror #13", ", rrx")
BINARY = ("and", "orr", "eor", "bic", "orn", "add", "adc", "sub", "sbc", "rsb")
TWO_INPUTS = (
    "mul smulbt smulwb smmul smmulr smuad smusdx uadd8 usub16 sadd16 ssax uhadd16 qadd16 qadd sel"
    " usad8 lsl lsr asr ror lsls lsrs asrs rors uxtab sxtah uxtab16 pkhbt pkhtb udiv"
)
ONE_INPUT = (
    "mov movs mvns negs muls lsls rrxs rev rev16 revsh rbit clz uxtb sxtb uxth sxth adds adcs sbcs"
)
THREE_INPUTS = "mla mls umull smull umlal smlal umaal smlad smlawb smmlsr smlalbb"
COMPARISONS = ("cmp", "cmn", "tst", "teq")
PROGRAMS = [
    *(f"{name}{s} r0, r1, r2{shift}" for name in BINARY for s in ("", "s") for shift in SHIFTS),
    *(f"{name}s r0, r1, #{value}" for name in BINARY for value in (1, 0xFF000000)),
    *(f"{name}s r0, r0, r0" for name in BINARY),
    *(f"{name} r1, {b}" for name in COMPARISONS for b in ("r2", "#7", "r2, lsl #3")),
    *(f"{name} r0, r1" for name in ONE_INPUT.split()),
    *(f"{name} r0, r1, r2" for name in TWO_INPUTS.split()),
    *(f"{name} r0, r1, r2, r3" for name in THREE_INPUTS.split()),
    *(f"{name}s r0, r1, #{n}" for name in ("lsl", "lsr", "asr", "ror") for n in (1, 31)),
    *(f"{name} r0, r1, #5, #9" for name in ("ubfx", "sbfx", "bfi")),
    *("bfc r0, #3, #20", "movt r0, #5", "movw r0, #5", "addw r0, r1, #999", "usat r0, #5, r1"),
    *("uxtb r0, r1, ror #8", "pkhbt r0, r1, r2, lsl #16", "pkhtb r0, r1, r2, asr #16"),
    *("vmov s0, r1", "vmov r0, s1", "vmov r0, r1, d1", "vmov d0, r2, r3", "vmov s1, s2, r0, r1"),
    *("vmov.f64 d0, d1", "vmov.32 r0, d1[1]", "vmov.32 d0[1], r2", "vmov.f64 d0, #1.0"),
    *(f"v{name}.f64 d0, d1" for name in ("abs", "neg", "sqrt", "rintm")),
    *(f"v{name}.f64 d0, d1, d0" for name in ("add", "mul", "div", "mla", "fma", "selge")),
    *("vcvtn.s32.f64 s0, d1", "vcvt.f64.s32 d0, s3", "vcmp.f64 d0, d1; vmrs APSR_nzcv, fpscr"),
    *("vmul.f64 d0, d0, d1; vmrs r0, fpscr", "cmp r4, r4; it eq; addeq r0, r1; adc r2, r2, #0"),
    "cmp r4, r4; it eq; cmpeq r0, r1; adc r2, r3, #0",
    "push {r0-r3}; ldrsb r0, [sp, #5]; ldrh r1, [sp, #2]; ldrd r2, r3, [sp, #4]; add sp, #16",
    "push {r0, r1}; strb r2, [sp, #1]; strh r3, [sp, #6]; ldrsh r2, [sp, #6]; pop {r0, r1}",
    "vpush {d0, d1}; ldr r0, [sp], #4; ldm sp!, {r1, r2}; vldr s0, [sp]; add sp, #4",
    "strd r0, r1, [sp, #-8]!; vstr s3, [sp]; vpop {s0, s1}",
    "sub ip, sp, #0; sub sp, #16; stmdb ip!, {r0-r2}; vldmia ip!, {s1-s3}; add sp, #16",
]
BRANCH_ON_DECLASSIFIED_R1 = (
    "push {r4, lr}; movs r0, #0; bl declassify; cbz r1, 1f; nop; 1: pop {r4, lr}"
)
LEAKS = {
    "cmp r0, #1; bne 1f; 1:": Problem.SECRET_BRANCH,
    "cbz r0, 1f; nop; 1:": Problem.SECRET_BRANCH,
    "add r1, lr, r0; bx r1": Problem.SECRET_BRANCH,
    "tbb [pc, r0]; .byte 1, 1": Problem.SECRET_ADDRESS,
    "sub r1, lr, r0; push {r1}; pop {pc}": Problem.SECRET_BRANCH,
    "push {r1, r2}; ldrb r0, [sp, r0]; add sp, #8": Problem.SECRET_ADDRESS,
    "push {r1, r2}; add r0, sp; strb r1, [r0]; add sp, #8": Problem.SECRET_ADDRESS,
    "cmp r0, #1; it eq; moveq r1, #1": Problem.SECRET_CONDITION,
    "cmp r1, r1; itt eq; cmpeq r0, #1; moveq r1, #1": Problem.SECRET_CONDITION,
    "movs r1, #3; udiv r1, r0, r1": Problem.SECRET_DIVISION,
    "vmov s0, r0; vadd.f32 s0, s0, s0": Problem.SECRET_FLOAT,
    f"lsls r1, r0, #1; {BRANCH_ON_DECLASSIFIED_R1}": Problem.SECRET_BRANCH,
}
# Each of these would be a false alarm for a tracker of whole words, or of all flags as one.
HARMLESS = [
    "lsrs r1, r0, #1; bne 1f; 1:",
    "orrs r1, r0, #2; bne 1f; 1:",
    "add r1, r0, #4; cmp r1, #8; bhs 1f; 1:",
    "eors r0, r0; cbz r0, 1f; nop; 1:",
    "cmp r1, r1; ands r2, r0, #1; bcc 1f; 1:",
    "bfi r1, r0, #31, #1; uxth r1, r1; cbz r1, 1f; nop; 1:",
    f"mov r1, r0; {BRANCH_ON_DECLASSIFIED_R1}",
]
UNKNOWN = ["mrs r0, apsr", "ldrex r0, [sp]", "wfi"]
EVERYTHING = [*PROGRAMS, *LEAKS, *HARMLESS, *UNKNOWN]

WORDS = {n: arm.UC_ARM_REG_R0 + n for n in range(4)}
WORDS |= {S0 + n: arm.UC_ARM_REG_S0 + n for n in range(4)}
FLAGS = {flow.FLAG_N: 31, flow.FLAG_Z: 30, flow.FLAG_C: 29, flow.FLAG_V: 28}


@pytest.fixture(scope="module")
def tracker(tmp_path_factory):
    text = ".syntax unified\n.thumb\n.fpu fpv5-d16\n.text\n"
    for name, body in [("declassify", "nop"), *((f"f{n}", b) for n, b in enumerate(EVERYTHING))]:
        text += f".type {name}, %function\n{name}: {body}\nbx lr\n.size {name}, . - {name}\n"
    image = link_image(tmp_path_factory.mktemp("programs"), {"programs.S": text})
    return Tracker(image, cores_by_cpu()["cortex-m7"], {"declassify": Role.DECLASSIFY})


def lanes(ge):
    return sum(0xFF << 8 * lane for lane in range(4) if ge >> lane & 1)


def run(tracker, program, values, secrets):
    """The state afterwards, by slot. GE is given as four bits, and returned as four bytes."""
    tracker.forget()
    tracker.begin_call(())
    status = sum((values[slot] & 1) << bit for slot, bit in FLAGS.items())
    status |= (values[flow.FLAGS_GE] & 15) << 16 | 1 << 24
    tracker.engine.reg_write_batch(
        [
            *((register, values[slot]) for slot, register in WORDS.items()),
            *((arm.UC_ARM_REG_XPSR_NZCVQG, status), (arm.UC_ARM_REG_FPSCR, 0)),
        ]
    )
    for slot, bits in secrets.items():
        bits = lanes(bits) if slot == flow.FLAGS_GE else bits & 1 if slot in FLAGS else bits
        tracker.make_secret(slot, bits)
    tracker.follow(f"f{EVERYTHING.index(program)}", limit=100)
    status = tracker.register(arm.UC_ARM_REG_XPSR)
    return (
        {slot: tracker.register(register) for slot, register in WORDS.items()}
        | {slot: status >> bit & 1 for slot, bit in FLAGS.items()}
        | {flow.FLAGS_GE: lanes(status >> 16)}
    )


def test_no_public_bit_depends_on_a_secret(tracker, long_run):
    slots = [*WORDS, *FLAGS, flow.FLAGS_GE]
    rng = random.Random(1)
    for program in PROGRAMS:
        for _ in range(300 if long_run else 16):
            values = {slot: awkward_word(rng) for slot in slots}
            secrets = {slot: awkward_word(rng) for slot in slots if rng.random() < 0.35}
            first = run(tracker, program, values, secrets)
            public = {slot: ~tracker.secret_in(slot) for slot in slots}
            for flips in (-1, rng.getrandbits(32)):
                other = {slot: values[slot] ^ secrets.get(slot, 0) & flips for slot in slots}
                second = run(tracker, program, other, secrets)
                changed = [slot for slot in slots if (first[slot] ^ second[slot]) & public[slot]]
                assert not changed, (program, values, secrets)
    tracker.events.clear()


def problems(tracker, program):
    """With one secret bit, the lowest of r0."""
    tracker.events.clear()
    run(tracker, program, dict.fromkeys([*WORDS, *FLAGS, flow.FLAGS_GE], 0), {0: 1})
    return [event.problem for event in tracker.events]


@pytest.mark.parametrize("program", LEAKS)
def test_each_kind_of_leak_is_reported(tracker, program):
    assert LEAKS[program] in problems(tracker, program)


@pytest.mark.parametrize("program", HARMLESS)
def test_public_bits_beside_secret_ones_raise_no_alarm(tracker, program):
    assert problems(tracker, program) == []


@pytest.mark.parametrize("program", UNKNOWN)
def test_an_unknown_instruction_is_an_error(tracker, program):
    with pytest.raises(Stopped, match="does not know") as stop:
        problems(tracker, program)
    assert stop.value.finding.function == f"f{EVERYTHING.index(program)}"
    assert stop.value.finding.instruction == program
