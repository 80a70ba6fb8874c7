"""The on-board benchmark: with a simulated cycle counter, and on QEMU, which has none."""

import re
import struct
import subprocess
from collections import defaultdict
from types import SimpleNamespace

import pytest
import unicorn
from unicorn import arm_const as arm

from falconet.cli.main import run
from falconet.emit.library_files import firmware_sources, library_sources, public_headers
from falconet.errors import InputError
from falconet.export.benchmark import benchmark_estimates, with_benchmark
from falconet.export.c_only import with_plain_primitives
from falconet.export.folder import plan_export
from falconet.locations import TARGETS
from falconet.measure.machine import machine_for
from falconet.measure.operations import measure_calls
from falconet.plan.answers import known_answers
from falconet.plan.planner import plan_library
from falconet.spec.files import spec_text
from support.builds import STRICT, spec_of
from support.programs import compiler, link

pytestmark = pytest.mark.xdist_group("board")
DONE, NO_COUNTER, FAILED = range(3)
NO_FIGURES = ["No cycle counter is running, so there are no figures."]
DEMCR, CTRL, CYCCNT, LAR, LSR = 0xE000EDFC, 0xE0001000, 0xE0001004, 0xE0001FB0, 0xE0001FB4
BX_LR, FLUSH_TO_ZERO = b"\x70\x47", 1 << 24
MAIN = """
#include "falconet_benchmark.h"
#include "falconet_board.h"
int main(void) { return (int)falconet_benchmark(falconet_board_print); }
"""


class Program:
    """A library with its benchmark, for QEMU. The library is compiled once, as one file."""

    def __init__(self, folder, *flags, **keys):
        self.folder, self.flags = folder, flags or ["-O1"]
        self.plan = plan_library(spec_of(degree=16, testing=False, optimize="size", **keys))
        self.library = library_sources(self.plan)
        board = firmware_sources(self.plan)["selftest"]
        del board["falconet_main.c"]
        self.objects = self._compile("library", public_headers(self.plan) | self.library | board)
        self.link(None)

    def _compile(self, name, files):
        for file, text in files.items():
            (self.folder / file).write_text(text)
        includes = [f'#include "{file}"\n' for file in files if file.endswith(".c")]
        (self.folder / f"{name}.c").write_text("".join(includes))
        sources = [f"{name}.c", *(file for file in files if file.endswith(".S"))]
        self._cc(*STRICT, *self.flags, "-c", *sources)
        return [f"{source[:-2]}.o" for source in sources]

    def _cc(self, *arguments):
        subprocess.run([*compiler(self.plan.spec), *arguments], cwd=self.folder, check=True)

    def link(self, estimates):
        files = library_sources(with_benchmark(self.plan, estimates)) | {"main.c": MAIN}
        own = self._compile(
            "own", {name: files[name] for name in files if name not in self.library}
        )
        board = ["-nostartfiles", "-T", TARGETS / "thumb/mps2.ld"]
        self._cc(*board, "-Wl,--entry=falconet_reset", *own, *self.objects, "-o", "image")
        self.image = self.folder / "image"


class Board:
    """A core with a debug unit as Arm describes it. Each instruction takes `pace` cycles."""

    def __init__(self, program, *, locked=False, absent=False, pace=1, start=0, stops_at=None):
        self.machine = machine_for(program.plan.spec, program.image)
        self.registers = {DEMCR: 1, CTRL: 0x40000000 | absent << 25, LSR: 3 * locked}
        self.pace, self.extra, self.stops_at = pace, start, stops_at
        self.lines = []
        engine = self.machine.engine
        for page in (0xE0001000, 0xE000E000):
            engine.mmio_map(page, 0x1000, self._read, page, self._write, page)
        printer = self.machine.function("falconet_board_print").address
        self.machine.write(printer, BX_LR)
        self.at(printer, self._print)

    def at(self, address, action):
        self.machine.engine.hook_add(
            unicorn.UC_HOOK_CODE, lambda *_: action(), None, address, address
        )

    def _read(self, _engine, offset, _size, page):
        if page + offset != CYCCNT:
            return self.registers[page + offset]
        if not (self.registers[DEMCR] >> 24 & self.registers[CTRL] & 1):
            return 0
        executed = self.machine._observer.tally().executed
        return (self.pace * min(executed, self.stops_at or executed) + self.extra) % 2**32

    def _write(self, _engine, offset, _size, value, page):
        if page + offset == LAR and value == 0xC5ACCE55:
            self.registers[LSR] &= 1
        elif page + offset == DEMCR or not self.registers[LSR] & 2:
            self.registers[page + offset] = value

    def _print(self):
        start, text = self.machine.register(arm.UC_ARM_REG_R0), b""
        while (letter := self.machine.read(start + len(text), 1)) != b"\0":
            text += letter
        assert text.endswith(b"\n")
        self.lines.append(text.decode()[:-1])

    def run(self):
        call = self.machine.call("main")
        assert not call.clobbered
        self.rows = {words[0]: words[1:] for line in self.lines if (words := line.split())}
        return call.value


