"""The generated Verilog under Verilator, and the C that it must equal. Builds are kept."""

import ctypes
import hashlib
import struct
from ctypes import c_size_t, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filelock import FileLock

from falconet.build import tools
from falconet.emit.library_files import firmware_sources, library_sources, public_headers
from falconet.emit.verilog import driver_sources, verilog_sources
from falconet.hardware import registers
from falconet.hardware.model import model_of
from falconet.plan.planner import plan_library
from support.builds import FOLDER, STRICT, spec_of
from support.library import Library

HERE = Path(__file__).parent
CXX = ("c++", "-std=c++17", "-fPIC", "-w")
AT = {register.name: register.offset for register in registers.REGISTERS}
BIT = {flag.name: 1 << flag.bit for flag in (*registers.COMMANDS, *registers.FLAGS)}
GAVE_UP = 0x18080


def hardware_spec(scheme="falcon", form="fast", degree=512, **keys):
    external = {"signer": "fixed", "sampler": "external", "sampler_form": form, "testing": False}
    return spec_of(scheme=scheme, degree=degree, operations=["sign"], **external | keys)


def built(kind, files, *commands):
    """The file `made`, which the commands leave in a folder of these files."""
    digest = hashlib.sha256(repr((files, commands)).encode()).hexdigest()[:16]
    folder = FOLDER / f"hardware-{kind}-{digest}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "done").exists():
            for name, text in files.items():
                (folder / name).write_text(text)
            for program, *arguments in commands:
                command = ["env", "-C", folder, tools.require(program), *arguments]
                tools.run(command, what=f"Running {program}")
            (folder / "done").touch()
    return folder / "made"


@cache
def _runtime():
    """Verilator's headers, and its run-time library."""
    asking = [tools.require("verilator"), "--getenv", "VERILATOR_ROOT"]
    include = f"-I{tools.run(asking, what='Finding Verilator').strip()}/include"
    text = f"// {tools.version_of('verilator')}\n"
    text += '#include "verilated.cpp"\n#include "verilated_threads.cpp"\n'
    return include, built("runtime", {"all.cpp": text}, (*CXX, include, "-c", "all.cpp", "-omade"))


def _verilated(spec, top, bench, planted, *options):
    files = verilog_sources(spec)
    for name, old, new in planted:
        assert old in files[name]
        files[name] = files[name].replace(old, new)
    verilate = ("verilator", "--cc", "--prefix", "Vtop", "--Mdir", ".", "--top-module", top)
    verilate += ("-O3", "--flatten", "--x-initial", "unique", *options, *files)
    files |= {name: (HERE / name).read_text() for name in (bench, "bench.h")}
    include, runtime = _runtime()
    # As one file, Verilator's headers are read only once.
    join = ("sh", "-c", f"cat Vtop*.cpp {bench} > all.cpp")
    link = ("-shared", "-Wl,-Bsymbolic", "all.cpp", str(runtime), "-pthread", "-omade")
    return built(top, files, verilate, join, (*CXX, "-O1", include, *link))


class Bench:
    def __init__(self, program, spec):
        self.native = ctypes.CDLL(str(program))
        self.model = model_of(spec.definition, spec.logn)
        self.native.bench_cycle.restype = c_uint64

    def state(self):
        copy = ctypes.create_string_buffer(1 << 16)
        size = self.native.bench_state(copy, c_size_t(len(copy)))
        assert size <= len(copy)
        return copy.raw[:size]


class _Run(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_char_p) for name in ("requests", "words")),
        *((name, ctypes.POINTER(c_uint32)) for name in ("results", "cycles")),
        *((name, c_uint64) for name in ("request_count", "word_count", "most_cycles")),
        ("stalls", c_uint32 * 3),
        ("head_start", c_uint32),
        *((name, c_uint64) for name in ("finished", "broken_rules")),
    )


@dataclass(frozen=True)
class Outcome:
    results: list[int]
    cycles: list[int]


def _packed(requests):
    return b"".join(struct.pack("<3Q", *request) for request in requests)


