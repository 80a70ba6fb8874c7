"""Each rule of the models beside the Cortex-M4's, on a few instructions, worked out by hand.

On entry the first argument points to RAM that is aligned to 8, and whose first word is its own
address. The other argument registers are 0.
"""

import subprocess
from dataclasses import replace

import pytest

from falconet.measure.machine import Machine
from falconet.spec.cores import cores
from falconet.timing.description import description_of
from falconet.timing.pipeline import cycles_of
from falconet.timing.price import price_of

M0PLUS = {
    "alu": ("adds r1, #1; lsls r1, #3; muls r1, r1", 3),
    "load": ("ldr r1, [r0]; ldr r2, [r1]", 2 + 2),
    "store": ("str r1, [r0]; strb r1, [r0, r2]", 2 + 2),
    "many": ("push {r4-r6}; pop {r4-r6}; ldm r0!, {r1}", 4 + 4 + 2),
    "branch": ("cmp r1, #0; bne 1f; beq 1f; nop; 1:", 1 + 1 + 2),
    "call": ("mov r3, lr; bl 1f; 1: mov lr, r3", 1 + 3 + 1),
    "register": ("mov r3, lr; ldr r1, =1f + 1; blx r1; 1: mov lr, r3", 1 + 2 + 2 + 1),
    "pop_pc": ("ldr r1, =1f + 1; push {r1}; pop {pc}; 1:", 2 + 2 + 4),
}
M0 = {
    "load": M0PLUS["load"],
    "many": M0PLUS["many"],
    "branch": (M0PLUS["branch"][0], 1 + 1 + 3),
    "call": (M0PLUS["call"][0], 1 + 4 + 1),
    "pop_pc": (M0PLUS["pop_pc"][0], 2 + 2 + 5),
}
M3 = {
    "multiply": ("mul r1, r2, r2; mla r1, r2, r2, r1; mls r1, r2, r2, r1", 1 + 2 + 2),
    "long": ("umull r1, r2, r3, r3; smlal r1, r2, r3, r3", 5 + 7),
    "divide": ("udiv r1, r0, r0", 7),
    "loads": ("ldr r1, [r0]; ldr r2, [r0, #4]; ldr r2, [r0], #4; ldr r3, [sp, #-4]", 2 + 1 + 1 + 2),
    "stores": ("str r1, [r0, r2]; ldr r1, [r0]; str r1, [r0, r2]; str r1, [r0]", 2 + 2 + 1 + 1),
    "many": ("ldrd r2, r3, [r0]; stm r0, {r1-r3}", 3 + 4),
    "address": ("adds r0, #4; ldr r1, [r0]", 1 + 3),
    "unaligned": ("str r1, [r0, #2]; str r1, [r0, #1]", 2 + 3),
    "literal": ("ldr r1, =0x12345678; add.w r2, r2, r2", 3 + 1),
    "it": ("cmp r1, #0; it ne; udivne r1, r0, r0", 1 + 0 + 1),
    "branch": ("b 1f; nop; 1: adds r1, #1; b 2f; 2: nop", 2 + 1 + 2 + 1),
    "straddling": ("b 1f; 1: add.w r1, r1, r1", 3 + 1),
}
M33 = {
    "load": ("ldr r1, [r0]; adds r2, #1; adds r1, #1", 3),
    "load_use": ("ldr r1, [r0]; adds r1, #1", 3),
    "load_store": ("ldr r1, [r0]; str r1, [r0, #4]", 2),
    "load_accumulate": ("ldr r1, [r0]; mla r2, r3, r3, r1", 2),
    "address": ("adds r0, #4; ldr r1, [r0]", 2),
    "shifted": ("eor r1, r2, r3, ror #3; adds r1, #1", 3),
    "shifted_constant": ("eor r1, r2, #0x1fc0; adds r1, #1", 3),
    "pattern": ("eor r1, r2, #0x1b1b1b1b; adds r1, #1", 2),
    "shift": ("lsl r1, r2, #3; bfi r1, r2, #3, #4; adds r1, #1", 3),
    "simd": ("uadd16 r1, r2, r2; adds r1, #1", 3),
    "product": ("mul r1, r2, r3; adds r1, #1", 3),
    "chain": ("umlal r1, r2, r3, r3; umlal r1, r2, r3, r3; umaal r1, r2, r3, r3", 3),
    "muls": ("muls r1, r2; adds r1, #1; adds r1, r2, #0x1fc0; adds r1, #1", 2 + 1 + 2 + 1),
    "many": ("ldrd r2, r3, [r0]; stm r0, {r1-r3}", 2 + 3),
    "unaligned": ("str r1, [r0, #2]; str r1, [r0, #1]", 2 + 3),
    "divide": ("udiv r1, r0, r0", 7),
    "float": ("vadd.f32 s0, s1, s1; vmul.f32 s2, s0, s0; vfma.f32 s3, s4, s4", 1 + 2 + 3),
    "float_move": ("vmov s0, r1; vmov r2, s0; adds r2, #1", 1 + 1 + 2),
    "folded": ("adds r1, #1; nop; cmp r1, #0; it eq; addeq r2, #1", 1 + 0 + 1 + 0 + 1),
    "skipped": ("cmp r1, #0; it ne; ldmne r0, {r1-r3}", 1 + 0 + 1),
    "not_taken": ("cmp r1, #0; bne 1f; 1:", 1 + 0),
    "taken_on_new_flags": ("cmp r1, #0; beq 1f; nop; nop; 1:", 1 + 2),
    "taken_on_old_flags": ("cmp r1, #0; mov r2, r1; beq 1f; nop; 1:", 1 + 1 + 1),
    "taken_after_wide": ("cmp.w r1, #0; beq 1f; nop; 1:", 1 + 2),
    "straddling": ("b 1f; 1: add.w r1, r1, r1", 3 + 1),
}
# A pair in one cycle is one term.
M7 = {
    "pairs": ("eors r1, r1; eors r2, r2; eors r3, r3; eor r12, r12", 2),
    "dependent": ("eors r1, r2; eors r1, r3", 2),
    "early_sum": ("add r1, r2, r3; eor r2, r1, r3", 1),
    "sum_in_second_slot": ("eor r12, r12; add r1, r0, r3; ldr r2, [r1]", 1 + 1 + 1),
    "early_shift": ("eor r12, r12; lsl r1, r2, #2; ldr r2, [r0, r1]", 1 + 1),
    "late_address": ("eor r1, r2, r3; ldr r2, [r0, r1]", 3),
    "late_shifted": ("eor r1, r2, r3; eor r2, r3, r1, ror #3", 3),
    "unshifted_operand": ("eor r1, r2, r3; eor r2, r1, r3, ror #3", 2),
    "two_shifted": ("eor r1, r1, r3, ror #3; eor r2, r2, #0x1fc0", 2),
    "shift_then_shifted": ("lsl r1, r1, #3; eor r2, r2, r3, ror #3", 2),
    "shifted_then_shift": ("eor r2, r2, r3, ror #3; lsl r1, r1, #3", 1),
    "simd_first": ("uadd16 r1, r1, r1; eors r2, r2", 1),
    "simd_second": ("eors r2, r2; uadd16 r1, r1, r1; uxtb r3, r3", 3),
    "two_banks": ("ldr r1, [r0]; ldr r2, [r0, #4]", 1),
    "one_bank": ("ldr r1, [r0]; ldr r2, [r0, #8]", 2),
    "load_use": ("ldr r1, [r0]; eors r1, r2", 2),
    "load_multiply": ("ldr r1, [r0]; mul r1, r1, r2", 3),
    "load_beside_shifted": ("ldr r1, [r0]; eor r1, r1, r2, ror #3", 3),
    "load_address": ("ldr r1, [r0]; ldr r1, [r1]", 3),
    "byte_use": ("ldrb r1, [r0]; eors r1, r2", 3),
    "write_back": ("ldr r1, [r0], #4; ldr r2, [r0], #4", 2),
    "unaligned": ("ldr r1, [r0, #1]", 4),
    "load_store": ("ldr r1, [r0]; str r1, [r0, #4]", 1),
    "two_stores": ("str r1, [r0]; str r1, [r0, #4]", 2),
    "multiply_store": ("mul r1, r2, r2; str r2, [r0]; mul r3, r2, r2", 3),
    "product": ("mul r1, r2, r3; eors r1, r2", 3),
    "chain": ("umlal r1, r2, r3, r3; umlal r1, r2, r3, r3; umaal r1, r2, r3, r3", 3),
    "many": ("eor r12, r12; ldm r0, {r1-r3}; eor r12, r12", 1 + 2 + 1),
    "carry": ("adds r1, r1; adcs r2, r2", 2),
    "skipped": ("cmp r1, #0; it ne; ldmne r0, {r1-r3}", 1 + 2),
    "divide": ("udiv r1, r0, r0", 7),
    "float_move": ("vmov s0, r1; vmov r2, s0", 4),
    "double_adds": ("vadd.f64 d0, d1, d1; vadd.f64 d2, d1, d1", 2 + 2),
    "double_use": ("vmul.f64 d0, d1, d1; vadd.f64 d2, d0, d0", 5 + 2 + 2),
    "double_store": ("vmul.f64 d0, d1, d1; vstr d0, [r0]", 5 + 1),
    "double_beside_integer": ("vadd.f64 d0, d1, d1; eors r1, r1", 2),
    "double_slow": ("vmla.f64 d0, d1, d1; vdiv.f64 d2, d1, d1", 7 + 30),
    "not_taken": ("cmp r1, #0; bne 1f; 1:", 1),
    "wrong_guess": ("cmp r1, #0; beq 1f; nop; 1:", 1 + 8),
    "wrong_on_old_flags": ("cmp r1, #0; stm r0, {r1-r6}; beq 1f; nop; 1:", 1 + 3 + 1 + 6),
    # The first round and the last are guessed wrongly. The first `subs` pairs with `mov`.
    "loop": ("mov r1, #5; 1: subs r1, #1; bne 1b", 1 + 5 + 2 * 8),
    "new_target": ("ldr r1, =1f + 1; bx r1; 1:", 1 + 1 + 8),
}
IBEX = {
    "alu": ("addi a1, a1, 1; slli a1, a1, 9; lui a2, 99", 3),
    "memory": ("lw a1, 0(a0); lw a2, 0(a1); sb a2, 5(a0)", 2 + 2 + 2),
    "multiply": ("mul a1, a0, a0; mulhu a1, a0, a1", 3 + 4),
    "divide": ("divu a1, a0, a0", 37),
    "branch": ("bnez a1, 1f; beqz a1, 1f; nop; nop; 1:", 1 + 3),
    "jump": ("j 1f; nop; 1: nop", 2 + 1),
    "straddling": ("j 1f; 1: xori a1, a1, 99", 3 + 1),
    "loop": ("li a1, 4; 1: addi a1, a1, -1; bnez a1, 1b", 1 + 4 + 3 * 3 + 1),
}
HAZARD3 = {
    "load": ("lw a1, 0(a0); addi a2, a2, 1; addi a1, a1, 1", 3),
    "load_use": ("lw a1, 0(a0); lw a2, 0(a1); addi a2, a2, 1", 1 + 2 + 2),
    "load_store": ("lw a1, 0(a0); sw a1, 4(a0)", 2),
    "multiply": (IBEX["multiply"][0], 2),
    "divide": (IBEX["divide"][0], 18),
    "branch": (IBEX["branch"][0], 1 + 2),
    "jump": IBEX["jump"],
    "straddling": IBEX["straddling"],
    # The first round and the last are guessed wrongly.
    "loop": (IBEX["loop"][0], 1 + 4 + 2 + 1 + 1 + 2),
}
MODELS = {
    "cortex-m0plus": M0PLUS,
    "cortex-m0": M0,
    "cortex-m3": M3,
    "cortex-m33": M33,
    "cortex-m7": M7,
    "ibex": IBEX,
    "hazard3": HAZARD3,
}
# What each case ends with. The first instruction shares no cycle and waits for no result.
ENDINGS = {"cortex-m0plus": "nop; bx lr; .ltorg", "rv32imc": "nop; ret"}
THUMB2_ENDING = "strd r4, r5, [sp, #-8]; bx lr; .ltorg"


