"""`measure --elf` on firmware laid out as for an STM32."""

import json
import subprocess
import sys

import click
import pytest
from click.testing import CliRunner

from falconet.cli.measure_elf import elf_options, measure_elf
from falconet.errors import CheckError, InputError
from falconet.measure.firmware import Firmware
from falconet.spec.cores import cores

LINKER_SCRIPT = """
MEMORY {
    FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 64K
    RAM (rw) : ORIGIN = 0x24000000, LENGTH = 64K
}
SECTIONS {
    .isr_vector : { KEEP(*(.isr_vector)) } > FLASH
    .text : { *(.text .text.*) *(.rodata .rodata.*) . = ALIGN(4); } > FLASH
    .data : { data_start = .; *(.data .data.*) data_end = .; } > RAM AT> FLASH
    data_load = LOADADDR(.data);
}
"""

# work(n) takes 2n + 1 instructions and 3n + 1 cycles.
FIRMWARE = r"""
extern int data_start[], data_end[], data_load[];
volatile int rounds[3] = {10, 30, 20};

__attribute__((naked, noinline)) void work(int n) { __asm__("1: subs r0, #1; bne 1b; bx lr"); }
__attribute__((naked)) void indirect(int *n) { __asm__("ldr r0, [r0]; b.n work"); }
void prepare(void) { rounds[0] = 100; work(1000); }

static void semihost(int request, const void *argument)
{
    register int r0 __asm__("r0") = request;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

void reset(void)
{
    *(volatile unsigned *)0xE000ED88 |= 0xF << 20;
    for (int i = 0; i < data_end - data_start; i++) {
        ((volatile int *)data_start)[i] = data_load[i];
    }
    for (int i = 0; i < 3; i++) {
        semihost(4, "working\n");
        work(rounds[i]);
    }
    ENDING;
}

#ifndef NO_VECTORS
__attribute__((section(".isr_vector"))) void *const vectors[] = {(void *)0x10010000, reset};
#endif
"""
EXIT = "semihost(0x18, (void *)0x20026)"


@click.command()
@elf_options
@click.option("--json", "as_json", is_flag=True)
def command(**options):
    measure_elf(**options)


def run(elf, *options, function="work"):
    arguments = ["--elf", str(elf), "--function", function, *options]
    return CliRunner().invoke(command, arguments, catch_exceptions=False).stdout


def measure(elf, *options, function="work"):
    return json.loads(run(elf, "--json", *options, function=function))


def build(folder, ending=EXIT, flags=()):
    (folder / "firmware.c").write_text(FIRMWARE)
    (folder / "firmware.ld").write_text(LINKER_SCRIPT)
    subprocess.run(
        [
            *("arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-O2", "-nostdlib", *flags),
            *(f"-DENDING={ending}", "-Tfirmware.ld", "firmware.c", "-o", "firmware.elf"),
        ],
        cwd=folder,
        check=True,
    )
    return folder / "firmware.elf"


@pytest.fixture(scope="module")
def firmware(tmp_path_factory):
    return build(tmp_path_factory.mktemp("firmware"))


def test_every_call_from_reset_is_measured(firmware):
    result = measure(firmware)

    assert result["calls"] == 3
    assert result["instructions"] == {"mean": 41, "min": 21, "max": 61}
    assert result["profile"].keys() == {"work"}
    assert result["profile"]["work"]["instructions"] == 123
    # One more if the return lands on a 32-bit instruction at 2 mod 4.
    assert result["cycles"] in [{"mean": 61 + n, "min": 31 + n, "max": 91 + n} for n in (0, 1)]
    assert result["cycles_are_estimates"]


def test_calls_stops_early(firmware):
    assert measure(firmware, "--calls", "2")["instructions"] == {"mean": 41, "min": 21, "max": 61}
    assert measure(firmware, "--calls", "1")["instructions"]["max"] == 21


def test_call_cut_off_by_the_limit_is_left_out(firmware):
    results = [measure(firmware, "--limit", str(limit)) for limit in (100, 120)]

    assert [result["calls"] for result in results] == [1, 1]
    assert [result["profile"]["work"]["instructions"] for result in results] == [21, 21]
    assert "limit of 100 instructions" in results[0]["ending"]


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        (EXIT, "exited"),
        ("semihost(0x20, (int[]){0x20026, 0})", "exited"),
        ("for (;;)", "spins"),
        ('for (;;) __asm__("wfi")', "sleeps"),
        ('for (;;) __asm__("wfe")', "sleeps"),
        ('__asm__("bkpt 0")', "halted"),
        ("", "returned"),
    ],
)
def test_run_ends_with_the_firmware(tmp_path, ending, words):
    result = measure(build(tmp_path, ending), "--limit", "100000")

    assert result["calls"] == 3
    assert words in result["ending"]


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("semihost(0x20, (int[]){0x20026, 3})", "exited with status 3"),
        ("semihost(0x18, (void *)0x20023)", "exited with the error code 0x20023"),
        ("semihost(0x20, (void *)0x70000000)", "unmapped memory at 0x70000000"),
        ("*(volatile int *)0x40023800 = 1", r"reset\+0x.*0x40023800.*peripheral.*--calls 3"),
    ],
)
def test_failing_firmware_gives_no_figures(tmp_path, ending, message):
    with pytest.raises(CheckError, match=message):
        run(build(tmp_path, ending))


def test_entry_point_serves_without_a_vector_table(tmp_path):
    assert measure(build(tmp_path, flags=("-DNO_VECTORS", "-ereset")))["calls"] == 3
    with pytest.raises(InputError, match="neither a vector table nor"):
        run(build(tmp_path, flags=("-DNO_VECTORS",)))


