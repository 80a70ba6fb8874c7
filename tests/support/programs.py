"""Compiles a test's own C against built libraries, as a user would."""

import subprocess

from falconet.locations import TARGETS


def compiler(spec):
    return [spec.core.tools.gcc, *spec.core.flags]


def link(program, spec, *arguments):
    """An image for Library: a shared library on the host, else ELF with no start-up code."""
    if not spec.core.is_host:
        board = ["-nostartfiles", "-T", spec.core.board.linker_script_path, "-Wl,--entry=0"]
    else:
        board = ["-shared", "-fPIC", TARGETS / "host/falconet_probe.c"]
    subprocess.run([*compiler(spec), "-O1", *board, *arguments, "-o", program], check=True)
    return program


def whole(*archives):
    return ["-Wl,--whole-archive", *archives, "-Wl,--no-whole-archive"]
