"""Holds the tracker to the emulated RV32 core, as test_tracker_soundness.py does for Thumb."""

import random
import struct
from dataclasses import replace

import pytest

from falconet.check.subject import Stopped
from falconet.check.tracker import Tracker
from falconet.isa.flow import Problem, Role, UnknownInstruction
from falconet.isa.riscv.plugin import ISA
from falconet.isa.riscv.registers import REGISTERS
from falconet.spec.cores import cores
from support.assembly import assemble_for, awkward_word

RV32 = cores()["rv32imc"]
SLOTS = [REGISTERS[name] for name in ("a0", "a1", "a2", "a3")]
BINARY = "add sub and or xor sll srl sra slt sltu mul mulh mulhu mulhsu div divu rem remu"
# The second has a compressed form, and the last three have pseudo-instructions.
OPERANDS = ("a0, a1, a2", "a0, a0, a1", "a0, a1, a1", "zero, a1, a2", "a0, zero, a1", "a0, a1, x0")
FRAME = "addi sp, sp, -16; sw a0, 0(sp); sw a1, 4(sp); {}; addi sp, sp, 16"
PROGRAMS = [
    *(f"{name} {operands}" for name in BINARY.split() for operands in OPERANDS),
    *(
        f"{name} a0, {source}, {value}"
        for name in ("addi", "andi", "ori", "xori", "slti", "sltiu")
        for source in ("a0", "a1")
        for value in (0, 1, -1, -20, 2047)
    ),
    *(
        f"{name} a0, {source}, {count}"
        for name in ("slli", "srli", "srai")
        for source in ("a0", "a1")
        for count in (1, 31)
    ),
    *("li a0, -3", "lui a0, 5", "lui a0, 0x12345", "auipc a0, 1", "addi a0, sp, 8", "nop"),
    *(".option push; .option norvc; mv a0, a1; nop; .option pop", "jal a0, 1f; 1:"),
    *(FRAME.format(f"{load} a2, 2(sp)") for load in ("lb", "lbu", "lh", "lhu")),
    FRAME.format("sb a2, 1(sp); sh a3, 6(sp); lw a0, 0(sp); lw a1, 4(sp)"),
    FRAME.format("mv a4, sp; sw a2, 0(a4); sw zero, 4(a4); lw a0, 0(a4); lw a1, 4(a4)"),
]
BRANCHES = [
    f"li a5, 0; {name} {operands}, 1f; li a5, 1; 1:"
    for name in ("beq", "bne", "blt", "bge", "bltu", "bgeu")
    for operands in ("a0, a1", "a0, zero", "zero, a0", "t0, a1")
]
DECLASSIFY_A1 = "mv t1, ra; li a0, 0; jal declassify; mv ra, t1; beqz a1, 1f; nop; 1:"
LEAKS = {
    "beqz a0, 1f; nop; 1:": Problem.SECRET_BRANCH,
    "li a1, 1; bltu a0, a1, 1f; nop; 1:": Problem.SECRET_BRANCH,
    "add a1, ra, a0; jr a1": Problem.SECRET_BRANCH,
    "add ra, ra, a0": Problem.SECRET_BRANCH,
    FRAME.format("add a0, a0, sp; lbu a0, 0(a0)"): Problem.SECRET_ADDRESS,
    FRAME.format("add a0, a0, sp; sb a1, 0(a0)"): Problem.SECRET_ADDRESS,
    "li a1, 3; remu a1, a1, a0": Problem.SECRET_DIVISION,
    f"slli a1, a0, 1; {DECLASSIFY_A1}": Problem.SECRET_BRANCH,
    FRAME.format("lh a0, 1(sp)"): Problem.UNALIGNED,
    "sw a1, -4(sp)": Problem.STRAY_WRITE,
    "mv t1, ra; addi sp, sp, -8; jal leaf; addi sp, sp, 8; mv ra, t1": Problem.STACK_UNALIGNED,
    **{f"mv t1, ra; jal spoil_{r}; mv ra, t1": Problem.CLOBBERED for r in ("s11", "gp", "tp")},
}
HARMLESS = [
    "srli a1, a0, 1; beqz a1, 1f; nop; 1:",
    "ori a1, a0, 2; beqz a1, 1f; nop; 1:",
    "addi a1, a0, 4; li a2, 8; bgeu a1, a2, 1f; nop; 1:",
    "bltz a0, 1f; nop; 1:",
    "xor a0, a0, a0; beqz a0, 1f; nop; 1:",
    "mv zero, a0; beqz zero, 1f; nop; 1:",
    "mul a1, a0, a0; mulhu a1, a0, a0",
    f"mv a1, a0; {DECLASSIFY_A1}",
]
UNKNOWN = [".word 0xc0002573", "wfi", ".word 0x60b55533"]  # rdcycle a0; wfi; ror a0, a0, a1
MULTIPLIES = ["mul a1, a0, a0", "mulhu a1, a0, a0"]
EVERYTHING = [*PROGRAMS, *BRANCHES, *LEAKS, *HARMLESS, *UNKNOWN, *MULTIPLIES]


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    functions = {f"f{n}": f"{body}; ret" for n, body in enumerate(EVERYTHING)}
    functions |= {f"spoil_{r}": f"not {r}, {r}; ret" for r in ("s11", "gp", "tp")}
    functions |= {"declassify": "ret", "leaf": "ret"}
    return assemble_for(RV32, tmp_path_factory.mktemp("programs"), functions)


