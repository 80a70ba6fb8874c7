"""Exports for tests, and what a firmware project puts around one."""

import os
import re
import subprocess

from falconet.emit.library_files import firmware_sources
from falconet.export.folder import export_files, plan_export, write_export
from falconet.plan.planner import plan_library
from falconet.spec.cores import cores, cores_by_cpu
from falconet.spec.files import parse_spec

VERIFIER = {"operations": ["verify"]}
M4_FLAGS = cores()["cortex-m4"].flags
WARNINGS = ("-Wall", "-Wextra", "-pedantic", "-Werror")
LINK_FLAGS = ("-nostartfiles", "-Wl,--gc-sections,--entry=falconet_reset")
# Ends a vendor's tool in Python before it can look up or reach any host.
OFFLINE = """
import os, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        print("The tool wanted the network:", arguments, flush=True)
        os._exit(9)
sys.addaudithook(refuse)
"""


def spec_of(**keys):
    """Falcon-512 on the Cortex-M4, unless the keys differ."""
    return parse_spec({"scheme": "falcon", "target": "cortex-m4", "insecure": True} | keys)


def export(sdk, out, *, c_only=False, **keys):
    """Write an export without measuring it. Returns its plan."""
    plan = plan_export(spec_of(**keys), sdk, c_only=c_only)
    write_export(export_files(plan, sdk, c_only=c_only), out)
    return plan


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def assert_stands_alone(files):
    """Every source has its licence, and points to nothing that stayed in Falconet's repository."""
    prose = (".md", ".json", ".pdsc", ".pack", "LICENSE", "spec.toml")
    for name, text in files.items():
        assert name.endswith(prose) or "SPDX-License-Identifier: MIT" in text[:200], name
        if not name.endswith((".pack", ".json")):
            named = set(re.findall(r"\b(?:docs|gen|targets|spec)/\w[\w/.-]*|\w+\.md\b", text))
            assert named <= {"README.md", "AUDIT.md"}, name


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def board_files(target="cortex-m4"):
    """board.c and board.ld, for the core's board on QEMU. What main returns is the exit status."""
    spec = spec_of(target=target, **VERIFIER)
    firmware = firmware_sources(plan_library(spec))
    files = firmware["hooks"] | firmware["selftest"]
    del files["falconet_main.c"]
    return {
        "board.c": "".join(text for name, text in files.items() if name.endswith(".c")),
        **{name: text for name, text in files.items() if name.endswith(".h")},
        "board.ld": spec.core.board.linker_script_path.read_text(),
    }


def self_tests(*prefixes):
    """A main that runs the self-test of each of these libraries."""
    lines = [f'#include "{prefix}.h"' for prefix in prefixes]
    lines += [f"static {prefix}_self_test_work {prefix}_area;" for prefix in prefixes]
    calls = " || ".join(f"{prefix}_self_test(&{prefix}_area)" for prefix in prefixes)
    return "\n".join([*lines, f"int main(void) {{ return ({calls}) != 0; }}\n"])


def run(*command, cwd, **variables):
    """What the command printed. It must succeed."""
    unwanted = ("CC", "CFLAGS", "CPPFLAGS", "LDFLAGS", "MAKEFLAGS")
    env = {name: value for name, value in os.environ.items() if name not in unwanted}
    result = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=env | {name: str(value) for name, value in variables.items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stdout[-4000:]
    return result.stdout


def status_on_qemu(program, core="cortex-m4"):
    command = [*cores_by_cpu()[core].qemu_command, program]
    return subprocess.run(command, capture_output=True, timeout=600).returncode


def link_for_core(folder, target, *arguments, float_abi=None):
    """Compile and link a program for the core's board, with its own compiler and flags."""
    core = cores()[target].configured(float_abi=float_abi)
    write(folder, board_files(target))
    bare = [*core.freestanding_flags, "-nostdlib"] if core.freestanding_flags else []
    flags = [*core.flags, *bare, *WARNINGS, *LINK_FLAGS, "-Tboard.ld"]
    run(core.tools.gcc, *flags, "board.c", *arguments, "-o", "app.elf", cwd=folder)
    return folder / "app.elf"
