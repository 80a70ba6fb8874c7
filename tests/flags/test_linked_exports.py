"""What firmware needs of an export once it is linked: to be moved, debugged and locked down."""

import re
import subprocess
from dataclasses import dataclass, field

import pytest
import unicorn
from elftools.dwarf.callframe import FDE
from elftools.elf.elffile import ELFFile

from falconet.machine.emulator import Emulator
from support.exports import VERIFIER, WARNINGS, export, run, write

STRICT = (*WARNINGS, "-std=c99", "-Wcast-qual", "-Wmissing-prototypes", "-Wredundant-decls")
SHF_ARM_PURECODE = 0x20000000
SIGNER = {"operations": ["sign", "verify"], "signer": "fixed"}
XO_M0PLUS = {"target": "cortex-m0plus", "execute_only": True}
# The little that the sources need of a C library. Nothing in it has an address of its own.
RUNTIME = """
#include <stddef.h>
void *memset(void *to, int value, size_t n) {
    while (n--) ((volatile char *)to)[n] = (char)value;
    return to;
}
void *memmove(void *to, const void *from, size_t n) {
    for (size_t i = 0; i < n; i++) {
        size_t at = to < from ? i : n - 1 - i;
        ((volatile char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}
void *memcpy(void *to, const void *from, size_t n) { return memmove(to, from, n); }
#define ABI(size) \\
    void __aeabi_memcpy##size(void *to, const void *from, size_t n) { memmove(to, from, n); } \\
    void __aeabi_memmove##size(void *to, const void *from, size_t n) { memmove(to, from, n); } \\
    void __aeabi_memset##size(void *to, size_t n, int value) { memset(to, value, n); } \\
    void __aeabi_memclr##size(void *to, size_t n) { memset(to, 0, n); }
ABI() ABI(4) ABI(8)
void falconet_yield(void) {}
"""


@dataclass(frozen=True)
class Case:
    compiler: str
    flags: str
    keys: dict = field(hash=False)

    def __str__(self):
        return " ".join([self.compiler, self.flags, *map(str, self.keys.values())])


class Linked:
    """An export, compiled file by file as an SDK would, and linked at one address."""

    def __init__(self, case, folder):
        self.folder, self.core = folder, export("make", folder, degree=16, **case.keys).spec.core
        tools = self.core.tools
        self.binutils = tools.gcc.removesuffix("gcc")
        clang = ["clang", f"--target={tools.clang_target}", *tools.clang_flags]
        self.command = [*(clang if case.compiler == "clang" else [tools.gcc]), *self.core.flags]
        flags = [*case.flags.split(), "-ffreestanding", "-Iinclude"]
        write(folder, {"runtime.c": RUNTIME})
        run(*self.command, *flags, *STRICT, "-c", *folder.glob("src/*.c"), cwd=folder)
        # Some build systems give assembly none of C's flags.
        if kernels := list(folder.glob("src/*.S")):
            run(*self.command, "-w", "-c", *kernels, cwd=folder)
        self.objects = sorted(folder.glob("*.o"))
        run(*self.command, *flags, "-c", "runtime.c", cwd=folder)
        linker = "ld.lld" if case.compiler == "clang" else f"{self.binutils}ld"
        options = ["--fatal-warnings", "-Ttext=0x100000", "--entry=falconet_self_test"]
        if self.core.isa == "riscv":
            options += ["-melf32lriscv", "--no-relax"]
        run(linker, *options, *self.objects, "runtime.o", "-o", "app.elf", cwd=folder)

    def self_test(self, name="app.elf", watch=lambda emulator: None):
        """The status, or what stopped the core."""
        emulator = Emulator(self.folder / name, self.core)
        watch(emulator)
        emulator.begin_call((emulator.allocate(1 << 16),))
        fault = emulator.run(emulator.symbol("falconet_self_test"))
        return fault or emulator.end_call("falconet_self_test", None).value

    def moved(self):
        """Every byte stays, and nothing is left at the old address."""
        objcopy = f"{self.binutils}objcopy"
        run(objcopy, "--change-addresses=0x234560", "app.elf", "moved.elf", cwd=self.folder)
        return self.self_test("moved.elf")


def every_case():
    usual = [
        Case("gcc", "-O2 -fPIE", {"target": "cortex-m4", "yield_hook": True, **SIGNER}),
        Case("clang", "-Os -fPIC", {"target": "cortex-m0plus", **SIGNER}),
        Case("gcc", "-Os -fPIC", {"target": "rv32imc", **VERIFIER}),
    ]
    builds = [
        {"target": "cortex-m4", "scheme": "fndsa-2026-07", "hardening": "faults"},
        {"target": "cortex-m4", "optimize": "size", "float_abi": "soft", "format": "ct"},
        {"target": "cortex-m7-fpu"},
        {"target": "cortex-m3", "signer": "fixed", "keygen": "lean"},
        {"target": "cortex-m0plus", "signer": "fixed", "optimize": "size"},
        {"target": "rv32imc", "signer": "fixed"},
    ]
    ways = [("gcc", "-O2 -fPIC"), ("gcc", "-O0 -fPIE"), ("clang", "-O2 -fPIE")]
    more = [Case(*way, keys) for keys in builds for way in ways]
    long = pytest.mark.long
    return [
        pytest.param(case, id=str(case), marks=[pytest.mark.xdist_group(str(case)), *marks])
        for cases, marks in ((usual, []), (more, [long]))
        for case in cases
    ]


