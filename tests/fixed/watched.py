"""The real signer on the host, with watch.h looking at every step."""

import ctypes
import hashlib
import subprocess
from functools import cache
from pathlib import Path

from filelock import FileLock

from falconet.emit.library_files import firmware_sources, library_sources, public_headers
from falconet.plan.planner import plan_library
from support.builds import FOLDER, spec_of
from support.library import Library

UNWATCHED = ("falconet_fixed.c", "falconet_fixed_sampler.c")
KERNELS = "falconet_fixed_kernels.c"


def _compile(plan, planted):
    files = public_headers(plan) | library_sources(plan)
    for name, old, new in planted:
        assert old in files[name]
        files[name] = files[name].replace(old, new)
    rest = [name for name in files if name.endswith(".c") and name not in (*UNWATCHED, KERNELS)]
    probe = firmware_sources(plan)["probe"]
    files |= probe | {"watch.h": Path(__file__).with_name("watch.h").read_text()}
    lines = [f'#include "{name}"' for name in (*UNWATCHED, "watch.h", KERNELS)]
    lines += [
        "#define falconet_fixed_splitfft watched_split",
        *(f'#include "{name}"' for name in rest),
    ]
    lines.append("uint64_t watched_kappa(uint64_t x, uint32_t m) { return leaf_kappa(x, m); }")
    files["all.c"] = "\n".join(lines) + "\n"
    folder = FOLDER / f"watched-{hashlib.sha256(repr(files).encode()).hexdigest()[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "watched.so").exists():
            for name, text in files.items():
                (folder / name).write_text(text)
            command = ["cc", "-std=c99", "-O2", "-shared", "-fPIC", "-o", "draft", "all.c", *probe]
            subprocess.run(command, cwd=folder, check=True)
            (folder / "draft").rename(folder / "watched.so")
    return folder / "watched.so"


class Watched(Library):
    def __init__(self, plan, planted):
        program = _compile(plan, planted)
        super().__init__(plan, program)
        calls = 2 * plan.spec.degree
        counts = ("overflows", "silent_overflows", "largest_target", "length", "calls", "scripted")

        class Watch(ctypes.Structure):
            _fields_ = (
                *((name, ctypes.c_uint64) for name in counts),
                ("centre", ctypes.c_uint64 * calls),
                ("kappa", ctypes.c_uint64 * calls),
                ("sample", ctypes.c_int64 * calls),
                ("script", ctypes.c_double * calls),
            )

        self.native = ctypes.CDLL(str(program))
        self.watch = Watch.in_dll(self.native, "watch")

    def reset(self, script=None):
        ctypes.memset(ctypes.byref(self.watch), 0, ctypes.sizeof(self.watch))
        if script is not None:
            self.watch.scripted = 1
            self.watch.script[:] = script
        return self.watch


@cache
def watched(degree, scheme="falcon", planted=()):
    """`planted` holds (file, old text, new text) for faults that a test must notice."""
    spec = spec_of(scheme=scheme, degree=degree, signer="fixed", operations=["sign", "verify"])
    return Watched(plan_library(spec, self_test=False), planted)
