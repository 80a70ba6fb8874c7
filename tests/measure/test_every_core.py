"""Counts, faults and firmware on each core, with programs small enough to count by hand."""

import json

import pytest

from falconet.cli.main import run
from falconet.errors import CheckError, InputError
from falconet.measure.machine import Machine
from falconet.spec.cores import cores
from support.assembly import assemble_for

DEVICES = [name for name, core in cores().items() if not core.is_host]
PROGRAMS = {
    "thumb": {
        "start": "movs r0, #10; bl outer; movs r0, #4; bkpt 0xab; movs r0, #30; bl outer;"
        "movs r0, #0x18; ldr r1, =0x20026; bkpt 0xab; .ltorg",
        "count_down": "1: subs r0, #1; bne 1b; bx lr",
        "outer": "push {r4-r6, lr}; bl count_down; nop; nop; nop; pop {r4-r6, pc}",
        "tenth": "ldr r0, [sp, #20]; bx lr",
        "careless": "movs r5, #0; bx lr",
        "load": "ldr r0, [r0]; bx lr",
        "spin": "b .",
        "sleep": "wfi; bx lr",
        "trap": "bkpt 1",
    },
    "riscv": {
        "start": "li a0, 10; jal outer; li a0, 4; jal semihost; li a0, 30; jal outer;"
        "li a0, 0x18; li a1, 0x20026; jal semihost",
        "semihost": ".option push; .option norvc; slli zero, zero, 31; ebreak;"
        "srai zero, zero, 7; .option pop; ret",
        "count_down": "1: addi a0, a0, -1; bnez a0, 1b; ret",
        "outer": "addi sp, sp, -16; sw ra, 0(sp); jal count_down; lw ra, 0(sp);"
        "addi sp, sp, 16; ret",
        "tenth": "lw a0, 4(sp); ret",
        "careless": "li s5, 0; ret",
        "load": "lw a0, 0(a0); ret",
        "spin": "j .",
        "sleep": "wfi; ret",
        "trap": "ebreak",
        "small_data": "lw a0, small; ret; "
        '.section .sdata, "aw"; .balign 4; .skip 64; small: .word 77; .text',
    },
}


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    return {
        name: assemble_for(core, tmp_path_factory.mktemp(name), PROGRAMS[core.isa])
        for name, core in cores().items()
        if name in DEVICES
    }


@pytest.mark.parametrize("name", DEVICES)
def test_instructions_stack_and_calls(images, name):
    machine = Machine(images[name], cores()[name])
    call = machine.call("outer", 100)

    assert (call.instructions, call.stack_bytes, call.clobbered) == (6 + 201, 16, ())
    assert {f: cost.calls for f, cost in call.profile.items()} == {"outer": 1, "count_down": 1}
    assert Machine(images[name], cores()[name], timed=False).call("outer", 100).instructions == 207
    assert machine.call("tenth", *range(1, 11)).value == 10
    assert machine.call("careless").clobbered in (("r5",), ("s5",))


@pytest.mark.parametrize("name", DEVICES)
def test_a_misaligned_load_needs_a_core_that_has_it(images, name):
    machine = Machine(images[name], cores()[name])
    buffer = machine.allocate(bytes(range(8)))

    assert machine.call("load", buffer).value == 0x03020100
    if name in ("cortex-m0plus", "rv32imc") or "unaligned" not in cores()[name].features:
        with pytest.raises(CheckError, match=r"load\+0x0.*unaligned"):
            machine.call("load", buffer + 1)
    else:
        assert machine.call("load", buffer + 1).value == 0x04030201


@pytest.mark.parametrize("name", DEVICES)
def test_a_call_that_does_not_return_is_explained(images, name):
    machine = Machine(images[name], cores()[name])
    causes = {"spin": "spins", "sleep": "sleeps", "trap": "breakpoint", "load": "unmapped"}

    for function, cause in causes.items():
        with pytest.raises(CheckError, match=cause):
            machine.call(function, 0x70000000)


@pytest.mark.parametrize("name", DEVICES)
def test_firmware_runs_from_reset(images, name, capsys):
    options = ["--function", "outer", "--core", cores()[name].cpu, "--json"]

    assert run(["measure", "--elf", str(images[name]), *options]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["calls"], result["ending"]) == (2, "the firmware exited")
    assert result["instructions"] == {"mean": 47, "min": 27, "max": 67}


@pytest.mark.parametrize(
    ("name", "core", "note"),
    [
        ("rv32imc", "rv32imc", ""),
        ("cortex-m4", "cortex-m4", ""),
        ("cortex-m33", "cortex-m4", "add --core cortex-m33."),
    ],
)
def test_without_a_core_the_file_is_asked(images, name, core, note, capsys):
    assert run(["measure", "--elf", str(images[name]), "--function", "outer", "--json"]) == 0
    out, errors = capsys.readouterr()
    assert (json.loads(out)["core"], errors.partition(", ")[2].strip()) == (core, note)


def test_a_file_of_another_instruction_set_is_refused(images):
    with pytest.raises(InputError, match="is for RV32, not for the Cortex-M4"):
        Machine(images["rv32imc"], cores()["cortex-m4"])


def test_a_direct_call_finds_gp_set(images):
    machine = Machine(images["rv32imc"], cores()["rv32imc"])

    assert "gp" in str(machine.instruction(machine.symbol("small_data")))
    assert machine.call("small_data").value == 77


@pytest.mark.parametrize(
    ("core", "code", "words"),
    [
        (cores()["cortex-m3"], ".inst.w 0xfa90f041", "the cortex-m3 does not have"),  # uadd16
        (cores()["cortex-m33"].configured(dsp=False), ".inst.w 0xfa90f041", "does not have"),
        (cores()["cortex-m33"].configured(fpu="none"), ".inst.w 0xee000a10", "does not have"),
        (cores()["cortex-m33"], ".inst.w 0xea50014f", "does not have"),  # lsll r0, r1, #1
        (cores()["cortex-m55"], ".inst.w 0xea50014f", "the emulator cannot run"),
        (cores()["rv32imc"], ".word 0x00b1252f", "does not have"),  # amoadd.w a0, a1, (sp)
    ],
    ids=lambda value: getattr(value, "name", value),
)
def test_what_unicorn_wrongly_accepts_is_refused(tmp_path, core, code, words):
    with pytest.raises(CheckError, match=words):
        Machine(assemble_for(core, tmp_path, {"f": f"{code}; nop"}), core).call("f")
