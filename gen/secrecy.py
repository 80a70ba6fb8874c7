"""Keeping secrets out of messages.

A key or a seed given where a name belongs, as in `--key "$(cat release.key)"`, must not come back
in the error, because errors go to logs. A seed may be any 32 bytes, so every value that long counts
as a secret unless it reads as a path or as compiler flags. A shorter one counts if it is all
hex or base64, since it may be a part of a secret, or a seed that is too short.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

HIDDEN = "[hidden: it could be a secret]"

_SHORTEST_SECRET = 32
# A shell drops the zero bytes of a binary value, and splits it at white space.
_SHORTEST_BINARY = 12
_LONGEST_NAME = 200
_LONGEST_FLAGS = 4096
# This many characters in a row, shared with a secret, are taken for a part of it.
_SHORTEST_PART = 10
_HEX = re.compile(r"(?:(?:0x)?[0-9a-f][\s:,-]{0,2}){32}|[a-z0-9]{32}", re.IGNORECASE)
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{32,}")
_SHORT_HEX = re.compile(r"(?:(?:0x)?[0-9a-f]{2}[\s:,-]{0,2}){8,}[0-9a-f]?", re.IGNORECASE)
_SHORT_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{16,}={0,2}")
# A path ends in a suffix, or in a short name after a slash.
_PATH = re.compile(r"[\w .,:+@~()/\\-]*(\.[A-Za-z]\w{0,7}|[/\\][\w .,:+@~()-]{0,31})")
_FLAGS = re.compile(r"\s*--?[A-Za-z][^\s]*\s+-.*|-[A-Za-z][\w=.,+/-]*")


def could_be_secret(text: str) -> bool:
    size = len(text.encode(errors="replace"))
    if not text.isprintable():
        return size >= _SHORTEST_BINARY
    if size < _SHORTEST_SECRET:
        is_base64 = _SHORT_BASE64.fullmatch(text) and (text.endswith("=") or _has_mixed_case(text))
        return bool(is_base64 or _SHORT_HEX.fullmatch(text))
    if (
        size > _LONGEST_FLAGS
        or _HEX.search(text)
        or any(map(_has_mixed_case, _BASE64.findall(text)))
    ):
        return True
    return not (_FLAGS.fullmatch(text) or (size <= _LONGEST_NAME and _PATH.fullmatch(text)))


def _has_mixed_case(run: str) -> bool:
    """Two fifths of base64 are capitals, and as many are small letters."""
    return min(sum(map(str.isupper, run)), sum(map(str.islower, run))) >= max(6, len(run) // 6)


def shown_text(text: str) -> str:
    return HIDDEN if could_be_secret(text) else text


def shown_path(path: str | os.PathLike[str]) -> str:
    """The part of a path that exists is a name, whatever it looks like."""
    name = os.fspath(path)
    rest = _missing_part(name)
    return name.removesuffix(rest) + shown_text(rest)


def _missing_part(name: str) -> str:
    if os.path.lexists(name):
        return ""
    at = 0
    while (end := name.find("/", at + 1) + 1) and os.path.lexists(name[:end]):
        at = end
    # A secret may itself start with a slash.
    return name[at:] if name[:at].strip("/") else name


@contextmanager
def file_names_hidden() -> Iterator[None]:
    """An OSError carries the name that it failed on."""
    try:
        yield
    except OSError as error:
        for attribute in ("filename", "filename2"):
            if isinstance(name := getattr(error, attribute), str | os.PathLike):
                setattr(error, attribute, shown_path(name))
        raise


def without_secrets(message: str, values: Iterable[str]) -> str:
    """Hide what `message` repeats of any secret among `values`, even if cut short or escaped."""
    parts: set[str] = set()
    for secret in filter(could_be_secret, map(_missing_part, values)):
        replaced = os.fsencode(secret).decode(errors="replace")
        for form in (secret, replaced, repr(secret)[1:-1], json.dumps(secret)[1:-1]):
            parts.update(_parts(form))
    hidden = [False] * len(message)
    for at, part in enumerate(_parts(message)):
        if part in parts:
            hidden[at : at + _SHORTEST_PART] = [True] * _SHORTEST_PART
    return "".join(
        character if not hidden[at] else "" if at and hidden[at - 1] else HIDDEN
        for at, character in enumerate(message)
    )


def _parts(text: str) -> Iterator[str]:
    return (text[at : at + _SHORTEST_PART].lower() for at in range(len(text) - _SHORTEST_PART + 1))
