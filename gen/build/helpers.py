"""Falconet's own programs and libraries for this machine: compiled on first use, then kept."""

import ctypes
import os
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from falconet.build.toolchain import Toolchain
from falconet.cache import Store
from falconet.errors import SetupError
from falconet.files import write_texts
from falconet.locations import CACHE_REMEDY

SHARED = ("-shared", "-fPIC")


def helper_program(name: str, files: Mapping[str, str], arguments: Sequence[str]) -> Path:
    """What the compiler makes of `files`. Its `arguments` name those that it starts from."""
    toolchain, store = Toolchain(), Store("helpers")
    key = (sorted(files.items()), tuple(arguments), toolchain.version, os.uname().machine)

    def make(program: Path) -> None:
        write_texts(program.parent, files)
        toolchain.build_program(arguments, program)

    return store.find_program(key, name) or store.make_program(key, name, make)


def helper_from(source: Path, name: str, flags: Sequence[str]) -> Path:
    """The same for one C file on disk, with the headers that it includes by a path in quotes."""
    texts: dict[Path, str] = {}
    waiting = [source]
    while waiting:
        if (path := waiting.pop().resolve()) not in texts and path.is_file():
            texts[path] = path.read_text(encoding="utf-8")
            waiting += (path.parent / header for header in included_by(texts[path]))
    top = os.path.commonpath([path.parent for path in texts])
    files = {str(path.relative_to(top)): text for path, text in texts.items()}
    return helper_program(name, files, [next(iter(files)), *flags])


@cache
def included_by(text: str) -> list[str]:
    """Whatever this C source may include by a path in quotes, under any #if."""
    return re.findall(r'^\s*#\s*include\s+"([^"]+)"', text, re.MULTILINE)


def load_helper(library: Path) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(library))
    except OSError as error:
        raise SetupError(f"Cannot load {error}. {CACHE_REMEDY}") from None
