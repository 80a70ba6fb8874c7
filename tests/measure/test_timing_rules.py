"""Each of the Cortex-M4's rules on a few instructions, with the sum worked out by hand."""

import pytest

from falconet.measure.machine import Machine
from falconet.spec.cores import cores_by_cpu

RETURN = 2  # The closing `bx lr`: one cycle, and one more for a taken branch.

# On entry r0 points to aligned RAM whose first word is its own address; r1 to r3 are 0.
# Each case lists one term for each instruction that runs or is skipped.
CASES = {
    "alu": ("adds r1, #1; eor r2, r1, r1, ror #3; uadd16 r2, r1, r1", [1, 1, 1]),
    "multiplies": ("muls r1, r1; mla r1, r1, r1, r1; umaal r1, r2, r3, r3", [1, 1, 1]),
    "vmov_one": ("vmov s0, r1; vmov r2, s0", [1, 1]),
    "vmov_two": ("vmov s0, s1, r1, r2; vmov r1, r2, d0", [2, 2]),
    "divides": ("udiv r1, r0, r0; sdiv r1, r0, r0", [7, 7]),
    "float": ("vadd.f32 s0, s0, s0; vfma.f32 s0, s1, s2; vsqrt.f32 s0, s0", [1, 3, 14]),
    "loads_pipeline": ("ldr r1, [r0]; ldrh r2, [r0, #4]; ldrsb r3, [r0, #7]", [2, 1, 1]),
    "loads_apart": ("ldr r1, [r0]; nop; ldr r2, [r0]", [2, 1, 2]),
    "load_after_store": ("str r1, [r0]; ldr r2, [r0]", [1, 2]),
    "load_after_post_index": ("ldr r1, [r0], #4; ldr r2, [sp, #-4]", [2, 2]),
    "load_after_pre_index": ("ldr r1, [r0, #4]!; ldr r2, [sp, #-4]", [2, 2]),
    "write_back_itself_pipelines": ("ldr r1, [r0]; ldr r2, [r0], #4", [2, 1]),
    "load_gives_base": ("ldr r1, [r0]; ldr r2, [r1]", [2, 2]),
    "load_gives_index": ("ldr r1, [r0, #4]; ldr r2, [r0, r1]", [2, 2]),
    "float_loads": ("vldr s0, [r0]; vldr s1, [r0, #4]; vldr d1, [r0]", [2, 1, 3]),
    "stores": ("str r1, [r0]; strb r1, [r0, #5]; str r1, [r0], #4", [1, 1, 1]),
    "store_with_index": ("str r1, [r0, r2]", [2]),
    "store_with_index_after_load": ("ldr r1, [r0]; str r1, [r0, r2]", [2, 1]),
    "doubles": ("ldr r1, [r0]; ldrd r2, r3, [r0]; ldr r1, [r0]; strd r2, r3, [r0]", [2, 3, 2, 3]),
    "multiples": ("ldm r0, {r1-r3}; ldr r1, [r0]; stm r0!, {r1, r2}", [4, 2, 3]),
    "push_pop": ("push {r4-r8}; pop {r4-r8}", [6, 6]),
    "float_push_pop": ("vpush {d8-d9}; vpop {s16-s19}", [5, 5]),
    "alu_gives_base": ("adds r0, #4; ldr r1, [r0]; adds r0, #4; str r1, [r0]", [1, 3, 1, 2]),
    "alu_gives_index": ("movs r2, #4; ldr r1, [r0, r2]", [1, 3]),
    "alu_gives_base_of_many": ("adds r0, #4; ldm r0, {r1, r2}", [1, 4]),
    "high_half_gives_index": ("umull r1, r2, r3, r3; ldr r1, [r0, r2]", [1, 3]),
    "alu_gives_only_data": ("adds r1, #4; str r1, [r0]", [1, 1]),
    "compare_gives_nothing": ("cmp r0, #4; ldr r1, [r0]", [1, 2]),
    "literal_then_wide": ("ldr r1, =0x12345678; add.w r2, r2, r2", [3, 1]),
    "literal_then_narrow": ("ldr r1, =0x12345678; adds r2, r2", [2, 1]),
    "flash_then_wide": ("movs r1, #0; nop; ldr r2, [r1]; add.w r2, r2, r2", [1, 1, 3, 1]),
    "ram_then_wide": ("ldr r1, [r0]; add.w r2, r2, r2", [2, 1]),
    "word_at_two": ("ldr r1, [r0, #2]; str r1, [r0, #2]", [3, 2]),
    "word_at_odd": ("ldr r1, [r0, #1]; str r1, [r0, #3]", [4, 3]),
    "half_at_odd": ("ldrh r1, [r0, #1]; nop; ldrh r1, [r0, #2]", [3, 1, 2]),
    "odd_index": ("movs r2, #1; nop; ldr r1, [r0, r2]", [1, 1, 4]),
    "scaled_index": ("movs r2, #1; nop; ldr r1, [r0, r2, lsl #2]", [1, 1, 2]),
    "post_index_uses_old_address": ("ldr r1, [r0], #1; nop; ldr r1, [r0, #-1]", [2, 1, 2]),
    "branch_to_next": ("b 1f; 1: nop", [2, 1]),
    "branch_taken": ("cmp r1, #0; beq 1f; nop; 1: nop", [1, 2, 1]),
    "branch_not_taken": ("cmp r1, #0; bne 1f; nop; 1: nop", [1, 1, 1, 1]),
    "cbz": ("cbnz r1, 1f; cbz r1, 1f; nop; 1: nop", [1, 2, 1]),
    "loop": ("movs r1, #2; 1: subs r1, #1; bne 1b", [1, 1, 2, 1, 1]),
    "call": ("mov r3, lr; bl 1f; 1: mov lr, r3", [1, 2, 1]),
    "branch_to_register": ("adr r1, 1f + 1; bx r1; .balign 4; 1: nop", [1, 3, 1]),
    "move_to_pc": ("adr r1, 1f; mov pc, r1; .balign 4; 1: nop", [1, 3, 1]),
    "pop_pc": ("adr r1, 1f + 1; push {r1}; pop {pc}; .balign 4; 1: nop", [1, 2, 5, 1]),
    "load_pc": ("adr r1, 1f + 1; str r1, [r0]; ldr pc, [r0]; .balign 4; 1: nop", [1, 1, 5, 1]),
    "table_branch": ("tbb [pc, r1]; .byte 1, 1; nop", [5, 1]),
    "wide_target_at_two": ("b 1f; nop; nop; 1: add.w r1, r1, r1", [3, 1]),
    "wide_target_aligned": ("b 1f; nop; 1: add.w r1, r1, r1", [2, 1]),
    "it_after_narrow": ("cmp r1, #0; it eq; addeq r2, #1", [1, 0, 1]),
    "it_after_wide": ("cmp.w r1, #0; it eq; addeq r2, #1", [1, 1, 1]),
    "skipped_load": ("cmp r1, #0; ite ne; ldrne r2, [r0]; ldreq r2, [r0]", [1, 0, 1, 2]),
    "skipped_last": ("cmp r1, #0; ite eq; ldreq r2, [r0]; udivne r2, r0, r0", [1, 0, 2, 1]),
    "skipped_all": (
        "cmp r1, #0; itttt ne; addne r0, #1; addne.w r0, #1; popne {r4}; bxne lr; ldr r1, [r0]",
        [1, 0, 1, 1, 1, 1, 2],
    ),
    "skipped_then_it": ("cmp r1, #0; it ne; addne r2, #1; it ne; addne r2, #1", [1, 0, 1, 0, 1]),
    "skipped_then_branch": (
        "cmp r1, #0; ite ne; addne r2, #1; beq 1f; nop; 1: nop",
        [1, 0, 1, 2, 1],
    ),
}


