"""Checks a host build: under Valgrind's memcheck, and natively. See host_driver.c."""

import re
import struct
import subprocess
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

from falconet.build import tools
from falconet.build.folder import BuildFolder
from falconet.build.helpers import helper_from
from falconet.check.binary import Line
from falconet.check.caller import Caller
from falconet.check.scenario import Scenario
from falconet.check.subject import Disclosure, Disclosures, Evidence, Region, Stopped
from falconet.check.verdict import Finding
from falconet.plan.avx2 import SIMD

DRIVER = Path(__file__).resolve().with_name("host_driver.c")
# The probe's function through which the driver picks a path.
SWITCH = "probe_hide_avx2"
# In the names of the two functions that declassify.
MARK = "_declassify"
WORDS, REGIONS = 10, 16
REQUEST = struct.Struct(f"=128s{WORDS + 3 + 2 * REGIONS}Q")
REPLY = struct.Struct("=4096s5Q24x")
EVENT = struct.Struct("=QIIQ")
GREETING = struct.Struct("=3Q")

MEMCHECK = (
    # Ignore the user's .valgrindrc and suppressions.
    *("--command-line-only=yes", "--default-suppressions=no", "--tool=memcheck", "--vgdb=no"),
    *("--expensive-definedness-checks=yes", "--partial-loads-ok=no", "--error-limit=no"),
    *("--leak-check=no", "--xml=yes"),
)
ERRORS = {
    "UninitCondition": ("constant-time", "a branch depends on a secret"),
    "UninitValue": ("constant-time", "an address depends on a secret"),
    "ClientCheck": ("constant-time", "a call's status depends on a secret"),
    "InvalidRead": ("memory-bounds", "a read outside the caller's buffers"),
    "InvalidWrite": ("memory-bounds", "a write outside the caller's buffers"),
}


@dataclass(frozen=True)
class Record:
    """One call. The last two are what a native call left behind."""

    function: str
    has_secrets: bool
    outputs: list[bytes]
    stack: bytes
    vectors: bytes


class HostSubject:
    word_bytes = 8

    def __init__(
        self, process: "subprocess.Popen[bytes]", lines: Sequence[Line], evidence: Evidence
    ) -> None:
        assert process.stdin is not None and process.stdout is not None
        self._input, self._output = process.stdin, process.stdout
        self._process, self._evidence = process, evidence
        self._lines = {line.address: line for line in lines}
        self.records: list[Record] = []
        # A call with a secret meets breakpoints here. Those that it meets are taken out.
        self.untracked: set[int] = set()
        greeting = GREETING.unpack(self._receive(GREETING.size, "loading"))
        self.buffers, self._base, self.has_avx2 = greeting

    def finding(self, message: str, address: int) -> Finding | None:
        """None unless the address is that of one of the library's instructions."""
        line = self._lines.get(address - self._base)
        return line.finding(message) if line else None

    def call(
        self, function: str, words: Sequence[int], regions: Sequence[Region]
    ) -> tuple[int, list[Region]]:
        places = [word for region in regions for word in (region.address, len(region.data))]
        rounding = 1 + len(self.records) % 3
        has_secrets = any(any(region.secret) for region in regions)
        breakpoints = array("Q", sorted(self.untracked) if has_secrets else ())
        fields = [*_padded(words, WORDS), rounding, len(breakpoints), len(regions)]
        fields += _padded(places, 2 * REGIONS)
        with suppress(BrokenPipeError):
            self._input.write(REQUEST.pack(function.encode(), *fields))
            self._input.writelines(region.data + region.secret for region in regions)
            self._input.write(breakpoints)
            self._input.flush()

        vectors, status, depth, mode_changed, trap, event_count = REPLY.unpack(
            self._receive(REPLY.size, function)
        )
        after = []
        for region in regions:
            data, secret = (self._receive(len(region.data), function) for _ in range(2))
            after.append(replace(region, data=data, secret=secret))
            if data != region.data and not region.writable:
                self._evidence.add("memory-bounds", Finding(f"a write to {region.name}", function))
            if region.must_end_public and any(secret):
                self._evidence.add(
                    "wiping", Finding(f"a secret is left in {region.name}", function)
                )
        if trap:
            message = "arithmetic in the caller's floating-point mode"
            self._evidence.add("float-state", self.finding(message, trap) or Finding(message))
        elif mode_changed:
            message = "the call does not restore the floating-point state"
            self._evidence.add("float-state", Finding(message, function))
        self._evidence.note_stack(function, depth)
        outputs = [region.data for region in after if region.writable]
        stack = self._receive(depth, function)
        self.records.append(Record(function, has_secrets, outputs, stack, vectors))
        events = Counter(EVENT.iter_unpack(self._receive(event_count * EVENT.size, function)))
        if breakpoints:
            self.untracked -= {address for address, *_ in events}
        elif events:
            counts: Counter[Disclosure] = Counter()
            for (returns_to, fact, bits, is_set), times in events.items():
                counts[Disclosure(self._mark_before(returns_to), fact, bits, bool(is_set))] += times
            self._evidence.disclosures.append(Disclosures(function, status != 0, counts))
        return status, after

    def tracked_by(self, scenario: Scenario) -> set[int]:
        """The instructions that its calls with a secret run."""
        self.untracked = {self._base + address for address in self._lines}
        scenario.run()
        return {address for address in self._lines if self._base + address not in self.untracked}

    def _mark_before(self, returns_to: int) -> int:
        """The instruction that called a mark, or that jumped to it at the end of a function."""
        call = self._line_at(returns_to - self._base - back for back in range(1, 8))
        callee = call and self._target(call)
        if call is None or callee is None or MARK in callee.function:
            return call.address if call else 0
        for line in self._lines.values():
            target = self._target(line) if line.function == callee.function else None
            if target and MARK in target.function and line.mnemonic in ("jmp", "b"):
                return line.address
        return call.address

    def _target(self, line: Line) -> Line | None:
        direct = re.fullmatch(r"#?(0x[0-9a-f]+)", line.operands)
        return self._lines.get(int(direct[1], 16)) if direct else None

    def _line_at(self, addresses: Iterable[int]) -> Line | None:
        return next(filter(None, map(self._lines.get, addresses)), None)

    def _receive(self, size: int, during: str) -> bytes:
        data = self._output.read(size)
        if len(data) != size:
            raise Stopped(Finding(f"the program ended with {self._process.wait()} in {during}"))
        return data