@pytest.fixture(scope="module")
def tracker(image):
    return Tracker(image, RV32, {"declassify": Role.DECLASSIFY})


def run(tracker, program, values, secrets):
    tracker.forget()
    tracker.events.clear()
    tracker.begin_call(tuple(values))
    for slot, bits in zip(SLOTS, secrets, strict=True):
        tracker.make_secret(slot, bits)
    tracker.follow(f"f{EVERYTHING.index(program)}", limit=100)
    return [tracker.read_slot(slot) for slot in SLOTS]


def inputs(rng):
    """Values, their secret bits, and two other choices of those."""
    values = [awkward_word(rng) for _ in SLOTS]
    secrets = [awkward_word(rng) * (rng.random() < 0.5) for _ in SLOTS]
    others = [
        [value ^ secret & flips for value, secret in zip(values, secrets, strict=True)]
        for flips in (-1, rng.getrandbits(32))
    ]
    return values, secrets, others


def test_no_public_bit_depends_on_a_secret(tracker, long_run):
    rng = random.Random(1)
    for program in PROGRAMS:
        for _ in range(300 if long_run else 16):
            values, secrets, others = inputs(rng)
            first = run(tracker, program, values, secrets)
            public = [~tracker.secret_in(slot) for slot in SLOTS]
            for other in others:
                results = zip(first, run(tracker, program, other, secrets), public, strict=True)
                assert not any((a ^ b) & mask for a, b, mask in results), (program, values, secrets)


def test_a_branch_that_a_secret_can_turn_is_reported(image, long_run):
    rng, turned = random.Random(2), 0
    for _ in range(200 if long_run else 12):
        # Each instruction is reported only once.
        tracker = Tracker(image, RV32, {})
        for program in BRANCHES:
            values, secrets, others = inputs(rng)
            run(tracker, program, values, secrets)
            reported, ways = bool(tracker.events), {tracker.read_slot(REGISTERS["a5"])}
            for other in others:
                run(tracker, program, other, secrets)
                ways.add(tracker.read_slot(REGISTERS["a5"]))
            assert reported or len(ways) == 1, (program, values, secrets)
            turned += len(ways) - 1
    assert turned > 10


def problems(tracker, program):
    """With one secret bit, the lowest of a0."""
    run(tracker, program, [0] * 4, [1, 0, 0, 0])
    return [event.problem for event in tracker.events]


@pytest.mark.parametrize("program", LEAKS)
def test_each_kind_of_problem_is_reported(tracker, program):
    assert LEAKS[program] in problems(tracker, program)


@pytest.mark.parametrize("program", HARMLESS)
def test_public_bits_beside_secret_ones_raise_no_alarm(tracker, program):
    assert problems(tracker, program) == []


@pytest.mark.parametrize(
    ("varies", "expected"),
    [
        ("long-multiply", [[], [Problem.SECRET_LONG_MULTIPLY]]),
        ("multiply", [[Problem.SECRET_MULTIPLY], [Problem.SECRET_LONG_MULTIPLY]]),
    ],
)
def test_the_core_says_which_multiplies_leak(image, varies, expected):
    tracker = Tracker(image, replace(RV32, variable_time=frozenset([varies])), {})

    assert [problems(tracker, program) for program in MULTIPLIES] == expected


@pytest.mark.parametrize("program", UNKNOWN)
def test_an_unknown_instruction_is_an_error(tracker, program):
    with pytest.raises(Stopped, match="does not know"):
        problems(tracker, program)


def test_any_bits_have_a_flow_or_are_refused():
    rng = random.Random(3)
    narrow = [struct.pack("<H", bits) for bits in range(0, 1 << 16, 3) if bits & 3 != 3]
    wide = [struct.pack("<I", rng.getrandbits(32) | 3) for _ in range(10_000)]
    refused = set()
    for code in narrow + wide:
        instruction = ISA.decode(code, 0)
        assert ISA.facts(instruction).size == len(code)
        try:
            ISA.flow(instruction, 0, False)
        except UnknownInstruction:
            refused |= set() if ISA.lacking(RV32, instruction) else {instruction.name}

    assert {name for name in refused if not name.startswith("csr")} <= {"", "unimp", "ebreak"}
