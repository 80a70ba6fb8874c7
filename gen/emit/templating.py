"""The one Jinja2 environment, and the filters that lay C out."""

import textwrap
from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from falconet.kernels.parts import Constant, Table
from falconet.locations import TEMPLATES

LINE_WIDTH = 100
HEX_DIGITS = {"uint32_t": 8, "uint64_t": 16}


def comment(text: str, indent: int = 0) -> str:
    """A C comment: one line if the text fits, else a block."""
    margin = " " * indent
    if len(text) + indent + 6 <= LINE_WIDTH:
        return f"{margin}/* {text} */"
    lines = textwrap.wrap(text, LINE_WIDTH - indent - 3)
    return "\n".join(margin + line for line in ["/*", *(f" * {line}" for line in lines), " */"])


def literal(constant: Constant) -> str:
    if isinstance(constant.value, str):
        return constant.value
    if constant.c_type is None:
        return str(constant.value) if constant.value >= 0 else f"({constant.value})"
    macro = constant.c_type.removesuffix("_t").upper()
    return f"{macro}_C(0x{constant.value:0{HEX_DIGITS[constant.c_type]}X})"


def rows(table: Table) -> Sequence[str]:
    """The table's initialiser, in aligned rows whose length is a power of two."""
    digits = HEX_DIGITS.get(table.c_type)
    cells = [f"0x{value:0{digits}X}" if digits else str(value) for value in table.values]
    width = max(map(len, cells))
    count = 1 << (((LINE_WIDTH - 3) // (width + 2)).bit_length() - 1)
    return [
        " ".join(f"{cell:>{width}}," for cell in cells[start : start + count])
        for start in range(0, len(cells), count)
    ]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(comment=comment, literal=literal, rows=rows)
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)