def test_function_that_never_runs_or_never_returns(firmware):
    with pytest.raises(CheckError, match="prepare was never called"):
        run(firmware, function="prepare")
    with pytest.raises(CheckError, match="reset never returned"):
        run(firmware, function="reset")
    with pytest.raises(CheckError, match="work did not return: the limit"):
        run(firmware, "--arg", "0", "--limit", "1000")


def test_direct_call_with_a_number(firmware):
    result = measure(firmware, "--arg", "0x10", "--calls", "4")

    assert (result["calls"], result["cycles"]) == (4, {"mean": 49, "min": 49, "max": 49})


def test_setup_runs_first_and_is_not_measured(firmware):
    plain = measure(firmware, "--arg", "rounds", function="indirect")
    prepared = measure(firmware, "--arg", "rounds", "--setup", "prepare", function="indirect")

    assert (plain["instructions"]["max"], prepared["instructions"]["max"]) == (2 + 21, 2 + 201)


def test_text_labels_cycles_as_estimates(firmware):
    rows = [line.split() for line in run(firmware, "--arg", "1000").splitlines()]

    assert ["cycles", "(estimated)", "3,001", "3,001", "3,001"] in rows
    assert ["work", "1.0", "2,001", "3,001", "100.0%"] in rows


def test_a_core_without_a_model_gets_no_cycles(firmware):
    options = ("--core", "cortex-m55", "--arg", "1000")

    assert measure(firmware, *options)["cycles"] is None
    assert run(firmware, *options).splitlines()[-1].split() == ["work", "1.0", "2,001", "100.0%"]


@pytest.mark.parametrize(
    ("argument", "message"),
    [("1.5", "not a whole number"), ("0x100000000", "32 bits"), ("round", 'mean "rounds"')],
)
def test_bad_argument(firmware, argument, message):
    with pytest.raises(InputError, match=message):
        run(firmware, "--arg", argument)


def test_unknown_or_missing_function(firmware):
    with pytest.raises(InputError, match=r'no function "wrok". Did you mean "work"'):
        run(firmware, function="wrok")
    with pytest.raises(InputError, match="--function NAME"):
        measure_elf(elf=firmware, function=None)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("-s",), "no symbols"),
        (("-c",), "not a linked program"),
        (("-mbig-endian",), "big-endian"),
        (("-mcpu=cortex-a7",), "A profile"),
    ],
)
def test_unsuitable_build(tmp_path, flags, message):
    with pytest.raises(InputError, match=message):
        run(build(tmp_path, flags=flags))


def test_file_that_is_no_firmware(firmware, tmp_path):
    (tmp_path / "text").write_text(":020000040800F2\n")
    (tmp_path / "cut").write_bytes(firmware.read_bytes()[:200])
    messages = {
        tmp_path / "text": "not an ELF file",
        tmp_path / "cut": "damaged",
        tmp_path / "absent": "Cannot read",
        tmp_path: "Cannot read",
        sys.executable: "not for a little-endian Arm",
    }

    for path, message in messages.items():
        with pytest.raises(InputError, match=message):
            run(path)


def test_a_device_adds_the_wait_states_of_its_clock(firmware):
    options = ("--arg", "100", "--device", "stm32f407")
    bare = measure(firmware, "--arg", "100")
    slow, fast = measure(firmware, *options, "--clock", "24 MHz"), measure(firmware, *options)

    assert slow["cycles"] == bare["cycles"]
    assert (slow["wait_states"], fast["wait_states"]) == (0, 5)
    # The loop lies in one or two lines, which miss once each.
    assert 5 <= fast["cycles"]["mean"] - bare["cycles"]["mean"] <= 12
    assert fast["seconds"] == fast["cycles"]["mean"] / 168e6
    assert "less certain" in " ".join(run(firmware, *options).split())
    assert (fast["assumes_no_wait_states"], fast["timing_model"]["name"]) == (False, "cortex-m4")


def test_a_profile_without_flash_timing_says_what_is_assumed(firmware):
    options = ("--device", "imxrt1062", "--arg", "1000")

    result = measure(firmware, *options)

    assert (result["assumes_no_wait_states"], result["wait_states"]) == (True, 0)
    assert result["cycles"] == measure(firmware, "--core", "cortex-m7", "--arg", "1000")["cycles"]
    text = " ".join(run(firmware, *options).split())
    assert "assume no wait states" in text
    assert result["timing_model"]["summary"] in text


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (("--clock", "24 MHz"), "needs --device"),
        (("--device", "stm32f407", "--clock", "24"), "not a clock"),
        (("--device", "stm32f407", "--clock", "200 MHz"), "top clock"),
        (("--device", "stm32f407", "--core", "cortex-m7"), "Leave --core out"),
        (("--pipeline", "hazard3"), "does not suit the Cortex-M4"),
    ],
)
def test_device_options_that_do_not_agree(firmware, options, words):
    with pytest.raises(InputError, match=words):
        run(firmware, *options)


def test_a_loop_right_after_the_measured_call_ends_the_run(assemble):
    code = {"start": "bl work; 1: b 1b", "work": "bx lr"}
    image = assemble(code)
    # The entry point is at offset 24 of an ELF file.
    data = bytearray(image.read_bytes())
    data[24:28] = (1).to_bytes(4, "little")
    image.write_bytes(data)

    result = Firmware(image, cores()["cortex-m4"]).measure_from_reset("work", calls=None, limit=999)

    assert (result.calls, "limit" in result.ending) == (1, False)
