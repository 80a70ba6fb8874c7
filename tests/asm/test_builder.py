import os
import subprocess
import sys

import pytest

from falconet.emit.assembly import render_assembly
from falconet.isa.thumb.builder import BuilderError, Module
from falconet.measure.machine import Machine
from support.images import link_image


def built(describe, **options):
    module = Module(**options)
    module.function("falconet_f", describe)
    return module


def listing(describe, **options):
    lines = built(describe, **options).functions[0].lines
    return [f"{line.mnemonic} {line.operands}".strip() for line in lines]


def machine_for(folder, module, **sources):
    files = {f"{name}.c": text for name, text in sources.items()}
    return Machine(link_image(folder, {"f.S": render_assembly(module), **files}))


def test_a_small_leaf_saves_nothing_and_copies_nothing():
    assert listing(lambda k: k.returns(k.eor(*k.arguments("a", "b")))) == ["eors r0, r1", "bx lr"]


def holding(count):
    def describe(k):
        (total,) = k.arguments("total")
        for value in [k.constant(1 << i) for i in range(count - 1)]:
            total = k.add(total, value)
        k.returns(total)

    return describe


def test_thirteen_values_fit_without_r9(tmp_path):
    module = built(holding(13))

    call = machine_for(tmp_path, module).call("falconet_f", 1)

    assert (call.value, call.clobbered) == (1 << 12, ())
    assert "r9" not in render_assembly(module)


def test_a_fourteenth_value_is_refused_with_its_line():
    with pytest.raises(BuilderError, match=r"falconet_f: out of registers at test_builder.py:\d+"):
        built(holding(14))


def test_results_may_trade_places(tmp_path):
    module = built(lambda k: k.returns(*reversed(k.arguments("a", "b"))))

    assert machine_for(tmp_path, module).call("falconet_f", 1, 2).value64 == 1 << 32 | 2


@pytest.mark.parametrize("extra_slots", range(3))
def test_calls_keep_values_slots_and_alignment(tmp_path, extra_slots):
    callee = r"""
        __attribute__((naked)) unsigned misalignment(void) {
            __asm__("movs r1, #0; vmov s0, r1; mov r2, r1; mov r3, r1; mov r12, r1\n"
                    "mov r0, sp; and r0, #7; bx lr");
        }"""

    def describe(k):
        a, _, _, _, e, f = k.arguments(*"abcdef")
        slots = [k.stash(e) for _ in range(1 + extra_slots)]
        (misalignment,) = k.call("misalignment", results=1)
        k.returns(k.mla(a, f, k.unstash(slots[0])), misalignment)

    machine = machine_for(tmp_path, built(describe, fpu_registers=True), callee=callee)
    call = machine.call("falconet_f", 3, 0, 0, 0, 5, 7)

    assert (call.value64, call.clobbered) == (3 * 7 + 5, ())


@pytest.mark.parametrize(("fpu_registers", "stack_bytes"), [(True, 16), (False, 80)])
def test_slots_fill_s0_to_s15_and_then_the_stack(tmp_path, fpu_registers, stack_bytes):
    def describe(k):
        slots = [k.stash(k.constant(1 << i)) for i in range(20)]
        total = k.constant(0)
        for slot in slots:
            k.add(total, k.unstash(slot), into=total)
        k.returns(total)

    call = machine_for(tmp_path, built(describe, fpu_registers=fpu_registers)).call("falconet_f")

    assert (call.value, call.stack_bytes, call.clobbered) == ((1 << 20) - 1, stack_bytes, ())


def test_a_live_carry_stops_shifts_from_narrowing_but_not_logic():
    def describe(k):
        a, b = k.arguments("a", "b")
        k.adds(a, b, into=a)
        k.lsl(b, 1, into=b)
        k.eor(b, a, into=b)
        k.returns(k.adc(a, b))

    assert listing(describe)[1:3] == ["lsl r1, r1, #1", "eors r1, r0"]


@pytest.mark.parametrize(("optimize", "second_load_at"), [("size", 6), ("speed", 8)])
def test_speed_aligns_wide_instructions_near_memory(optimize, second_load_at):
    def describe(k):
        (p,) = k.arguments("p")
        k.returns(k.ldr(k.add(k.ldr(p, 256), 1), 256))

    first, addition, *_ = built(describe, optimize=optimize).functions[0].lines

    assert first.size + addition.size == second_load_at


def opposite_lists(k):
    p = k.constant(0)
    k.stm(p, k.ldm(p, 2)[::-1])


def one_pin_twice(k):
    k.add(k.pin(k.constant(1), "r4"), k.pin(k.constant(2), "r4"))


@pytest.mark.parametrize(
    ("describe", "message"),
    [
        (lambda k: k.returns(k.register("x")), "x may be read before it is set"),
        (lambda k: k.register(pin="r9"), "cannot pin to r9"),
        (lambda k: k.eor(k.constant(1), 0x12345), "cannot hold the immediate 0x12345"),
        (lambda k: k.constant(1 << 32), "does not fit"),
        (lambda k: k.lsl(k.constant(1), 32), "cannot shift"),
        (lambda k: k.ldr(k.constant(1), 4096), "cannot reach"),
        (lambda k: k.umaal(*[k.constant(1)] * 4), "needs different registers"),
        (lambda k: k.mla(k.constant(1)), "takes 3 operands"),
        (lambda k: list(k.loop(10, unroll=4)), "cannot unroll"),
        (lambda k: k.branch(k.label()), "has no label"),
        (opposite_lists, "register lists"),
        (one_pin_twice, "two live values need r4"),
    ],
)
def test_mistakes_are_named(describe, message):
    with pytest.raises(BuilderError, match=message):
        built(describe)


def test_a_table_entry_must_fit():
    with pytest.raises(BuilderError, match="256 does not fit"):
        Module().table("falconet_t", [256], width=1)


def test_output_is_the_same_in_every_process():
    script = """
from falconet.emit.assembly import render_assembly
from falconet.kernels.contract import Setting
from falconet.kernels.ntt.thumb2 import IMPLEMENTATION
from falconet.spec.scheme import load_scheme
setting = Setting(load_scheme("falcon"), 9, False)
print(render_assembly(IMPLEMENTATION.describe(setting, IMPLEMENTATION.presets["balanced"])))
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )

    assert first == second
