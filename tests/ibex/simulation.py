"""Runs calls on Ibex's own RTL under Verilator, for cycles that are counted and not estimated.

The core has its default parameters: two stages, the fast multiplier, no branch predictor.
"""

import ctypes
import struct
from ctypes import c_int64, c_uint32, c_uint64, c_void_p
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from pathlib import Path

import pythondata_cpu_ibex

from falconet.build import tools
from falconet.cache import Store
from falconet.errors import CheckError
from falconet.files import write_texts
from falconet.measure.machine import DEFAULT_LIMIT, Machine
from falconet.measure.operations import measure_calls

HERE = Path(__file__).parent
RTL = Path(pythondata_cpu_ibex.data_location)
PRIMITIVES = RTL / "vendor/lowrisc_ip/ip/prim/rtl"
FOLDERS = (RTL / "rtl", PRIMITIVES, RTL / "vendor/lowrisc_ip/dv/sv/dv_utils")
PACKAGES = ("util", "count", "cipher", "mubi", "secded", "ram_1p")
# No image lies here. Ibex starts 0x80 above it.
BOOT, START, TABLE = 0x1000_0000, 0x80, 0x100
RA, SP, T0, A0 = 1, 2, 5, 10
ARGUMENTS = range(A0, A0 + 8)
FAILURES = {-1: "trapped", -2: "took more than twice the model's cycles"}
# The model may be off by this share of the RTL's cycles.
TOLERANCE = 0.02


class _Region(ctypes.Structure):
    _fields_ = (("bytes", c_void_p), ("address", c_uint32), ("size", c_uint32))


class _Run(ctypes.Structure):
    _fields_ = (
        ("regions", ctypes.POINTER(_Region)),
        *((name, c_uint32) for name in ("count", "boot", "function", "return_address", "end")),
        ("limit", c_uint64),
    )


def _build(files, library):
    folder = library.parent
    write_texts(folder, files)
    verilator = tools.require("verilator")
    root = tools.run([verilator, "--getenv", "VERILATOR_ROOT"], what="Finding Verilator").strip()
    sources = [PRIMITIVES / f"prim_{name}_pkg.sv" for name in PACKAGES]
    sources += [folder / "primitives.sv", RTL / "rtl/ibex_pkg.sv", RTL / "rtl/ibex_top.sv"]
    options = ["--cc", "-O3", "-DSYNTHESIS", "-Wno-fatal", "-Wno-lint", "-Wno-style"]
    options += ["--x-assign", "fast", "--prefix", "Vtop", "--top-module", "ibex_top"]
    options += [f"-I{path}" for path in FOLDERS]
    tools.run([verilator, *options, "--Mdir", folder, *sources], what="Verilating Ibex")
    # As one file, Verilator's headers are read only once.
    parts = ["verilated.cpp", "verilated_threads.cpp", "bench.cpp"]
    parts += sorted(path.name for path in folder.glob("Vtop*.cpp"))
    write_texts(folder, {"all.cpp": "".join(f'#include "{name}"\n' for name in parts)})
    flags = ["-std=c++17", "-O1", "-w", "-fPIC", "-shared", "-Wl,-Bsymbolic", "-pthread"]
    flags += [f"-I{root}/include", folder / "all.cpp", "-o", library]
    tools.run([tools.require("c++"), *flags], what="Compiling Ibex")


@cache
def _simulator():
    files = {name: (HERE / name).read_text() for name in ("bench.cpp", "primitives.sv")}
    versions = (version("pythondata-cpu-ibex"), *map(tools.version_of, ("verilator", "c++")))
    store, key = Store("ibex"), (files, versions)
    path = store.find_program(key, "ibex.so") or store.make_program(
        key, "ibex.so", lambda library: _build(files, library)
    )
    library = ctypes.CDLL(str(path))
    library.ibex_run.restype = c_int64
    return library


def _caller(registers):
    """The boot page, with where its call returns and where it ends.

    Its code loads these registers, calls the address in ra, and stores the result at TABLE.
    """
    point_at_page = BOOT | T0 << 7 | 0x37  # lui t0
    loads = [(TABLE + 4 * n) << 20 | T0 << 15 | r << 7 | 0x2003 for n, r in enumerate(registers)]
    before = [point_at_page, *loads, RA << 15 | RA << 7 | 0x67]  # jalr ra, ra
    store = TABLE >> 5 << 25 | A0 << 20 | T0 << 15 | 0x2023  # sw a0
    code = [*before, point_at_page, store, 0x6F]  # j .
    page = bytearray(2 * TABLE)
    struct.pack_into(f"<{len(code)}I", page, START, *code)
    struct.pack_into(f"<{len(registers)}I", page, TABLE, *registers.values())
    return page, BOOT + START + 4 * len(before), BOOT + START + 4 * (len(code) - 1)


class IbexMachine(Machine):
    """Makes each call twice from the same memory: under the model, and on the RTL.

    It gives the RTL's cycles, and raises CheckError unless both leave the same result and heap.
    """

    def call(self, name, *arguments, limit=DEFAULT_LIMIT):
        self.begin_call(arguments)
        function = self.function(name).address
        registers = {slot: self.read_slot(slot) for slot in (SP, *ARGUMENTS)} | {RA: function}
        page, return_address, end = _caller(registers)
        memory = {at: bytearray(self.read(at, size)) for at, size in self._regions_in_use()}
        modelled = super().call(name, *arguments, limit=limit)
        regions = [
            _Region(ctypes.addressof(ctypes.c_char.from_buffer(data)), at, len(data))
            for at, data in (memory | {BOOT: page}).items()
        ]
        run = _Run((_Region * len(regions))(*regions), len(regions), BOOT, function)
        run.return_address, run.end, run.limit = return_address, end, 2 * modelled.cycles + 100
        cycles = _simulator().ibex_run(ctypes.byref(run))
        if cycles < 0:
            raise CheckError(f"On Ibex's RTL, {name} {FAILURES[cycles]}.")
        heap = memory[self.heap.start]
        value = int.from_bytes(page[TABLE : TABLE + 4], "little")
        if (value, heap) != (modelled.value, self.read(self.heap.start, len(heap))):
            raise CheckError(f"{name} computes one thing on Ibex's RTL, and another when emulated.")
        return replace(modelled, cycles=cycles)

    def _regions_in_use(self):
        for first, last, _ in self.engine.mem_regions():
            yield first, len(self.heap) + 8 if first == self.heap.start else last + 1 - first


def both_ways(plan, image, names, samples):
    """For each call, its mean cycles on the RTL and under the model, at zero wait states."""
    core = plan.spec.core
    on_rtl = measure_calls(plan, image, names, samples, IbexMachine(image, core))
    modelled = measure_calls(plan, image, names, samples, Machine(image, core))
    return {name: (on_rtl[name].cycles, modelled[name].cycles) for name in names}
