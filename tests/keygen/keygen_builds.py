"""Key generators built alone, for the host and for the Cortex-M4."""

import ctypes
import subprocess

import pytest

from falconet.kernels.contract import Setting
from falconet.kernels.parts import Part
from falconet.plan.avx2.keygen import wide_keygen_parts
from falconet.plan.common import fft_parts, hash_parts, modq_parts
from falconet.plan.kernels import portable_parts
from falconet.plan.keygen import keygen_parts, keygen_work_bytes
from falconet.spec.scheme import load_scheme
from support.parts import binary64_parts, sources_for

FALCON = load_scheme("falcon")
STRICT = ("-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror")
PATHS = ("portable", "avx2")
GUARD = bytes(range(128, 256))

SANITIZED_MAIN = """
#include "falconet_ntrugen.h"
#include <stdlib.h>

int main(void)
{
    int found = 1;
    for (uint8_t seed = 0; seed < 8; seed++) {
        void *work = malloc(WORK_BYTES);
        found &= falconet_ntrugen(work, &seed, 1);
        free(work);
    }
    return !found;
}
"""


def generator_parts(logn, method):
    setting = Setting(scheme=FALCON, logn=logn, fpu_registers=False)
    parts = [*keygen_parts(FALCON, logn, method), *hash_parts(), *modq_parts()]
    parts += [*portable_parts("keccak", setting), *portable_parts("ntt", setting)]
    if method == "reference":
        parts += [*fft_parts(logn), *binary64_parts("c", "host")]
    return parts


def generator_sources(logn, method):
    return sources_for(generator_parts(logn, method), logn=logn)


def two_path_sources(logn, method, *replacements):
    """With the AVX2 kernels and probe_hide_avx2. A replacement ousts the part of its name."""
    switch = ("host/falconet_cpu.h", "host/avx2/falconet_avx2.c", "host/falconet_probe.c")
    parts = [Part("avx2", switch), *generator_parts(logn, method)]
    parts += [*wide_keygen_parts(FALCON, logn, method), *replacements]
    sources = sources_for({part.name: part for part in parts}.values(), logn=logn)
    # The probe asks for POSIX, which must come before any header.
    return {"falconet_probe.c": ""} | sources


def choose_path(library, path):
    if not library.probe_hide_avx2(path == "portable") and path == "avx2":
        pytest.skip("this CPU has no AVX2")


def compile_for_host(folder, sources, flags, compiler="cc"):
    """All sources as one translation unit, which also shows that their static names differ."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in sources.items():
        (folder / name).write_text(text)
    includes = (f'#include "{name}"\n' for name in sources if name.endswith(".c"))
    (folder / "all.c").write_text("".join(includes))
    subprocess.run([compiler, *STRICT, *flags, "all.c", "-o", "built"], cwd=folder, check=True)
    return folder / "built"


def host_library(folder, sources):
    return ctypes.CDLL(str(compile_for_host(folder, sources, ["-O1", "-shared", "-fPIC"])))


def split_basis(data, logn):
    """f, g and F from the start of a work area."""
    n = 1 << logn
    values = memoryview(bytes(data)[: 3 * n]).cast("b").tolist()
    return values[:n], values[n : 2 * n], values[2 * n :]


class HostGenerator:
    def __init__(self, folder, logn, method, sources=generator_sources):
        self.logn = logn
        self.work_bytes = keygen_work_bytes(FALCON, logn, method)
        self.library = host_library(folder, sources(logn, method))

    def basis(self, seed, fill=0xA5):
        """f, g and F. Checks the guards on both sides of the work area."""
        before = GUARD + bytes([fill]) * self.work_bytes + GUARD
        memory = (ctypes.c_uint64 * (len(before) // 8)).from_buffer_copy(before)
        work = ctypes.byref(memory, len(GUARD))
        assert self.library.falconet_ntrugen(work, seed, ctypes.c_size_t(len(seed))) == 1
        after = bytes(memory)
        assert after[: len(GUARD)] == after[-len(GUARD) :] == GUARD
        return split_basis(after[len(GUARD) :], self.logn)
