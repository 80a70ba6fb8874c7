"""The verdict `coverage`: the instructions that no call with a secret ran, and why.

docs/coverage.md gives the rules. They speak of statements, because the same statements run under
every compiler, whereas the instructions that run depend on how it laid the code out.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from falconet.check.binary import ALLOWED_OUTSIDE, Line
from falconet.check.paths.origins import Origins
from falconet.check.paths.statements import Statement
from falconet.check.verdict import Finding, Outcome, Verdict

COVERAGE = "coverage"

ANOTHER_FORM = "The statement was tracked in other instructions that the compiler made of it."
JOINS_PATHS = "The compiler added these to join paths. They only move values and jump."
C_LIBRARY = "This is the C library's code, whose timing is assumed not to depend on the data."
AFTER_A_FAULT = "Only a fault of the hardware leads here."
YIELDS = "This only calls the yield hook, which is trusted with the key."

_GIVES_FAULT = re.compile(r"(return |[\w.>-]+ = )?\w+_ERROR_FAULT ?[;:]")
_CALLS_THE_HOOK = re.compile(r"\w+_YIELD\(\);|(bl|call|jal) \w+_yield")
# A brace, or the start of a declaration or of a loop.
_NO_ACTION = re.compile(r"\}|.*\{|(const )?\w+ \**\w+ = .*|for \(.*")
_JUMP = re.compile(
    r"(c\.)?(j(?!al)\w*|c?b\.?(eq|ne|hs|lo|mi|pl|hi|ls|ge|lt|gt|le|n?z)?[uz]?)(\.[nw])?"
)
_PADDING = re.compile(r"(c\.)?nop(\.w)?|int3")
# Thumb's, RISC-V's, x86-64's and AArch64's moves, sums, logic, returns and traps.
_PLAIN = re.compile(
    r"(c\.)?(mov[swtzk]?|mvns?|(add|sub|rsb|and|orr|eor|bic|ls[lr]|asr)[sw]?|[su]xt[bh]|cm[pn]|tst"
    r"|(ldr|str)(d|s?[bh])?|ldp|stp|v?push|v?pop|vmov|vldr|vstr|adrp?|udf|trap|brk"
    r"|li|lui|auipc|mv|ret|(add|and|x?or|s[lr]l|sra)i?|addi(16sp|4spn)|[ls]w(sp)?|ebreak|unimp"
    r"|mov(abs|zx|sxd?)|lea|inc|dec|test|leave|vzeroupper|ud2)(\.[nw])?"
)
# An operand in memory, unless it is in the frame or among the constants.
_ACCESS = re.compile(r"[\[(](?!(sp|pc|rsp|rip)(, #-?\w+| [+-] \d\w*)?[\])])")


@dataclass(frozen=True)
class Gap:
    """Untracked instructions in a row that share a reason, or the lack of one."""

    function: str
    address: int
    instructions: tuple[str, ...]
    # The file and line, if the binary says.
    source: str | None
    reason: str | None


@dataclass(frozen=True)
class CoverageVerdict(Verdict):
    gaps: tuple[Gap, ...] = ()

    def details(self) -> list[str]:
        """For each reason, or for none, the functions with their untracked instructions."""
        counts: dict[str | None, Counter[str]] = {}
        for gap in sorted(self.gaps, key=lambda gap: gap.reason is not None):
            counts.setdefault(gap.reason, Counter())[gap.function] += len(gap.instructions)
        return [
            f"{reason or 'No reason is known.'} "
            + ", ".join(f"{function} ({count})" for function, count in functions.items())
            for reason, functions in counts.items()
        ]


def _destination(line: Line) -> int | None:
    """Where a direct jump or branch goes."""
    found = re.search(r"(?:^|, )#?(-?(?:0x[0-9a-f]+|\d+))$", line.operands)
    if not (found and _JUMP.fullmatch(line.mnemonic)):
        return None
    # Only RISC-V's listing gives distances.
    is_relative = line.instruction is not None and "#" not in line.operands
    return int(found[1], 0) + (line.address if is_relative else 0)


def secret_handling(lines: Sequence[Line], tracked: Collection[int]) -> list[Line]:
    """The instructions, but for padding, of each function that ran in a call with a secret.

    A function to which a tracked branch leads counts too: GCC moves rare paths into such.
    """
    lines = sorted({line.address: line for line in lines}.values(), key=lambda line: line.address)
    reached = {*tracked, *(_destination(line) for line in lines if line.address in tracked)}
    functions = (list(group) for _, group in groupby(lines, lambda line: line.function))
    return [
        line
        for function in functions
        if any(line.address in reached for line in function)
        for line in function
        if not _PADDING.fullmatch(line.mnemonic) and line.operands != "ax, ax"
    ]


class _Entry(NamedTuple):
    """An untracked instruction, the statement that accounts for it, and the reason if any."""

    line: Line
    statement: Statement | None
    reason: str | None
    fails: bool = False


class _Reasons:
    def __init__(self, lines: Sequence[Line], tracked: Collection[int], origins: Origins) -> None:
        self._origins = origins
        self._owners = {line.address: line.function.removesuffix(".cold") for line in lines}
        # The statements of which any instruction was tracked; and of which more than plain ones.
        self._begun: set[Statement] = set()
        self._reached: set[Statement] = set()
        for line in lines:
            if line.address in tracked:
                statements = origins.get(line.address, ())
                self._begun.update(statements)
                can_leak = self.can_leak(line)
                self._reached.update(s for s in statements if can_leak or s.loops)

    def can_leak(self, line: Line) -> bool:
        """False for a plain instruction: one that is no branch, call or access, and is quick."""
        if line.mnemonic.partition(".n")[0].partition(".w")[0] in ("b", "j", "c.j", "jmp"):
            destination = _destination(line)
            return self._owners.get(destination or -1) != self._owners[line.address]
        is_access = line.mnemonic != "lea" and _ACCESS.search(line.operands)
        is_return = f"{line.mnemonic} {line.operands}" in ("bx lr", "c.jr ra")
        return bool(is_access or not (is_return or _PLAIN.fullmatch(line.mnemonic)))

    def of(self, run: Sequence[Line]) -> list[_Entry]:
        """For untracked instructions in a row."""
        stated = [self._stated(line) for line in run]
        beside = next((entry.reason for entry in stated if entry), None)
        return [
            entry or self._inferred(line, beside) for line, entry in zip(run, stated, strict=True)
        ]

    def _stated(self, line: Line) -> _Entry | None:
        if ALLOWED_OUTSIDE.fullmatch(line.function):
            return _Entry(line, None, C_LIBRARY)
        for statement in reversed(self._origins.get(line.address, ())):
            if statement.reason:
                return _Entry(line, statement, statement.reason)
            if _GIVES_FAULT.fullmatch(statement.text):
                return _Entry(line, statement, AFTER_A_FAULT)
            if _CALLS_THE_HOOK.fullmatch(statement.text):
                return _Entry(line, statement, YIELDS)
        return None

    def _note_implied(self, statements: Sequence[Statement]) -> None:
        """Some must have run, though a vectorised form keeps no debug line of them."""
        call = None
        for one in reversed(statements):
            body = (s for s in self._reached if s.offset in one.body and s.file == one.file)
            if one not in self._reached and (
                (one.always and call in self._reached) or (one.body and any(body))
            ):
                self._begun.add(one)
                self._reached.add(one)
            call = one

    def _inferred(self, line: Line, beside: str | None) -> _Entry:
        """`beside` is a reason that is stated for others of the same untracked instructions."""
        statements, can_leak = self._origins.get(line.address, ()), self.can_leak(line)
        if not statements:
            return _Entry(line, None, JOINS_PATHS if self._origins and not can_leak else None)
        self._note_implied(statements)
        if missed := [one for one in statements if one not in self._begun]:
            if beside and not can_leak and (beside == YIELDS or all(s.loops for s in missed)):
                return _Entry(line, missed[-1], beside)
            is_glue = not can_leak and all(_NO_ACTION.fullmatch(one.text) for one in missed)
            return _Entry(line, missed[-1], JOINS_PATHS if is_glue else None, fails=can_leak)
        # The compiler may have moved the statement's plain part out of a path that is not taken.
        # Or it may load here, after a call, what the tracked path still had in a register.
        doubtful = [one for one in statements if can_leak and one not in self._reached]
        if doubtful and not beside:
            return _Entry(line, doubtful[-1], None)
        return _Entry(line, statements[0], ANOTHER_FORM)


def coverage_verdict(
    lines: Sequence[Line], tracked: Collection[int], origins: Origins, *, doubt: str = ""
) -> Verdict:
    """`lines` are those of `secret_handling`.

    `doubt` is a sentence that says why a correct build may have gaps. The verdict cannot fail then.
    """
    if not lines:
        return CoverageVerdict(COVERAGE, "advisory", doubt or "No call was given a secret.")
    if not origins:
        doubt = "The binary has no debug lines, by which reasons are found: compile with -g."
    reasons = _Reasons(lines, tracked, origins)
    gaps: list[Gap] = []
    findings: dict[Statement, Finding] = {}
    for (function, is_tracked), run in groupby(lines, lambda x: (x.function, x.address in tracked)):
        entries = [] if is_tracked else reasons.of(list(run))
        for reason, group in groupby(entries, lambda entry: entry.reason):
            first, *rest = group
            texts = tuple(f"{x.line.mnemonic} {x.line.operands}".strip() for x in (first, *rest))
            source = str(first.statement) if first.statement else None
            gaps.append(Gap(function, first.line.address, texts, source, reason))
        for line, statement, _, fails in entries:
            if statement and fails:
                message = f"no tracked call reaches `{statement.text}` at {statement}"
                findings.setdefault(statement, line.finding(message))

    missed = sum(len(gap.instructions) for gap in gaps)
    unexplained = sum(len(gap.instructions) for gap in gaps if not gap.reason)
    summary = (
        f"{len(lines) - missed:,} of the {len(lines):,} instructions of secret-handling functions "
        "were tracked"
    )
    outcome: Outcome
    if not unexplained:
        outcome, summary = "pass", summary + (", and the others have reasons." if gaps else ".")
    elif findings and not doubt:
        outcome, summary = "fail", f"{summary}. A path that could leak was never taken."
    else:
        doubt = doubt or "They may be due to the compiler alone."
        outcome, summary = "advisory", f"{summary}, and {unexplained:,} have no reason. {doubt}"
    return CoverageVerdict(COVERAGE, outcome, summary, tuple(findings.values()), tuple(gaps))
