"""Builds a library as an SDK would: without Meson, and with flags that we did not choose."""

import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from falconet.emit.library_files import firmware_sources, library_sources, public_headers
from falconet.locations import TARGETS
from falconet.plan.planner import plan_library
from support.builds import spec_of

DRIVER = Path(__file__).with_name("digests.c")
GCC = "arm-none-eabi-gcc"
WARNINGS = ("-Wall", "-Wextra", "-Werror")
CANARY = "unsigned __stack_chk_guard = 0xCAFE; void __stack_chk_fail(void) { __builtin_trap(); }\n"
# The FPU, QEMU's board, and where that has memory for code and for data.
CORES = {
    "cortex-m4": ("fpv4-sp-d16", "mps2-an386", "0x00000000", "0x20000000"),
    "cortex-m7": ("fpv5-d16", "mps2-an500", "0x00000000", "0x20000000"),
    "cortex-m33": ("fpv5-sp-d16", "mps2-an505", "0x10000000", "0x38000000"),
    "cortex-m3": (None, "mps2-an385", "0x00000000", "0x20000000"),
}


def output_of(command, folder=None):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


@cache
def newlib_headers():
    listed = subprocess.check_output([GCC, "-M", "-xc", "-"], input=b"#include <string.h>")
    return next(Path(word).parent for word in listed.decode().split() if word.endswith("/string.h"))


def compiler_command(compiler):
    """Told nothing of the core."""
    if compiler == "gcc":
        return [GCC]
    return ["clang", "--target=arm-none-eabi", f"-idirafter{newlib_headers()}"]


def write_sources(folder, keys, *, one_file=False):
    """Returns the library's C files, its assembly files, and the C files of a board."""
    plan = plan_library(spec_of(testing=False, **keys))
    files = public_headers(plan) | library_sources(plan)
    c, assembly = ([name for name in files if name.endswith(end)] for end in (".c", ".S"))
    if one_file:
        files["all.c"] = "".join(f'#include "{name}"\n' for name in c)
        files["all_kernels.S"] = "".join(files[name] for name in assembly)
        c, assembly = ["all.c"], ["all_kernels.S"] if assembly else []
    board = firmware_sources(plan)["selftest"]
    del board["falconet_main.c"]
    for name, text in (files | board).items():
        (folder / name).write_text(text)
    return c, assembly, [name for name in board if name.endswith(".c")]


def host_digests(folder, keys):
    """From the portable C alone."""
    plain = keys | {"target": "host", "float_abi": "hard", "kernels": {"binary64": "c"}}
    c, _, board = write_sources(folder, plain, one_file=True)
    output_of(["cc", "-I.", *c, *board, DRIVER, "-o", "digests"], folder)
    return output_of([folder / "digests"])


@dataclass(frozen=True)
class Sdk:
    """With `bare_assembly`, .S files get no flag at all, as from some CMake toolchain files."""

    compiler: str
    core: str
    float_abi: str
    flags: str
    one_file: bool = False
    bare_assembly: bool = False

    def __str__(self):
        ways = ["one-file"] * self.one_file + ["bare-assembly"] * self.bare_assembly
        return " ".join([self.compiler, self.core, self.float_abi, self.flags, *ways])

    @property
    def core_flags(self):
        fpu = [] if self.float_abi == "soft" else [f"-mfpu={CORES[self.core][0]}"]
        return [f"-mcpu={self.core}", "-mthumb", f"-mfloat-abi={self.float_abi}", *fpu]

    def digests(self, folder, keys):
        """What digests.c prints on QEMU."""
        _, machine, code, data = CORES[self.core]
        c, assembly, board = write_sources(folder, keys, one_file=self.one_file)
        layout = (TARGETS / "thumb/mps2.ld").read_text().replace("4M", "2M")
        (folder / "board.ld").write_text(
            layout.replace("0x00000000", code).replace("0x20000000", data)
        )
        if "-fstack-protector" in self.flags:
            (folder / "canary.c").write_text(CANARY)
            board.append("canary.c")
        command = compiler_command(self.compiler)
        flags = [*self.core_flags, *self.flags.split(), *WARNINGS]
        flags += ["-ffunction-sections", "-fdata-sections"]
        if assembly:
            quiet = ["-Wno-unused-command-line-argument"] * (self.compiler == "clang")
            given = [] if self.bare_assembly else flags
            assert output_of([*command, *given, *quiet, "-c", *assembly], folder) == ""
        output_of([*command, *flags, "-I.", "-c", *c, *board, DRIVER], folder)
        objects = [f"{Path(name).stem}.o" for name in (*c, *assembly, *board, DRIVER)]
        linking = ["-Tboard.ld", "-Wl,--gc-sections,--entry=falconet_reset", *self._libraries()]
        output_of([*command, *flags, *objects, *linking, "-o", "digests"], folder)
        options = ["-nodefaults", "-display", "none", "-semihosting", "-icount", "shift=0"]
        printed = output_of(
            ["qemu-system-arm", "-machine", machine, *options, "-kernel", "digests"], folder
        )
        return "".join(line for line in printed.splitlines(True) if not line.startswith("qemu"))

    def _libraries(self):
        if self.compiler == "gcc":
            return ["-nostartfiles"]
        asking = ([GCC, *self.core_flags, f"-print-file-name={n}"] for n in ("libc.a", "libgcc.a"))
        found = [output_of(query).strip() for query in asking]
        return ["-nostdlib", "-fuse-ld=lld", "-Wno-unused-command-line-argument", *found]
