"""Finished code, as lines of text with their sizes."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    """An instruction, a directive or a label. `notes` stand above it."""

    mnemonic: str
    operands: str
    size: int
    comment: str = ""
    notes: tuple[str, ...] = ()

    @property
    def is_label(self) -> bool:
        return not self.size and not self.operands


@dataclass(frozen=True)
class Function:
    """`parameters` are by register. `stack_bytes` leaves out what callees use.

    `features` are those of `falconet.spec.cores.FEATURES` that its instructions use.
    """

    name: str
    doc: str
    exported: bool
    parameters: Mapping[str, str]
    lines: tuple[Line, ...]
    stack_bytes: int
    features: frozenset[str]

    @property
    def size(self) -> int:
        return sum(line.size for line in self.lines)


@dataclass(frozen=True)
class Dialect:
    """What an assembly file says besides its code.

    It is assembled only if the preprocessor finds `condition` true. `directives` open the file,
    and `function_directives` each function.
    """

    condition: str
    directives: tuple[str, ...]
    function_directives: tuple[str, ...] = ()