def core_of(pipeline):
    core = next(core for core in cores().values() if pipeline in core.pipelines)
    return core.timed_as(pipeline, None)


def link(folder, core, bodies):
    lines = [".syntax unified", ".thumb"] if core.isa == "thumb" else [".option norelax"]
    for name, body in (bodies | {"nothing": ""}).items():
        lines += [f'.section .text.{name}, "ax"', ".balign 4", f".type {name}, %function"]
        lines += [f"{name}: {body}", ENDINGS.get(core.name, THUMB2_ENDING)]
    (folder / "code.s").write_text("\n".join(lines) + "\n")
    options = ["-nostdlib", "-Wl,--entry=0", "-T", core.board.linker_script_path]
    subprocess.run([core.tools.gcc, *core.flags, *options, "code.s"], cwd=folder, check=True)
    return folder / "a.out"


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    return {
        pipeline: link(
            tmp_path_factory.mktemp(pipeline),
            core_of(pipeline),
            {name: code for name, (code, _) in cases.items()},
        )
        for pipeline, cases in MODELS.items()
    }


def cycles(machine, name):
    buffer = machine.allocate(32)
    machine.write(buffer, buffer.to_bytes(4, "little"))
    return machine.call(name, buffer).cycles - machine.call("nothing").cycles


@pytest.mark.parametrize("pipeline", MODELS)
def test_each_sequence_costs_what_the_rules_say_whatever_ran_before(images, pipeline):
    machine, cases = Machine(images[pipeline], core_of(pipeline)), MODELS[pipeline]

    for names in (cases, reversed(cases)):
        found = {name: cycles(machine, name) for name in names}
        assert found == {name: expected for name, (_, expected) in cases.items()}