def _padded(words: Sequence[int], count: int) -> list[int]:
    return [*words, *[0] * (count - len(words))]


@contextmanager
def _serving(
    command: Sequence[str | Path], lines: Sequence[Line], evidence: Evidence
) -> Iterator[HostSubject]:
    with tools.started(command) as process:
        yield HostSubject(process, lines, evidence)


def observe_host(folder: BuildFolder, lines: Sequence[Line], evidence: Evidence) -> str:
    """Says which paths ran, if there are two. Raises Stopped if a call does not end."""
    valgrind = tools.require("valgrind")
    driver = helper_from(DRIVER, DRIVER.stem, ["-std=gnu11", "-O1", "-ldl"])
    # Valgrind gives up on debug information that it cannot read, such as clang's DWARF 5. The
    # copy without it has the same code at the same addresses.
    bare = folder.home / "without-debug.so"
    strip = [tools.require("objcopy"), "--strip-debug"]
    tools.run([*strip, folder.program("whole"), bare], what="Copying the library for Valgrind")
    program = [driver, bare]

    portable = _observe_path(folder, valgrind, [*program, "portable"], lines, evidence)
    if SIMD not in folder.plan.kernels:
        return ""
    if not any("_avx2" in line.function and line.function != SWITCH for line in lines):
        return "The compiler has left the AVX2 kernels out."
    if not portable.has_avx2:
        evidence.paths_left_out = "This CPU cannot run the AVX2 kernels."
        return "That is on the portable path only: this CPU cannot run the AVX2 kernels."
    _observe_path(folder, valgrind, [*program, "avx2"], lines, evidence)
    return "That is on the portable path and with the AVX2 kernels."


def _observe_path(
    folder: BuildFolder,
    valgrind: str | Path,
    program: Sequence[str | Path],
    lines: Sequence[Line],
    evidence: Evidence,
) -> HostSubject:
    """Gives the run under memcheck."""
    plan = folder.plan
    report = folder.home / "memcheck.xml"
    memcheck = [valgrind, *MEMCHECK, "-q", f"--xml-file={str(report).replace('%', '%%')}"]
    tracked = None
    try:
        with _serving([*memcheck, *program], lines, evidence) as tracked:
            Scenario(Caller(plan, tracked, evidence)).run()
    finally:
        if tracked is not None:
            _file_errors(report, tracked, evidence)

    calls = evidence.calls
    with _serving(program, lines, evidence) as native:
        Scenario(Caller(plan, native, evidence)).run()
        first, native.records = native.records, []
        Scenario(Caller(plan, native, evidence), other_secrets=True).run()
    evidence.calls = calls
    for usual, hostile, other in zip(tracked.records, first, native.records, strict=True):
        _compare(usual, hostile, other, evidence)

    # The same inputs take the same path natively as under memcheck.
    with _serving(program, lines, Evidence()) as native:
        evidence.tracked |= native.tracked_by(Scenario(Caller(plan, native, Evidence())))
    if not evidence.tracked:
        evidence.paths_left_out = (
            "This system does not let Falconet set breakpoints in the library."
        )
    return tracked


def _compare(usual: Record, hostile: Record, other: Record, evidence: Evidence) -> None:
    """Whatever a call leaves behind must be the same for other secrets."""
    if usual.outputs != hostile.outputs:
        message = "the caller's floating-point state changes the result"
        evidence.add("float-state", Finding(message, usual.function))
    if usual.has_secrets and hostile.stack != other.stack:
        evidence.add("wiping", Finding("a secret is left in the dead stack", usual.function))
    if usual.has_secrets and hostile.vectors != other.vectors:
        evidence.add("wiping", Finding("a secret is left in a vector register", usual.function))


def _file_errors(report: Path, subject: HostSubject, evidence: Evidence) -> None:
    """Each error is placed at the innermost instruction that is the library's."""
    # A run that crashed leaves the report without its end.
    parser: ElementTree.XMLPullParser[ElementTree.Element] = ElementTree.XMLPullParser()
    parser.feed(report.read_bytes())
    for event in parser.read_events():
        error = event[-1]
        if not isinstance(error, ElementTree.Element) or error.tag != "error":
            continue
        other = ("memory-bounds", f"memcheck reports: {error.findtext('what')}")
        check, message = ERRORS.get(error.findtext("kind", ""), other)
        frames = [int(ip.text or "0", 16) for ip in error.iterfind("stack[1]/frame/ip")]
        # For a caller, memcheck gives the last byte of the call instruction.
        starts = [*frames[:1], *(ip - back for ip in frames[1:] for back in range(8))]
        found = next(filter(None, (subject.finding(message, ip) for ip in starts)), None)
        evidence.add(check, found or Finding(message))
