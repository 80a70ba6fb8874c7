"""Reading a TOML file that a person wrote, and saying what is wrong with it."""

import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from falconet.charsets import UNREADABLE, text_of
from falconet.errors import InputError
from falconet.secrecy import file_names_hidden, shown_path, shown_text
from falconet.spec.limits import LARGEST_FILE, excess_in, first_outside_comments, line_of
from falconet.spec.values import toml_float

_QUOTED_KEY = re.compile(r"""['"].*['"]""", re.DOTALL)


class Conflict(ValueError):
    """Values that are each allowed, but not together. `key` is the one to change."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(problem)
        self.key = key


def read_table(path: Path, kind: str) -> dict[str, Any]:
    """`kind` is what the file should be, for messages: "spec" or "device profile"."""
    try:
        with file_names_hidden(), path.open("rb") as file:
            raw = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"{shown_path(path)}: {error.strerror}.") from error
    if len(raw) > LARGEST_FILE:
        raise InputError(f"{path} is larger than 1 MiB, which no {kind} is.")
    text = text_of(raw).replace("\r\n", "\n").replace("\r", "\n")
    if re.search(r"^-----BEGIN [A-Z ]+-----$", text, re.MULTILINE):
        raise InputError(f"{path} is a key or a certificate, not a {kind}.")
    if excess := excess_in(text):
        raise InputError(f"{path} is past the limits of a {kind}: {excess}.")
    if (at := first_outside_comments(text, UNREADABLE)) is not None:
        raise InputError(
            f"{path} is not UTF-8 text (at line {line_of(text, at)}). Save it as UTF-8."
        )
    try:
        return tomllib.loads(text, parse_float=toml_float)
    except ValueError as error:
        problem = _QUOTED_KEY.sub(lambda key: shown_text(key[0]), str(error))
    # Raised out here, since the parser's exception may hold the file, and that may be a key.
    raise InputError(f"{path} is not valid TOML: {problem}.{_hint(text)}")


def _hint(text: str) -> str:
    if any(mark in text for mark in "\u201c\u201d\u2018\u2019\u00a0"):
        return " It has typographic quotes or no-break spaces; use plain ones."
    return ' Each line is key = value, with words and units in quotes: clock = "64 MHz".'


def root_problem(error: ValidationError) -> ErrorDetails:
    """A newer format explains unknown keys, and a misspelt key explains a missing one."""

    def rank(problem: ErrorDetails) -> tuple[bool, bool]:
        is_version = problem["loc"] in (("spec_version",), ("profile_version",))
        return not is_version, problem["type"] != "extra_forbidden"

    return min(error.errors(), key=rank)


def key_and_cause(problem: ErrorDetails) -> tuple[str, str | None]:
    """The dotted key, and what one of our own validators said about it, if any did."""
    names = [str(name)[:60] for name in problem["loc"]]
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, Conflict):
        names.append(cause.key)
    return ".".join(names), None if cause is None else str(cause)
