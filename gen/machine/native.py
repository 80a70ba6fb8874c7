"""Emulator hooks written in C: compiled on first use, then kept in the cache."""

import ctypes
from functools import cache
from pathlib import Path

import unicorn

from falconet.build.helpers import SHARED, helper_from, load_helper

HOOKS = Path(__file__).resolve().parent / "hooks"
UNICORN = Path(unicorn.__file__).resolve().parent

# See hooks/heartbeat.h.
Heartbeat = ctypes.CFUNCTYPE(None)
HEARTBEAT = Heartbeat(lambda: None)


@cache
def load_hooks(source: Path) -> ctypes.CDLL:
    """The library made from this C file."""
    engine = [path for path in sorted((UNICORN / "lib").glob("libunicorn*")) if path.suffix != ".a"]
    # The version is there only to outdate the hooks that were built for another.
    flags = ["-std=c11", "-O2", *SHARED, f"-DFOR_UNICORN={unicorn.__version__}"]
    flags += ["-I", str(UNICORN / "include"), *map(str, engine[:1])]
    return load_helper(helper_from(source, f"{source.stem}.so", flags))
