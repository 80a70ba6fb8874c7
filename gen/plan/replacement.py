"""The one way in which an implementation takes the place of a function's portable C.

A function that can be replaced is defined with FALCONET_PORTABLE (falconet_portable.h). If nothing
can call a file's portable C any more, the plan leaves the file out. Otherwise the file stays, and
is told which of its functions to keep to itself: those that assembly provides, and those for which
an AVX2 kernel is chosen at run time.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from falconet.kernels.parts import Part
from falconet.locations import TARGETS

_DEFINITION = re.compile(r"^FALCONET_PORTABLE\(([^,]+), (\w+)\)\s*\(([^;{]*)\)\n{", re.MULTILINE)


@dataclass(frozen=True)
class Prototype:
    result: str
    name: str
    parameters: str

    @property
    def arguments(self) -> str:
        names = re.findall(r"(\w+)(?:\[[^\]]*\])*(?:,|$)", self.parameters)
        return ", ".join(name for name in names if name != "void")

    @property
    def is_void(self) -> bool:
        """An attribute may stand before the result's type."""
        return self.result.split()[-1] == "void"


@cache
def replaceable_in(file: str) -> dict[str, Prototype]:
    """By name, the functions that a file under targets/ marks as replaceable."""
    marked = _DEFINITION.findall((TARGETS / file).read_text(encoding="utf-8"))
    return {name: Prototype(result, name, " ".join(text.split())) for result, name, text in marked}


def with_replacements(parts: Sequence[Part]) -> list[Part]:
    """Without the portable C that is replaced, and without replacements that nothing calls for."""
    offered = {name for part in parts for file in part.files for name in replaceable_in(file)}
    wanted = [part for part in parts if not part.provided or part.provided & offered]
    provided = {name for part in wanted for name in part.provided}
    kept = []
    for part in wanted:
        if not part.only_portable_c:
            kept.append(part)
            continue
        files = [file for file in part.files if not _is_replaced(file, provided)]
        if any(file.endswith(".c") for file in files):
            kept.append(replace(part, files=files))
    return kept


def _is_replaced(file: str, provided: set[str]) -> bool:
    functions = replaceable_in(file).keys()
    return bool(functions) and functions <= provided
