"""Runs binary64 operations in batches, on the host and on emulated cores."""

import ctypes
import subprocess

import numpy as np

from falconet.measure.machine import Machine
from falconet.spec.cores import cores_by_cpu
from support.images import link_image
from support.parts import sources_for

M7 = ("-mcpu=cortex-m7", "-mfpu=fpv5-d16")
WARNINGS = ("-Wall", "-Wextra", "-pedantic", "-Werror")
BATCH_ROWS = 8192

# Each statement reads the row `in` and writes the row `out`.
STATEMENTS = {
    **{op: f"PUT(0, falconet_f64_{op}(GET(0), GET(1)))" for op in ("add", "sub", "mul", "div")},
    **{op: f"PUT(0, falconet_f64_{op}(GET(0)))" for op in ("square", "sqrt", "neg", "half")},
    **{op: f"out[0] = falconet_f64_{op}(GET(0))" for op in ("round", "floor", "trunc", "to_fixed")},
    "from_int": "PUT(0, falconet_f64_from_int((int32_t)in[0]))",
    "scale": "PUT(0, falconet_f64_scale(GET(0), (int32_t)in[1]))",
    "add_sub": "Z(x, 0); falconet_f64_add_sub(&x.re, &x.im); PUT_Z(0, x)",
    "product": "Z(x, 0); Z(y, 2); x = falconet_complex_mul(x, y); PUT_Z(0, x)",
    "product_in_place": """Z(x, 0); Z(y, 2); Z(first, 0);
        falconet_complex_product(&x, &x, &y); falconet_complex_product(&y, &first, &y);
        PUT_Z(0, x); PUT_Z(2, y)""",
    **{
        op: f"Z(x, 0); Z(y, 2); Z(w, 4); falconet_{op}(&x, &y, &w); PUT_Z(0, x); PUT_Z(2, y)"
        for op in ("butterfly", "inverse_butterfly")
    },
}
DRIVER = """#include "falconet_binary64.h"
#define GET(i) falconet_f64_from_bits(in[i])
#define PUT(i, x) out[i] = falconet_f64_bits(x)
#define Z(name, i) falconet_complex name = {GET(i), GET(i + 1)}
#define PUT_Z(i, z) PUT(i, z.re); PUT(i + 1, z.im)
""" + "".join(
    f"""
void batch_{op}(const uint64_t *in, uint64_t *out, uint32_t rows, uint32_t widths)
{{
    falconet_f64_state saved = falconet_f64_enter();
    for (; rows > 0; rows--, in += widths / 8, out += widths % 8) {{
        {statement};
    }}
    falconet_f64_leave(saved);
}}
"""
    for op, statement in STATEMENTS.items()
)


def write_sources(folder, parts, extra=""):
    """Writes the parts and the driver; returns the names of the C files."""
    sources = sources_for(parts) | {"driver.c": DRIVER + extra}
    for name, text in sources.items():
        (folder / name).write_text(text)
    return [name for name in sources if name.endswith(".c")]


class Host:
    def __init__(self, folder, parts, compiler=("gcc", "-O2"), extra=""):
        files = write_sources(folder, parts, extra)
        command = [*compiler, *WARNINGS, "-shared", "-fPIC", *files, "-o", "batch.so"]
        subprocess.run(command, cwd=folder, check=True)
        self.library = ctypes.CDLL(str(folder / "batch.so"))

    def run(self, operation, inputs, width, prefix="batch"):
        results = np.zeros((len(inputs), width), dtype=np.uint64)
        pointers = (ctypes.c_void_p(rows.ctypes.data) for rows in (inputs, results))
        self.library[f"{prefix}_{operation}"](*pointers, len(inputs), 8 * inputs.shape[1] + width)
        return results


class Guest:
    def __init__(self, folder, parts, *, float_abi="hard", core="cortex-m4", flags=(), extra=""):
        sources = sources_for(parts) | {"driver.c": DRIVER + extra}
        flags = (*(() if core == "cortex-m4" else M7), *WARNINGS, *flags)
        self.image = link_image(folder, sources, float_abi=float_abi, flags=flags)
        self.machine = Machine(self.image, cores_by_cpu()[core], timed=False)
        self.buffers = [self.machine.allocate(48 * BATCH_ROWS) for _ in range(2)]

    def run(self, operation, inputs, width, prefix="batch"):
        source, target = self.buffers
        results = bytearray()
        for start in range(0, len(inputs), BATCH_ROWS):
            rows = inputs[start : start + BATCH_ROWS]
            self.machine.write(source, rows.tobytes())
            widths = 8 * inputs.shape[1] + width
            self.machine.call(f"{prefix}_{operation}", source, target, len(rows), widths)
            results += self.machine.read(target, 8 * width * len(rows))
        return np.frombuffer(results, dtype=np.uint64).reshape(-1, width)


def assert_same(inputs, results, answers):
    wrong = np.flatnonzero((results != answers).any(axis=1))
    if len(wrong):
        given, got, wanted = (
            [f"{v:016x}" for v in a[wrong[0]]] for a in (inputs, results, answers)
        )
        raise AssertionError(f"{len(wrong)} wrong; the first: {given} gave {got}, not {wanted}")
