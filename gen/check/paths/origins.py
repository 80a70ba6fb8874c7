"""Which statements of the library's source an instruction came from, by the DWARF debug lines."""

import math
import os
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from io import BytesIO
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import Any

from elftools.common.exceptions import DWARFError, ELFError
from elftools.construct import ConstructError
from elftools.dwarf.descriptions import describe_form_class
from elftools.dwarf.ranges import BaseAddressEntry
from elftools.elf.elffile import ELFFile

from falconet.check.paths.statements import SourceFile, Statement

# A file's name, a line and a column.
Position = tuple[str, int, int]
Span = tuple[int, int, Position]
# For each address: its own statement, then that of each call through which it was inlined.
Origins = Mapping[int, Sequence[Statement]]


def origins_of(program: Path, addresses: Iterable[int], sources: Mapping[str, str]) -> Origins:
    """`sources` has the text of the library's files by their bare names. Other files are ignored.

    The result is empty if the program has no debug lines for them, or none that can be read.
    """
    wanted = sorted(addresses)
    own: dict[int, Position] = {}
    callers: dict[int, list[Position]] = defaultdict(list)

    def within(start: int, end: int) -> list[int]:
        return wanted[bisect_left(wanted, start) : bisect_right(wanted, end - 1)]

    sequences: list[list[Span]] = []
    try:
        for lines, calls in _units(program, sources):
            sequences += lines
            for start, end, position in calls:
                for address in within(start, end):
                    callers[address].insert(0, position)
    except (ELFError, DWARFError, ConstructError, LookupError, NotImplementedError):
        return {}
    for sequence in _linked(sequences):
        for start, end, position in sequence:
            own |= dict.fromkeys(within(start, end), position)

    chains = {address: (position, *callers[address]) for address, position in own.items()}
    positions = {position for chain in chains.values() for position in chain}
    names = {name for name, _, _ in positions if name in sources}
    files = {name: SourceFile(name, sources[name]) for name in names}
    statements = {
        (name, line, column): statement
        for name, line, column in positions
        if name in files and (statement := files[name].at(line, column))
    }
    return {
        address: found
        for address, chain in chains.items()
        if (found := [statements[position] for position in chain if position in statements])
    }


def _linked(sequences: Sequence[list[Span]]) -> list[list[Span]]:
    """The linker moves the lines of a function that it has dropped to address 0.

    Real code may start there too. Its sequence is the longest that ends before all others start.
    """
    placed = [sequence for sequence in sequences if sequence[0][0] != 0]
    room = min((sequence[0][0] for sequence in placed), default=math.inf)
    fitting = [one for one in sequences if one[0][0] == 0 and one[-1][1] <= room]
    return placed + sorted(fitting, key=lambda sequence: sequence[-1][1])[-1:]


def _units(
    program: Path, known: Iterable[str]
) -> Iterator[tuple[Iterator[list[Span]], Iterator[Span]]]:
    """For each unit that names one of the known files: its lines, and its inlined calls."""
    elf = ELFFile(BytesIO(program.read_bytes()))
    if not elf.has_dwarf_info(strict=True):
        return
    dwarf = elf.get_dwarf_info(relocate_dwarf_sections=False, follow_links=False)
    for unit in dwarf.iter_CUs():
        if (table := dwarf.line_program_for_CU(unit)) is None:
            continue
        # This kind of path takes both kinds of slash.
        names = [PureWindowsPath(os.fsdecode(file.name)).name for file in table["file_entry"]]
        # Files count from 1 before DWARF 5.
        names = [""] * (table["version"] < 5) + names
        if not set(names).isdisjoint(known):
            yield _lines(table, names), _inlined_calls(dwarf, unit, names)


def _lines(table: Any, names: Sequence[str]) -> Iterator[list[Span]]:
    """In sequences, each of which covers one section of code."""
    rows = [entry.state for entry in table.get_entries() if entry.state]
    spans: list[Span] = []
    for row, following in pairwise(rows):
        if not row.end_sequence:
            spans.append((row.address, following.address, (names[row.file], row.line, row.column)))
            if following.end_sequence:
                yield spans
                spans = []


def _inlined_calls(dwarf: Any, unit: Any, names: Sequence[str]) -> Iterator[Span]:
    """An outer call comes before those within it."""
    is_dropped = False
    for entry in unit.iter_DIEs():
        values = {name.removeprefix("DW_AT_"): at.value for name, at in entry.attributes.items()}
        if entry.tag == "DW_TAG_subprogram":
            is_dropped = values.get("low_pc") == 0
        elif entry.tag == "DW_TAG_inlined_subroutine" and not is_dropped:
            file, line, column = (values.get(f"call_{k}", 0) for k in ("file", "line", "column"))
            for start, end in _extent(dwarf, unit, entry, values):
                yield start, end, (names[file], line, column)


def _extent(dwarf: Any, unit: Any, entry: Any, values: dict[str, Any]) -> Iterator[tuple[int, int]]:
    if "high_pc" in values:
        is_length = describe_form_class(entry.attributes["DW_AT_high_pc"].form) == "constant"
        yield values["low_pc"], values["high_pc"] + (values["low_pc"] if is_length else 0)
    elif "ranges" in values:
        low = unit.get_top_DIE().attributes.get("DW_AT_low_pc")
        base = low.value if low else 0
        for part in dwarf.range_lists().get_range_list_at_offset(values["ranges"], cu=unit):
            if isinstance(part, BaseAddressEntry):
                base = part.base_address
            else:
                origin = 0 if part.is_absolute else base
                yield origin + part.begin_offset, origin + part.end_offset
