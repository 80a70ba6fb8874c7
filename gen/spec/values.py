"""Reading single values of a spec as people type them."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from falconet.errors import suggestion
from falconet.secrecy import HIDDEN, could_be_secret

T = TypeVar("T", bound=int | str | bool)

LONGEST_QUOTE = 60
# A prefix names a header and an archive, which must not hide those of the C library.
RESERVED_PREFIXES = frozenset(
    """assert c complex ctype errno features fenv float g gcc inttypes limits locale m math memory
    newlib pthread setjmp signal stdarg stdbool stddef stdint stdio stdlib string strings time
    unistd wchar""".split()  # noqa: SIM905
)
MESON_TARGETS = frozenset(
    """all benchmark clean coverage dist distcheck install phony reconfigure test
    uninstall""".split()  # noqa: SIM905
)
_SIZE = re.compile(r"(0x[0-9a-f]{1,8}|\d{1,10}(?:\.\d{1,6})?)\s*(?:([km])i?)?\s*(?:b|bytes?)?")
_DURATION = re.compile(
    r"(\d{1,10}(?:\.\d{1,9})?|\.\d{1,9})\s*([mu\u00b5\u03bc]?)s(?:ec(?:onds?)?)?"
)
_FREQUENCY = re.compile(r"(\d{1,10}(?:\.\d{1,9})?)\s*(?:([kmg]?)hz)?")
SLOWEST_CLOCK_HZ, FASTEST_CLOCK_HZ = 10_000, 4_000_000_000
_COUNT = re.compile(r"(\d{1,12}(?:\.\d{1,6})?)\s*([kmg]?)")
_FEW_WORDS = re.compile(r"(?:[a-z_]{2,20}+\d{0,2}\b[ ,;]*+){2,12}")
# Much of the world writes 16.000 for sixteen thousand, and the rest 16,000. Before M, G or s, three
# decimals are usual and are taken as such. So they are in "32.768 kHz" and in the "1.234 ms" of a
# pinned spec, but there a last zero would serve no purpose in a decimal.
_THOUSANDS = re.compile(
    r"\+?([1-9]\d{0,2})[.,](\d{3})"
    r"( ?(?:ki?)? ?(?:b|bytes?)?|(?<=0) ?(?:khz|[mu\u00b5\u03bc]s(?:ec(?:onds?)?)?))"
)


class _AsWritten(float):
    """A bare TOML number such as 16.000, which would otherwise lose its zeros."""

    text: str

    def __str__(self) -> str:
        return self.text


def toml_float(text: str) -> float:
    if not _THOUSANDS.fullmatch(text):
        return float(text)
    number = _AsWritten(text)
    number.text = text
    return number


def _unambiguous(value: object) -> str:
    text = spelling(value)
    if match := _THOUSANDS.fullmatch(text):
        whole, part, _ = match.groups()
        decimal = f"{whole}.{part}".rstrip("0").rstrip(".")
        raise ValueError(
            f'"{text}" is ambiguous: its number could mean {whole}{part} or '
            f"{decimal}. Write it with no separator of thousands, and not with three decimals."
        )
    return text


def quoted(value: object) -> str:
    """A value as TOML would show it, on one short line; unless it could be a secret."""
    if _holds_secret(value):
        return HIDDEN
    text = json.dumps(value, default=str, ensure_ascii=False)
    if not text.isprintable():
        text = json.dumps(value, default=str)
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}..."


def _holds_secret(value: object) -> bool:
    if isinstance(value, dict):
        return _holds_secret([*value, *value.values()])
    if isinstance(value, list | tuple):
        numbers = [item for item in value if isinstance(item, int)]
        return could_be_secret(str(numbers)) or any(map(_holds_secret, value))
    return could_be_secret(str(value))


def printable(key: str) -> str:
    """A dotted key."""
    if any(map(could_be_secret, key.split("."))):
        return HIDDEN
    return key if key.isprintable() else quoted(key)


def spelling(value: object) -> str:
    return " ".join(str(value).split()).lower()


def listing(allowed: Iterable[object]) -> str:
    return ", ".join(map(quoted, allowed))


def choose(value: object, allowed: Sequence[T]) -> T:
    """The allowed value that `value` spells, in any letter case, quoted or not."""
    by_spelling = {spelling(choice): choice for choice in allowed}
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if spelling(value) in by_spelling:
        return by_spelling[spelling(value)]
    raise ValueError(
        f"{quoted(value)} is not allowed. Allowed: {listing(allowed)}."
        + suggestion(spelling(value)[:LONGEST_QUOTE], by_spelling)
    )


def items_of(value: object) -> list[object]:
    """A list; or one string that names its items, with commas or spaces between them."""
    # Anything but a few words stays whole, so that no message shows one part of a secret.
    if isinstance(value, str) and _FEW_WORDS.fullmatch(spelling(value)):
        return re.findall(r"\w+", value)
    return list(value) if isinstance(value, list | tuple) else [value]


def one_line(value: object) -> str:
    """Tabs and no-break spaces become plain ones. Invisible marks, which pasting brings, go."""
    text = re.sub(r"[\u00ad\u200b-\u200f\u2060\ufeff]", "", value) if isinstance(value, str) else ""
    text = re.sub(r"[^\S\n\r]", " ", text).strip()
    if not (text and text.isprintable()):
        raise ValueError(f"{quoted(value)} is not allowed. Allowed: one line of text in quotes.")
    return text


def whole_number(value: object, least: int, most: int) -> int:
    match = re.fullmatch(r"(\d{1,10})(?:\.0+)?", _unambiguous(value))
    if not match or not least <= int(match[1]) <= most:
        raise ValueError(
            f"{quoted(value)} is not allowed. Allowed: a whole number from {least} to {most}."
        )
    return int(match[1])


def unknown_key(key: str, allowed: Sequence[str]) -> str:
    return f"unknown key. Allowed: {', '.join(allowed)}." + suggestion(key[:LONGEST_QUOTE], allowed)


def c_prefix(value: object) -> str:
    """Unlike other values, a prefix keeps its letter case: C does too."""
    prefix = value.strip() if isinstance(value, str) else ""
    if not re.fullmatch(r"(?=.{1,32}$)[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*", prefix):
        raise ValueError(
            f"{quoted(value)} cannot start a C name. Allowed: up to 32 ASCII letters and digits, "
            "starting with a letter, with single underscores between them."
        )
    if prefix.lower() in RESERVED_PREFIXES:
        raise ValueError(
            f"{quoted(value)} would hide a header or archive of the C library. Choose another."
        )
    if prefix.lower() in MESON_TARGETS:
        raise ValueError(f"Meson keeps the name {quoted(value)} for itself. Choose another.")
    return prefix


def byte_size(value: object) -> int:
    """Bytes, from 16384, "0x4000", "16k", "16 KB" or "16 KiB". k is 1024 and M is 1024 k."""
    match = _SIZE.fullmatch(_unambiguous(value))
    if match:
        number = int(match[1], 16) if match[1].startswith("0x") else float(match[1])
        size = number * {None: 1, "k": 1 << 10, "m": 1 << 20}[match[2]]
        if size >= 1 and (match[2] or size == int(size)):
            return int(size)
    raise ValueError(
        f'{quoted(value)} is not a size. Allowed: a positive size such as 16384, "16 KiB", '
        '"16k" or "0x4000".'
    )


def size_text(size: int) -> str:
    """In the largest unit that keeps it exact."""
    for unit, scale in (("MiB", 1 << 20), ("KiB", 1 << 10)):
        if size % scale == 0:
            return f"{size // scale} {unit}"
    return f"{size} bytes"


def duration(value: object) -> float:
    """Seconds, from "2 s", "150 ms" or "800 us". A bare number could mean any of them."""
    match = _DURATION.fullmatch(_unambiguous(value))
    if match:
        seconds = round(float(match[1]) / {"": 1, "m": 1e3}.get(match[2], 1e6), 9)
        if seconds > 0:
            return seconds
    raise ValueError(
        f'{quoted(value)} is not a time. Allowed: a positive time with its unit, such as "2 s", '
        '"150 ms" or "800 us".'
    )


def duration_text(seconds: float) -> str:
    return f"{seconds * 1e3:.6f}".rstrip("0").rstrip(".") + " ms"


def count(value: object) -> int:
    """A number of cycles or instructions. Unlike in sizes, k is 1000 and M a million."""
    match = _COUNT.fullmatch(_unambiguous(value))
    number = round(float(match[1]) * 1000 ** " kmg".index(match[2] or " ")) if match else 0
    if number < 1:
        raise ValueError(
            f'{quoted(value)} is not a count. Allowed: a positive number such as 200000, "200 k" '
            'or "3.5 M".'
        )
    return number


def frequency(value: object) -> int:
    """Hertz, from "24 MHz", "32.768 kHz" or 24000000. A bare 24 is too slow to mean hertz."""
    match = _FREQUENCY.fullmatch(_unambiguous(value))
    hertz = round(float(match[1]) * 1000 ** " kmg".index(match[2] or " ")) if match else 0
    if not SLOWEST_CLOCK_HZ <= hertz <= FASTEST_CLOCK_HZ:
        raise ValueError(
            f"{quoted(value)} is not a clock. Allowed: a frequency with its unit, such as "
            '"24 MHz", from 10 kHz to 4 GHz.'
        )
    return hertz


def frequency_text(hertz: int) -> str:
    return f"{hertz / 1e6:.6f}".rstrip("0").rstrip(".") + " MHz"


def merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A TOML table that starts from `base`. Inner tables are merged too; lists are replaced."""
    return base | {
        key: merged(base.get(key, {}), value) if isinstance(value, dict) else value
        for key, value in changes.items()
    }