@pytest.fixture(scope="module")
def m4(tmp_path_factory):
    keys = {"target": "cortex-m4", "operations": ["verify"], "float_abi": "soft"}
    program = Program(tmp_path_factory.mktemp("m4"), **keys)
    program.estimates = benchmark_estimates(program.plan, {}, program.image)
    program.link(program.estimates)
    return program


@pytest.fixture(scope="module")
def m7(tmp_path_factory):
    program = Program(tmp_path_factory.mktemp("m7"), target="cortex-m7-fpu", keygen="lean")
    costs = measure_calls(program.plan, program.image, ["keygen", "sign"])
    # The board below counts instructions, so it is given those in place of cycles.
    estimates = {name: cost.instructions for name, cost in costs.items()}
    known, machine = known_answers(program.plan.spec), machine_for(program.plan.spec, program.image)
    inputs = (known.signature, known.message, known.public_key)
    words = [word for data in inputs for word in (machine.allocate(data), len(data))]
    call = machine.call("falconet_verify", *words, machine.allocate(program.plan.sizes.verify_work))
    assert benchmark_estimates(program.plan, costs, program.image) == {
        "verify": call.cycles,
        **{name: cost.cycles for name, cost in costs.items()},
    }
    program.link(estimates | {"verify": call.instructions})
    return program


def exponent(bits):
    return bits >> 52 & 0x7FF


@pytest.fixture(scope="module")
def m7_board(m7):
    """Locked, as at reset. Its vadd is slow on unlike exponents, and its vmul on subnormals."""
    board = Board(m7, locked=True, pace=3)
    board.operands = defaultdict(set)
    engine = board.machine.engine
    # Not earlier, since the first use of the FPU resets its mode.
    board.at(
        board.machine.function("falconet_time_doubles").address,
        lambda: engine.reg_write(arm.UC_ARM_REG_FPSCR, FLUSH_TO_ZERO),
    )

    def penalise(name, is_slow):
        def look():
            x, y = (engine.reg_read(d) for d in (arm.UC_ARM_REG_D10, arm.UC_ARM_REG_D11))
            board.operands[name].add((x, y, engine.reg_read(arm.UC_ARM_REG_FPSCR)))
            board.extra += 90 * is_slow(x, y)

        # The first of the ten: d0 = d10 op d11.
        first = struct.pack("<HH", {"add": 0xEE3A, "mul": 0xEE2A}[name], 0x0B0B)
        timer = board.machine.function(f"ten_{name}")
        board.at(timer.address + board.machine.read(timer.address, timer.size).index(first), look)

    penalise("add", lambda x, y: abs(exponent(x) - exponent(y)) > 4)
    penalise("mul", lambda x, y: exponent(x) == 0 and x != 0)
    assert board.run() == DONE
    return board


def test_the_board_repeats_the_calls_that_were_estimated(m7_board):
    assert m7_board.rows["operation"] == ["runs", "mean", "cycles", "estimate", "ratio"]
    for name, expected_runs in (("keygen", 6), ("sign", 8), ("verify", 8)):
        runs, cycles, instructions, ratio = map(float, m7_board.rows[name])
        assert runs == expected_runs
        # Passing the arguments and reading the counter are all that is added.
        assert 0 < cycles / 3 - instructions < 50
        assert ratio == pytest.approx(cycles / instructions, abs=0.0006)


def test_only_instructions_whose_time_varies_are_marked(m7_board):
    rows = m7_board.rows
    steady = [
        name for name in rows if name.endswith(("f64", "32", "16")) and rows[name] == ["30"] * 8
    ]

    assert " ".join(rows["instruction"]) == "random same apart cancel minus power zero subnorm"
    assert " ".join(rows["vadd.f64"]) == "30-120 30 120 30 30 30-120 120 120 *"
    assert " ".join(rows["vmul.f64"]) == "30 30 30 30 30 30 30 120 *"
    assert {"vdiv.f64", "vsqrt.f64", "vmla.f64", "vcvtm.s32.f64", "vcvt.f64.s32"} < set(steady)
    assert len(steady) == 39
    assert max(map(len, m7_board.lines)) <= 80


def test_instructions_get_the_same_operands_in_the_librarys_mode(m7_board):
    operands = m7_board.operands["add"]

    assert operands == m7_board.operands["mul"]
    assert len(operands) > 120
    assert {mode for _, _, mode in operands} == {0}
    assert sum((x ^ y) << 1 & (2**64 - 1) < 512 for x, y, _ in operands) >= 16
    assert m7_board.machine.register(arm.UC_ARM_REG_FPSCR) == FLUSH_TO_ZERO


