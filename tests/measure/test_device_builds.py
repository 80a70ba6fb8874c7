"""Libraries for a device: their code, where it runs, and what `measure` says of them."""

import json
import subprocess

import pytest

from falconet.build.delivery import build_library
from falconet.build.folder import BuildFolder
from falconet.build.toolchain import Toolchain
from falconet.check.binary import listing
from falconet.check.checks import binary_verdicts
from falconet.cli.main import run
from falconet.emit.library_files import library_sources, public_headers
from falconet.isa.thumb.plugin import ISA
from falconet.machine.elf import Image, flash_bytes
from falconet.measure.machine import machine_for
from falconet.measure.operations import measure_calls
from falconet.plan.planner import plan_library
from falconet.spec.files import parse_spec
from support.builds import library, spec_of

TOY = {"scheme": "falcon", "degree": 16, "insecure": True}

# As vendors write them: flash at 0, RAM beyond a branch's reach, and a copy loop for .data alone.
VENDOR_SCRIPT = """
MEMORY {
    FLASH (rx) : ORIGIN = 0, LENGTH = 1M
    RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 128K
}
SECTIONS {
    .text : { KEEP(*(.isr_vector)) *(.text .text.*) *(.rodata .rodata.*) . = ALIGN(4); } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .data : ALIGN(4) { data_start = .; *(.data .data.*) *(CodeQuickAccess) data_end = .; }
        > RAM AT> FLASH
    data_load = LOADADDR(.data);
    .bss : { *(.bss .bss.*) } > RAM
}
"""
VENDOR_START = """
#include "falconet.h"
extern char data_start[], data_end[], data_load[];
static falconet_self_test_work work;

void reset(void)
{
    for (int i = 0; i < data_end - data_start; i++) {
        ((volatile char *)data_start)[i] = data_load[i];
    }
    __asm__ volatile("dsb; isb" : : : "memory");
    const int reason[2] = {0x20026, falconet_self_test(&work) == FALCONET_OK ? 42 : 1};
    __asm__ volatile("mov r0, #32; mov r1, %0; bkpt 0xab" : : "r"(reason) : "r0", "r1", "memory");
}

__attribute__((section(".isr_vector"), used)) void (*const vectors[])(void) = {
    (void (*)(void))0x20020000, reset};
"""


@pytest.mark.parametrize(
    ("cc", "keys"),
    [
        (None, {"operations": "verify", "code_in_ram": ["keccak"]}),
        ("clang", {"operations": "verify", "code_in_ram": True, "ram_section": "CodeQuickAccess"}),
        # This signer's assembly calls C, from RAM into flash.
        pytest.param(None, {"signer": "fixed", "code_in_ram": True}, marks=pytest.mark.long),
        pytest.param("clang", {"signer": "fixed", "code_in_ram": True}, marks=pytest.mark.long),
    ],
)
def test_code_runs_from_ram_under_a_vendors_linker_script(tmp_path, cc, keys):
    spec = parse_spec(TOY | {"device": "nrf52811", "degree": 128, "optimize": "size"} | keys)
    plan, toolchain = plan_library(spec), Toolchain.parse(cc, None).for_spec(spec)
    files = public_headers(plan) | library_sources(plan) | {"start.c": VENDOR_START}
    # One run of the compiler for all the C.
    files["all.c"] = "".join(f'#include "{name}"\n' for name in files if name.endswith(".c"))
    for name, text in (files | {"vendor.ld": VENDOR_SCRIPT}).items():
        (tmp_path / name).write_text(text)
    command = [*toolchain.command(), "-mfloat-abi=soft", "-Os", "-Werror"]
    command += [*toolchain.compile_flags(), *toolchain.linker_flags(), "-Tvendor.ld"]
    command += ["-Wa,--fatal-warnings", "-nostartfiles", "-Wl,--gc-sections,--entry=reset"]
    command += ["all.c", *(name for name in files if name.endswith(".S")), "-o", "image"]
    subprocess.run([*command, *toolchain.libraries()], cwd=tmp_path, check=True)

    qemu = ["qemu-system-arm", "-machine", "mps2-an386", "-nodefaults", "-display", "none"]
    ran = subprocess.run([*qemu, "-semihosting", "-kernel", "image"], cwd=tmp_path, timeout=120)

    image = Image(tmp_path / "image")
    assert ran.returncode == 42
    assert image.function("falconet_keccak_f").address in ISA.system.sram
    assert (image.function("falconet_ntt").address in ISA.system.sram) == (spec.code_in_ram is True)


