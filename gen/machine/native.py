"""Emulator hooks written in C: compiled on first use, then kept in the cache."""

import ctypes
import hashlib
import platform
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import unicorn

from falconet.build import tools
from falconet.errors import InputError
from falconet.locations import cache_folder

HOOKS = Path(__file__).resolve().parent / "hooks"
UNICORN = Path(unicorn.__file__).resolve().parent
FLAGS = ("-std=c11", "-O2", "-shared", "-fPIC")

# See hooks/heartbeat.h.
Heartbeat = ctypes.CFUNCTYPE(None)
HEARTBEAT = Heartbeat(lambda: None)


@cache
def load_hooks(source: Path) -> ctypes.CDLL:
    """The library made from this C file, which may include the headers beside it and in HOOKS."""
    digest = hashlib.sha256(repr((FLAGS, str(UNICORN), unicorn.__version__)).encode())
    digest.update(platform.platform().encode())
    for path in (source, *sorted({*source.parent.glob("*.h"), *HOOKS.glob("*.h")})):
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    library = cache_folder("hooks") / f"{source.stem}-{digest.hexdigest()[:24]}.so"
    if library.is_file():
        try:
            return ctypes.CDLL(str(library))
        except OSError:
            pass  # A damaged file in the cache is made again.
    _compile(source, library)
    return ctypes.CDLL(str(library))


def _compile(source: Path, library: Path) -> None:
    """Concurrent runs may each compile; the rename shows every reader a whole file."""
    compiler = tools.require("cc")
    engine = [path for path in sorted((UNICORN / "lib").glob("libunicorn*")) if path.suffix != ".a"]
    with tempfile.TemporaryDirectory(dir=library.parent) as folder:
        draft = Path(folder) / library.name
        result = subprocess.run(
            [compiler, *FLAGS, "-I", UNICORN / "include", source, *engine[:1], "-o", draft],
            capture_output=True,
            text=True,
        )
        if result.returncode:
            raise InputError(f"{compiler} cannot compile the emulator's hooks:\n{result.stderr}")
        draft.replace(library)