@pytest.mark.parametrize(("pace", "start"), [(1, 0), (1, 2**32 - 250_000), (90_000, 0)])
def test_the_mean_survives_a_wrap_and_a_sum_beyond_32_bits(m4, pace, start):
    plain, board = Board(m4), Board(m4, pace=pace, start=start)

    assert plain.run() == board.run() == DONE
    _, cycles, estimate, ratio = map(float, board.rows["verify"])
    assert (cycles, estimate) == (pace * int(plain.rows["verify"][1]), m4.estimates["verify"])
    assert ratio == pytest.approx(cycles / estimate, abs=0.0006)
    assert pace == 1 or 8 * cycles > 2**32
    assert board.lines[-1].startswith("Estimates are for no flash wait states")
    # Bits that a debugger had set are kept, and the count is never written.
    assert board.registers == {DEMCR: 1 << 24 | 1, CTRL: 0x40000001, LSR: 0}


@pytest.mark.parametrize("fault", [{"absent": True}, {"pace": 0}, {"stops_at": 150_000}])
def test_without_a_running_counter_there_are_no_figures(m4, fault):
    board = Board(m4, **fault)

    assert (board.run(), board.lines) == (NO_COUNTER, NO_FIGURES)


def test_a_library_that_fails_its_self_test_is_not_timed(m4):
    board = Board(m4)
    board.machine.write(board.machine.symbol("falconet_known_message"), b"?")

    assert board.run() == FAILED
    assert board.lines == ["The library gave a wrong answer, so there are no figures."]


@pytest.mark.parametrize("core", ["m4", "m7"])
def test_on_qemu_it_says_that_no_counter_runs(core, request):
    program = request.getfixturevalue(core)
    machine = ["qemu-system-arm", *program.plan.spec.core.board.qemu]
    options = ["-display", "none", "-serial", "none", "-semihosting", "-kernel", program.image]
    result = subprocess.run([*machine, *options], capture_output=True, text=True, timeout=120)

    assert (result.returncode, result.stderr.splitlines()) == (NO_COUNTER, NO_FIGURES)


def test_without_estimates_or_a_double_fpu_it_prints_what_it_can(tmp_path):
    keys = {"target": "cortex-m7-fpu", "operations": ["verify"], "float_abi": "soft"}
    board = Board(Program(tmp_path, "-O0", **keys))

    assert board.run() == DONE
    assert len(board.rows["verify"]) == 2
    assert "no estimates" in board.lines[-2]
    assert "double-precision FPU" in board.lines[-1]


def test_the_benchmark_has_a_form_without_assembly_and_none_for_the_host():
    plan = with_benchmark(plan_export(spec_of(target="cortex-m7-fpu"), "make", c_only=True))
    plain = "".join(library_sources(with_plain_primitives(plan)).values())

    assert "__asm__" not in plain
    assert re.search(r"int falconet_time_doubles\(.*needs GCC or clang", plain, re.DOTALL)
    with pytest.raises(InputError, match="for the host"):
        with_benchmark(plan_library(spec_of()))


@pytest.mark.long
@pytest.mark.parametrize("level", ["-O0", "-Os", "-O3"])
def test_the_fpu_table_does_not_depend_on_the_compilers_level(tmp_path, level):
    flags = [level, "-fno-omit-frame-pointer"]
    board = Board(Program(tmp_path, *flags, target="cortex-m7-fpu", operations=["verify"]))

    assert board.run() == DONE
    assert sum(row == ["10"] * 8 for row in board.rows.values()) == 41


@pytest.mark.parametrize("flags", [["--no-measure"], pytest.param([], marks=pytest.mark.long)])
def test_an_export_brings_the_benchmark_under_its_own_prefix(tmp_path, flags):
    spec = spec_of(device="stm32f407", target="cortex-m4", degree=16, prefix="boot", testing=False)
    spec = spec.model_copy(update={"operations": ("verify",), "optimize": "size"})
    (tmp_path / "boot.toml").write_text(spec_text(spec))
    (tmp_path / "main.c").write_text(
        '#include "boot.h"\nvoid falconet_board_print(const char *line) { (void)line; }\n'
        "int main(void) { return (int)boot_benchmark(falconet_board_print); }\n"
    )
    options = ["--sdk", "single-file", "--benchmark", "--out", str(tmp_path / "lib"), *flags]

    assert run(["export", str(tmp_path / "boot.toml"), *options]) == 0
    sources = [tmp_path / "main.c", *(tmp_path / "lib").glob("*.[cS]")]
    image = link(tmp_path / "image", spec, *STRICT, "-I", tmp_path / "lib", *sources)
    board = Board(SimpleNamespace(plan=plan_library(spec), image=image))
    assert board.run() == DONE
    assert ("no estimates" if flags else "5 flash wait states") in board.lines[-1]
    assert "--benchmark" in (tmp_path / "lib/README.md").read_text()
