"""Bytes as text: hex, base64 and PEM, read as editors, shells and mail leave them."""

import base64
import re
from collections.abc import Iterator

from falconet.charsets import text_of
from falconet.errors import InputError

_LINE = 64
_DASHES = b"-----"
_BOUNDARY = re.compile(r"-----\s?(BEGIN|END) ([A-Z0-9 .#]{1,60})-----")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
# Byte-order marks, zero-width spaces, and a terminal's colour codes.
_INVISIBLE = re.compile(r"[\ufeff\u200b]|\x1b\[[0-9;]{0,20}[mK]")
# Plain and typographic quotes, with the b of a Python literal.
_QUOTE = re.compile(r"""^\s*b(?=['"])|['"`\u2018\u2019\u201c\u201d]""")
_HEX_SEPARATORS = re.compile(r"(?:[\s:,-]|\\x)+")
_HEX_GROUP = re.compile(r"(0[xX])?([0-9A-Fa-f]*)")
# A line break between the two digits of a byte, as `fold` or a terminal leaves it.
_ODD_GROUP = r"(?:[0-9a-f]{2})*[0-9a-f]"
_CUT_BYTE = re.compile(
    rf"(?<![0-9a-f])({_ODD_GROUP})[ \t]*[\r\n]\s*({_ODD_GROUP})(?![0-9a-fx])", re.I
)
_GROUPS_IN_A_LINE = re.compile(r"[0-9a-f][ \t:,-]+[0-9a-f]", re.I)

_ONE_DIGIT_IN_SEED = (
    "A group has only one hex digit, so this seed could mean two different keys. Falconet 0.1.0 "
    "joined such groups, and read 0x1,0x2 as the byte 12. To get the key that it made, write the "
    "same digits without separators or 0x. For one byte in each group, write two digits: 0x01,0x02."
)


def as_text(data: bytes) -> str | None:
    """None for binary data."""
    text = _visible(data)
    return None if _CONTROL.search(text) else text


def is_plain_text(data: bytes) -> bool:
    """Stricter than as_text, for messages: random bytes may by chance be UTF-16, but not ASCII."""
    text = as_text(data)
    return text is not None and 2 * len(text.encode("ascii", errors="ignore")) >= len(text)


def _visible(data: bytes) -> str:
    # A C string's terminator, or the end-of-file mark of DOS, may follow.
    return _INVISIBLE.sub("", text_of(data).rstrip("\0\x1a"))


def _unquoted(text: str) -> str:
    """A string as JSON, YAML, a shell or a program's source has it."""
    text = re.sub(r"\\[nr\n\r]", "\n", text).replace("\\/", "/")
    return _QUOTE.sub(" ", text).strip().rstrip(",;").rstrip()


def from_hex(text: str, *, seed: bool = False) -> bytes | None:
    """Digits may be grouped by spaces, colons, commas or dashes, and each group may start with 0x.

    A group of one or two digits is one byte, except that a `seed` must give both digits.
    """
    text = _unquoted(text)
    if text[:1] + text[-1:] in ("[]", "{}", "()"):
        text = text[1:-1]
    groups = _hex_groups(text)
    if groups is None:
        return None
    if not seed and any(len(group) % 2 for group in groups) and _GROUPS_IN_A_LINE.search(text):
        mended = _hex_groups(_CUT_BYTE.sub(r"\1\2", text)) or []
        if not any(len(group) % 2 for group in mended):
            groups = mended or groups
    sizes = set(map(len, groups))
    if len(groups) > 1 and 1 in sizes and not _is_wrapped(text, groups):
        if seed:
            raise InputError(_ONE_DIGIT_IN_SEED)
        if max(sizes) > 2:
            raise InputError(
                f"The hex is ambiguous: it has groups of 1 and of {max(sizes)} digits. Are the "
                "numbers decimal? Write two hex digits for each byte."
            )
        return bytes(int(group, 16) for group in groups)
    digits = "".join(groups)
    if len(digits) % 2:
        raise InputError(f"The hex has an odd number of digits, {len(digits)}.")
    if any(size % 2 for size in sizes) and not _is_wrapped(text, groups):
        raise InputError(
            "The hex is ambiguous: some groups have an odd number of digits. Are the numbers "
            "decimal? Write two hex digits for each byte."
        )
    return bytes.fromhex(digits)


def _hex_groups(text: str) -> list[str] | None:
    groups = []
    for word in _HEX_SEPARATORS.split(text):
        group = _HEX_GROUP.fullmatch(word)
        if group is None:
            return None
        groups.append(group[2])
    return list(filter(None, groups)) or None


def _is_wrapped(text: str, groups: list[str]) -> bool:
    """Whether this is one run of digits, broken into lines or blocks at any place."""
    only_spaces = not re.search(r"[:,xX-]", re.sub(r"^\s*0[xX]", "", text))
    return only_spaces and all(len(group) > 3 for group in groups[:-1])


def from_base64(text: str) -> bytes | None:
    """In the standard or the URL-safe alphabet, with or without padding."""
    digits = "".join(_unquoted(text).split()).rstrip("=")
    padded = digits.replace("-", "+").replace("_", "/") + "=" * (-len(digits) % 4)
    try:
        return base64.b64decode(padded, validate=True) or None
    except ValueError:
        return None


def pem_blocks(data: bytes) -> Iterator[tuple[str, str]]:
    """The label and the body of each block. Any bytes may stand before and after the blocks."""
    text = _visible(data[max(data.find(_DASHES), 0) :])
    boundaries = _BOUNDARY.finditer(text)
    for begin in boundaries:
        end = next(boundaries, None)
        if begin[1] != "BEGIN":
            raise InputError(f"The line -----BEGIN {begin[2]}----- is missing.")
        if end is None or end.groups() != ("END", begin[2]):
            raise InputError(f"The line -----END {begin[2]}----- is missing. Was the file cut?")
        yield begin[2], _unquoted(text[begin.end() : end.start()])


def pem(label: str, data: bytes, headers: str = "") -> str:
    body = base64.b64encode(data).decode()
    lines = "".join(f"{body[at : at + _LINE]}\n" for at in range(0, len(body), _LINE))
    return f"-----BEGIN {label}-----\n{headers}{lines}-----END {label}-----\n"