@pytest.fixture(scope="module", params=every_case())
def linked(request, tmp_path_factory):
    return Linked(request.param, tmp_path_factory.mktemp("linked"))


def test_it_runs_at_another_address_without_relocation(linked):
    assert linked.moved() == 0


def test_without_the_flag_it_does_not(tmp_path):
    linked = Linked(Case("gcc", "-Os", {"optimize": "size", **VERIFIER}), tmp_path)

    assert linked.self_test() == 0
    assert "unmapped memory" in str(linked.moved())


def test_it_needs_no_symbol_that_its_readme_does_not_name(linked):
    listed = run(f"{linked.binutils}nm", "-u", *linked.objects, cwd=linked.folder)
    readme = (linked.folder / "README.md").read_text()

    needed = {name for name in re.findall(r" U (\w+)", listed) if not name.startswith("falconet_")}

    assert [name for name in needed if f"`{name.rstrip('48')}`" not in readme] == []


def unwind_rows(path):
    """For each function that has call frame information, its rows by their addresses."""
    with path.open("rb") as file:
        entries = ELFFile(file).get_dwarf_info().CFI_entries()
        return {
            one["initial_location"] & ~1: one.get_decoded().table
            for one in entries
            if isinstance(one, FDE)
        }


def test_a_debugger_finds_the_caller_from_every_instruction_of_a_kernel(linked):
    tables, seen, wrong = unwind_rows(linked.folder / "app.elf"), set(), []
    kernels = "".join(path.read_text() for path in linked.folder.glob("src/*.S"))

    def watch(emulator):
        # DWARF numbers the core registers as the emulator's slots do.
        convention = emulator.isa.convention
        kept = [slot for slot in (convention.lr, *convention.saved) if slot < 32]
        kept = [slot for slot in kept if not re.fullmatch(r"s\d+", name_on_arm(emulator, slot))]
        entries = {}

        def recovered(rule, slot, frame):
            if rule and rule.type == "OFFSET":
                return int.from_bytes(emulator.read(frame + rule.arg, 4), "little")
            return emulator.read_slot(rule.arg if rule and rule.type == "REGISTER" else slot)

        def on_instruction(_engine, address, _size, start):
            if address == start:
                entry = start, emulator.read_slot(convention.sp)
                entries[entry] = [emulator.read_slot(slot) for slot in kept]
            if address not in seen:
                seen.add(address)
                row = [row for row in tables[start] if row["pc"] & ~1 <= address][-1]
                frame = emulator.read_slot(row["cfa"].reg) + row["cfa"].offset
                values = [recovered(row.get(slot), slot, frame) for slot in kept]
                if entries.get((start, frame)) != values:
                    wrong.append(emulator.image.describe(address))

        for name in re.findall(r"\.type (\w+), %function", kernels):
            function = emulator.function(name)
            start, end = function.address, function.address + function.size - 1
            emulator.engine.hook_add(unicorn.UC_HOOK_CODE, on_instruction, start, start, end)

    assert linked.self_test(watch=watch) == 0
    assert wrong == []
    assert len(seen) > 500


def name_on_arm(emulator, slot):
    return emulator.isa.registers[slot].name if emulator.core.isa == "thumb" else ""


def test_the_stack_is_not_executable_where_the_compiler_says_so(linked):
    with (linked.folder / "app.elf").open("rb") as file:
        stacks = [one["p_flags"] for one in ELFFile(file).iter_segments("PT_GNU_STACK")]
    noted = []
    for path in linked.objects:
        with path.open("rb") as file:
            noted.append(ELFFile(file).has_section(".note.GNU-stack"))

    assert set(noted) == {linked.command[0] == "clang"}
    assert not any(flags & 1 for flags in stacks)


@pytest.mark.parametrize(
    "case",
    [
        Case("gcc", "-Os -mpure-code", {"float_abi": "soft", **VERIFIER}),
        Case("gcc", "-Os", XO_M0PLUS | SIGNER),
        pytest.param(Case("gcc", "-O2", XO_M0PLUS | {"optimize": "size"}), marks=pytest.mark.long),
        pytest.param(
            Case("gcc", "-O2 -mpure-code", {"target": "cortex-m3"} | SIGNER), marks=pytest.mark.long
        ),
        pytest.param(Case("gcc", "-O2 -mpure-code", {}), marks=pytest.mark.long),
        pytest.param(Case("clang", "-O2 -mexecute-only", SIGNER), marks=pytest.mark.long),
    ],
    ids=str,
)
def test_execute_only_code_stays_so_and_is_never_read(tmp_path, case):
    linked, reads = Linked(case, tmp_path), []
    with (tmp_path / "app.elf").open("rb") as file:
        text = ELFFile(file).get_section_by_name(".text").header

    def watch(emulator):
        span = {"begin": text.sh_addr, "end": text.sh_addr + text.sh_size - 1}
        emulator.engine.hook_add(unicorn.UC_HOOK_MEM_READ, lambda *what: reads.append(what), **span)

    assert linked.self_test(watch=watch) == 0
    assert text.sh_flags & SHF_ARM_PURECODE
    assert reads == []


def test_ropi_gets_one_error(tmp_path):
    export("single-file", tmp_path, degree=16, **VERIFIER)
    command = ["clang", "--target=arm-none-eabi", "-mcpu=cortex-m4", "-ffreestanding", "-fropi"]

    result = subprocess.run([*command, "-c", "falconet.c"], cwd=tmp_path, capture_output=True)

    (error,) = re.findall(r"error: (.*)", result.stderr.decode())
    assert "Compile with -fPIE or -fPIC" in error
