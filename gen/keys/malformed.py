"""Why some bytes are no signature. Each cause is named only on evidence, for advice alone."""

import codecs
import re
from contextlib import suppress

from falconet.charsets import UNREADABLE, text_of
from falconet.errors import InputError
from falconet.keys import shapes, signatures
from falconet.keys.signatures import CT_TAG, GOLOMB_TAG
from falconet.keys.text import from_base64, from_hex, is_plain_text
from falconet.spec.scheme import load_scheme

_AS_BINARY = "Copy it as a binary file, or sign with --encoding hex."
# Long enough for a signature of a secure degree, in hex or base64.
_LONG_WORD = re.compile(r"[A-Za-z0-9+/_-]{800,}")


def likely_cause(data: bytes, scheme: str, degree: int) -> str:
    """One or two sentences after a space, or nothing if the bytes give no hint."""
    cause = (
        _other_content(data, scheme, degree)
        or _changed_as_text(data, scheme, degree)
        or _wrong_end(data, scheme, degree)
        or _wrong_start(data, scheme, degree)
    )
    return f" {cause}" if cause else ""


def _other_content(data: bytes, scheme: str, degree: int) -> str | None:
    if not data:
        return "It is empty."
    if is_plain_text(data):
        return _fault_in_text(text_of(data).strip(), scheme, degree)
    if degree in shapes.SECURE_DEGREES and shapes.has_shape_of_key(data):
        return "It has the header and the length of a key."
    return None


def _fault_in_text(text: str, scheme: str, degree: int) -> str:
    def spells_signature(word: str) -> bool:
        with suppress(InputError):
            return bool(_format(from_hex(word) or from_base64(word) or b"", scheme, degree))
        return False

    if spells_signature(text):
        return "It is a signature in hex or base64 that is still encoded. Was it encoded twice?"
    if any(map(spells_signature, _LONG_WORD.findall(text))):
        return "A well-formed signature stands in it among other text. Give the signature alone."
    cause = "It is text, and not a signature in hex, base64 or a C array."
    digits = "".join(text.split()).rstrip("=")
    others = re.findall(r"[^0-9A-Fa-f]", digits)
    if 0 < len(others) < len(digits) // 100:
        return f"{cause} All but {len(others)} of its characters are hex digits."
    if _LONG_WORD.fullmatch(digits) and len(digits) % 4 == 1:
        return f"{cause} No base64 has {len(digits)} characters. Was it cut?"
    if re.match(r"0{7,8}:? ", text):
        return f"{cause} It starts as a dump with offsets does. `xxd -p` writes none."
    return cause


def _changed_as_text(data: bytes, scheme: str, degree: int) -> str | None:
    # The signature's own last byte may be that of a line end.
    for count in range(1, 5):
        if not data[-count:].strip(b"\r\n") and _format(data[:-count], scheme, degree):
            return f"A line end was added after a well-formed signature. {_AS_BINARY}"
    if data.startswith(codecs.BOM_UTF8) and _format(data[3:], scheme, degree):
        return f"A byte-order mark was added before a well-formed signature. {_AS_BINARY}"
    if b"\r\n" in data and _format(data.replace(b"\r\n", b"\n"), scheme, degree):
        return f"Its line feeds were changed to CR LF, as in a text file. {_AS_BINARY}"
    # Both header bytes are ASCII, so they survive. Random bytes are never this close to UTF-8.
    text = text_of(data)
    headers = [shapes.header(tag, degree).decode() for tag in (GOLOMB_TAG, CT_TAG)]
    is_wide = data[:1] != text[:1].encode()
    is_utf8 = len(text) < len(data) * 0.8 and data == text.encode()
    is_ascii = data.isascii() and data.count(b"?") > len(data) // 4
    if text[:1] in headers and (is_wide or is_utf8 or is_ascii):
        lost = ", and some were lost" if is_ascii or UNREADABLE in text else ""
        return (
            f"Its bytes were rewritten as text{lost}, as a shell such as PowerShell does with > "
            "and |. Sign again with --out FILE, or with --encoding hex."
        )
    return None


def _wrong_end(data: bytes, scheme: str, degree: int) -> str | None:
    sizes = shapes.facts(scheme, degree)
    if data[:1] == shapes.header(CT_TAG, degree) and "ct" in load_scheme(scheme).formats:
        if _format(shapes.header(GOLOMB_TAG, degree) + data[1:], scheme, degree):
            return None
        if len(data) != sizes.ct_signature_bytes:
            return (
                f"Its header byte, {data[0]:#04x}, is that of the ct format, which has "
                f"{sizes.ct_signature_bytes} bytes."
            )
    if data[:1] != shapes.header(GOLOMB_TAG, degree):
        return None
    size, padded = signatures.compressed_size(data, scheme), sizes.padded_signature_bytes
    if size is None:
        return "It ends before its last coefficient. Was it cut?" if len(data) < padded else None
    if not signatures.is_well_formed(data[:size], scheme):
        return None
    rest = data[size:]
    if not rest:
        return f"It lacks the zeros that fill a padded signature to {padded} bytes."
    if not any(rest):
        return (
            f"It is a compressed signature of {size} bytes followed by {len(rest)} zeros. "
            f"The padded format has {padded} bytes in all."
        )
    if len(data) > padded and _format(data[:padded], scheme, degree):
        return (
            f"It is a padded signature followed by {len(data) - padded} more bytes. If they are "
            "its message, add --attached."
        )
    return f"It is a compressed signature of {size} bytes followed by {len(rest)} more bytes."


def _wrong_start(data: bytes, scheme: str, degree: int) -> str | None:
    header = shapes.header(GOLOMB_TAG, degree)
    if data[:1] == header:
        return None
    if format := _format(header + data[1:], scheme, degree):
        return (
            f"Its header byte is {data[0]:#04x}, but the rest is a {format} signature, whose "
            f"header byte is {header[0]:#04x}."
        )
    if _format(header + data, scheme, degree):
        return f"Its header byte, {header[0]:#04x}, is missing."
    # As a length field, or the tag and length of DER, would leave it.
    for start in re.finditer(re.escape(header), data[:8]):
        if _format(data[start.start() :], scheme, degree):
            return f"A well-formed signature follows its first {start.start()} bytes."
    # One byte of a shorter file, such as a seed, is not to be shown.
    is_long = len(data) > 9 * degree // 8 and degree in shapes.SECURE_DEGREES
    if is_long and data[:1] != shapes.header(CT_TAG, degree):
        return f"It starts with {data[0]:#04x}, which is no header byte of this degree."
    return None


def _format(data: bytes, scheme: str, degree: int) -> str | None:
    """The format in which these bytes are well formed."""
    if signatures.degree_of(data) != degree:
        return None
    formats = [name for name in signatures.formats_of(data) if name in load_scheme(scheme).formats]
    if formats == ["ct"] or (formats and signatures.is_well_formed(data, scheme)):
        return formats[0]
    return None