@pytest.fixture(scope="module")
def image(assemble):
    return assemble({name: f"{code}; bx lr; .ltorg" for name, (code, _) in CASES.items()})


def run(machine, name):
    buffer = machine.allocate(32)
    machine.write(buffer, buffer.to_bytes(4, "little"))
    return machine.call(name, buffer)


@pytest.mark.parametrize("name", CASES)
def test_sequence_costs_what_the_rules_say(image, name):
    terms = CASES[name][1]

    call = run(Machine(image), name)

    assert (call.instructions, call.cycles) == (len(terms) + 1, sum(terms) + RETURN)


def test_earlier_calls_leave_no_trace(image):
    machine = Machine(image)

    cycles = {name: run(machine, name).cycles for name in (*CASES, *reversed(CASES))}

    assert cycles == {name: sum(terms) + RETURN for name, (_, terms) in CASES.items()}


@pytest.mark.parametrize("options", [{"timed": False}, {"core": cores_by_cpu()["cortex-m55"]}])
def test_machines_without_cycles_count_the_same_instructions(image, options):
    machine = Machine(image, **options)

    calls = {name: run(machine, name) for name in CASES}

    assert {name: (call.instructions, call.cycles) for name, call in calls.items()} == {
        name: (len(terms) + 1, None) for name, (_, terms) in CASES.items()
    }