def test_every_model_has_its_cases():
    described = {pipeline for core in cores().values() for pipeline in core.pipelines}

    assert described == {*MODELS, "cortex-m4"}


def test_a_small_multiplier_takes_32_cycles(images):
    core = replace(core_of("cortex-m0plus"), multiplier_cycles=32)

    assert cycles(Machine(images["cortex-m0plus"], core), "alu") == 1 + 1 + 32


@pytest.mark.parametrize("pipeline", MODELS)
def test_the_builders_pipeline_agrees_with_the_meter_on_straight_code(images, pipeline):
    machine = Machine(images[pipeline], core_of(pipeline))
    description = description_of(machine.core)
    # These depend on an address or on a flag's value, which the builder does not know.
    dynamic = ("unaligned", "literal", "one_bank", "it", "skipped")
    straight = {
        name: case
        for name, case in MODELS[pipeline].items()
        if ":" not in case[0]
        if name not in dynamic
    }

    def prices(name):
        address = machine.function(name).address
        for _ in straight[name][0].split(";"):
            facts = machine.isa.facts(machine.instruction(address))
            address += facts.size
            yield price_of(description, facts)

    assert len(straight) >= 2
    assert {name: cycles_of(description, prices(name)) for name in straight} == {
        name: expected for name, (_, expected) in straight.items()
    }