def test_measure_on_a_device_that_is_too_small(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    spec = 'scheme = "falcon"\ndegree = 16\ninsecure = true\noperations = "verify"\n'
    chip = 'core = "cortex-m4"\nfpu = "none"\nflash = "1 MiB"\nram = "4 KiB"\nclock = "80 MHz"\n'
    (tmp_path / "tiny.toml").write_text(chip + "wait_states = 3\nflash_read_bytes = 8\n")
    (tmp_path / "a.toml").write_text(spec + 'device = "tiny.toml"\ncode_in_ram = ["keccak"]\n')

    assert run(["measure", "a.toml", "--json"]) == 0
    printed, warning = capfd.readouterr()
    assert run(["measure", "a.toml"]) == 0
    text = " ".join(capfd.readouterr().out.split())

    result = json.loads(printed)
    verify, code = result["operations"]["verify"], result["code_ram_bytes"]
    image = Image(tmp_path / "out/a/.falconet/build/operations")
    excess = code + verify["work_bytes"] + verify["stack_bytes"] - 4096
    assert (result["device"], result["wait_states"], result["fits_device"]) == ("tiny", 3, False)
    assert verify["seconds"] == verify["cycles"] / 80e6
    assert (
        0 <= code - sum(f.size for f in image.functions if f.address in ISA.system.sram) < 16 < code
    )
    assert f"does not fit the tiny: it needs {excess:,} bytes more RAM." in warning
    assert f"does not fit the tiny: it needs {excess:,} bytes more RAM." in text
    assert run(["build", "a.toml"]) == 0
    assert f"Warning: {warning.splitlines()[-1]}" in capfd.readouterr().err
    assert "tiny at 80 MHz with 3 wait states" in text
    assert "less certain" in text


@pytest.mark.long
def test_an_m7_with_single_precision_gets_no_double_precision(tmp_path):
    spec = parse_spec(TOY | {"device": "stm32f746", "variable_time_fpu": True})

    program = build_library(plan_library(spec), tmp_path, "whole").program("whole")

    attributes = subprocess.check_output(["arm-none-eabi-readelf", "-A", program], text=True)
    commands = (program.parent / "compile_commands.json").read_text()
    assert "SP only" in attributes
    assert "-mcpu=cortex-m7" in commands
    assert "-mcpu=cortex-m4" not in commands
    assert [line for line in listing(program) if ".f64" in line.mnemonic] == []


@pytest.mark.long
@pytest.mark.parametrize("cc", [None, "clang"])
def test_the_check_follows_secrets_into_code_in_ram(tmp_path, cc):
    spec = parse_spec(TOY | {"device": "stm32f407", "operations": "sign", "code_in_ram": True})
    folder = BuildFolder(plan_library(spec), tmp_path, Toolchain.parse(cc, None))

    def failures():
        folder.compile("whole")
        return {v.check: v.findings for v in binary_verdicts(folder) if v.outcome == "fail"}

    assert failures() == {}

    kernel, entry = folder.path / "falconet_keccak.S", "falconet_keccak_f:\n"
    leak = "ldr r12, [r0]\ncmp r12, #0\nbeq 1f\nnop\n1:\n"
    assert entry in kernel.read_text()
    kernel.write_text(kernel.read_text().replace(entry, entry + leak))
    (finding,) = failures()["constant-time"]
    assert (finding.function, finding.address in ISA.system.sram) == ("falconet_keccak_f", True)


@pytest.mark.parametrize("core", ["cortex-m0plus", "rv32imc"])
def test_serial_flash_costs_a_miss_for_each_line_that_is_touched(core):
    """The cache holds the whole library, so no line is read twice."""
    miss, line_bytes = 100, 32
    cache = {"lines": 4096, "line_bytes": line_bytes, "ways": 2}
    flash = {"wait_states": miss, "flash_read_bytes": line_bytes, "shared_cache": cache}
    chip = {"name": "xip", "core": core, "ram": "256 KiB", "clock": "125 MHz"}
    built = library(target=core, degree=32, operations=["verify"])
    image = built.machine.image.path

    def cycles(device):
        machine = machine_for(spec_of(target=core, device=device), image)
        costs = measure_calls(built.plan, image, ["verify"], {"verify": 1}, machine)
        return costs["verify"].cycles

    lines_read = (cycles(chip | flash) - cycles(chip)) / miss

    assert 1024 / line_bytes < lines_read <= flash_bytes(image) / line_bytes + 1