class Core(Bench):
    def reset(self):
        assert not self.native.core_reset(), "a stream is active just after a reset"

    def wipe(self):
        self.reset()
        assert self.native.core_wait_for_wipe()

    def run(self, requests, stream, *, stalls=(0, 0, 0), head_start=0, most_cycles=None):
        """From a reset. It may end early, in mid-sample."""
        self.reset()
        count = len(requests)
        results, cycles = (c_uint32 * count)(), (c_uint32 * count)()
        limits = count, len(stream) // 4, most_cycles or 100_000 + 10_000 * count
        run = _Run(_packed(requests), stream, results, cycles, *limits, stalls, head_start)
        self.native.core_run(ctypes.byref(run))
        assert run.broken_rules == 0
        return Outcome(results[: run.finished], cycles[: run.finished])


@cache
def core(scheme="falcon", form="fast", degree=512):
    spec = hardware_spec(scheme, form, degree)
    return Core(_verilated(spec, "falconet_sampler", "core_bench.cpp", ()), spec)


@cache
def _c_model(scheme, degree):
    plan = plan_library(hardware_spec(scheme, degree=degree), self_test=False)
    files = public_headers(plan) | library_sources(plan)
    files["c_model.h"] = (HERE / "c_model.h").read_text()
    names = (
        "fixed_sampler",
        "fixed_kernels",
        "sampler_kernels",
        "sampler_kernels_tables",
        "declassify",
    )
    files["all.c"] = "".join(f'#include "falconet_{name}.c"\n' for name in names)
    files["all.c"] += '#include "c_model.h"\n'
    unused_code = ("-fvisibility=hidden", "-ffunction-sections", "-Wl,--gc-sections")
    command = ("cc", "-O1", "-shared", "-fPIC", *unused_code, "all.c", "-omade")
    return ctypes.CDLL(str(built("model", files, command)))


def c_results(scheme, degree, requests, stream):
    """Requires: the stream is long enough."""
    results = (c_uint32 * len(requests))()
    padded = stream + bytes(1 << 16)
    _c_model(scheme, degree).model_run(results, _packed(requests), c_size_t(len(requests)), padded)
    return results[:]


Tamper = ctypes.CFUNCTYPE(c_uint32, c_uint32, c_uint32)


class _Bus(ctypes.Structure):
    _fields_ = (
        *((name, c_uint64) for name in ("reads", "writes", "broken_rules")),
        *((name, c_uint32) for name in ("stalls", "strobes", "stuck")),
        ("tamper", c_void_p),
    )


class Wrapper(Bench):
    def __init__(self, program, spec):
        super().__init__(program, spec)
        self.program, self.spec = program, spec
        self.bus = _Bus.in_dll(self.native, "bus")
        self.native.falconet_sampler_read.restype = c_uint32
        self._tamper = None

    def reset(self):
        """Of the design, and of the bus's settings and counts."""
        self.pulse_reset()
        ctypes.memset(ctypes.byref(self.bus), 0, ctypes.sizeof(self.bus))
        self.bus.strobes = 15
        self.idle(300)

    def pulse_reset(self):
        self.native.wrapper_idle(1, 1)

    def idle(self, cycles):
        self.native.wrapper_idle(cycles, 0)

    def read(self, name):
        return self.native.falconet_sampler_read(AT[name])

    def write(self, name, *words):
        for word in words:
            self.native.falconet_sampler_write(AT[name], c_uint32(word))

    def tamper(self, function):
        self._tamper = Tamper(function)
        self.bus.tamper = ctypes.cast(self._tamper, c_void_p)

    def signer(self, spec=None):
        """The host library of the spec, with the exported driver on this wrapper."""
        plan = plan_library(spec or self.spec)
        probe = firmware_sources(plan)["probe"]
        files = public_headers(plan) | library_sources(plan) | driver_sources(plan.spec)
        del files["falconet_sampler_mmio.c"]
        files["all.c"] = "".join(f'#include "{name}"\n' for name in files if name.endswith(".c"))
        compiling = ("cc", *STRICT, "-O1", "-fPIC", "-r", "all.c", *probe, "-omade")
        objects = built("signer", files | probe, compiling)
        linking = ("cc", "-shared", str(objects), str(self.program), "-omade")
        return Library(plan, built("linked", {}, linking))


@cache
def wrapper(scheme="falcon", form="fast", degree=512, *, chacha=True, planted=()):
    """`planted` holds (file, old text, new text) for faults that a test must notice."""
    spec, options = hardware_spec(scheme, form, degree), [] if chacha else ["-GCHACHA=0"]
    program = _verilated(spec, "falconet_sampler_axi", "wrapper_bench.cpp", planted, *options)
    return Wrapper(program, spec)
