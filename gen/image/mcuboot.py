"""MCUboot's image format: header, body, protected TLVs, unprotected TLVs, and perhaps padding."""

import hashlib
import io
import struct
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple, Self

from falconet.errors import InputError

LARGEST_FILE = 256 << 20
_PIECE_BYTES = 1 << 18

_MAGIC = (0x96F3B83D).to_bytes(4, "little")
# Magic, load address, header size, protected size, body size, flags, version, padding.
_HEADER = struct.Struct("<4sIHHIIBBHI4x")
# An area starts with its magic and whole size; an entry with its type and its value's length.
_TAG = struct.Struct("<HH")
_PROTECTED_MAGIC = 0x6908
_UNPROTECTED_MAGIC = 0x6907
_LARGEST_AREA = 0xFFFF
_HASHES = {0x10: "sha256", 0x11: "sha384", 0x12: "sha512"}
_REWRITTEN_FLAGS = {"encrypted": 0x00C, "compressed": 0xE00}

_OTHER_FILES = {
    _MAGIC[::-1]: "This image is big-endian. Only little-endian images are supported.",
    b"\x7fELF": "This is an ELF file. Make a binary with objcopy, then an image with imgtool sign.",
    b":": "This looks like Intel HEX. Give imgtool sign an output name that ends in .bin.",
    b"": "This is not an MCUboot image: its magic number is missing. Make one with imgtool sign.",
}


class DamagedImageError(InputError):
    """It starts as an image does, but contradicts itself."""


class Tlv(NamedTuple):
    type: int
    value: bytes


@dataclass(frozen=True)
class Image:
    covered: bytes  # header, body and protected TLVs: what hashes and signatures cover
    unprotected: tuple[Tlv, ...]
    tail: bytes  # whatever follows in the file
    flags: int
    version: str

    @classmethod
    def read(cls, file: BinaryIO) -> Self:
        data = file.read(len(_MAGIC))
        if data != _MAGIC:
            raise InputError(
                next(why for start, why in _OTHER_FILES.items() if data.startswith(start))
            )
        data = _with_rest(data, file)

        _require(data, _HEADER.size, "header")
        _, _, header_size, protected_size, body_size, flags, *version = _HEADER.unpack_from(data)
        if header_size < _HEADER.size:
            raise DamagedImageError(
                f"The header says it has {header_size} bytes; the least is {_HEADER.size}."
            )
        at = header_size + body_size
        _require(data, at, "body")
        if protected_size:
            _, size = _area(data, at, _PROTECTED_MAGIC, "protected TLV area")
            if size != protected_size:
                raise DamagedImageError(
                    f"The protected TLV area has {size} bytes; the header says {protected_size}."
                )
            at += size
        entries, size = _area(data, at, _UNPROTECTED_MAGIC, "TLV area")
        return cls(data[:at], entries, data[at + size :], flags, "{}.{}.{}+{}".format(*version))

    def check_hashes(self) -> None:
        for entry in self.unprotected:
            name = _HASHES.get(entry.type)
            if name and hashlib.new(name, self.covered).digest() != entry.value:
                raise DamagedImageError(
                    f"The image does not match its {name} TLV: it changed after imgtool made it."
                )

    def require_installed_as_it_is(self) -> None:
        for name, mask in _REWRITTEN_FLAGS.items():
            if self.flags & mask:
                raise InputError(
                    f"The image is {name}. MCUboot rewrites such an image as it installs it, so "
                    "the signature would no longer hold."
                )

    def content(self) -> bytes:
        """The image without its tail."""
        size = _TAG.size + sum(_TAG.size + len(entry.value) for entry in self.unprotected)
        if size > _LARGEST_AREA:
            raise InputError(f"The TLV area would have {size} bytes; {_LARGEST_AREA} is the most.")
        entries = (_TAG.pack(type, len(value)) + value for type, value in self.unprotected)
        return b"".join([self.covered, _TAG.pack(_UNPROTECTED_MAGIC, size), *entries])


def _with_rest(start: bytes, file: BinaryIO) -> bytes:
    """Read in pieces, since a single read would first allocate all that the limit allows."""
    too_large = InputError(f"An image may have at most {LARGEST_FILE >> 20} MiB.")
    if file.seekable():
        at = file.tell()
        if len(start) + file.seek(0, io.SEEK_END) - at > LARGEST_FILE:
            raise too_large
        file.seek(at)
    data = io.BytesIO()
    data.write(start)
    while piece := file.read(_PIECE_BYTES):
        data.write(piece)
        if data.tell() > LARGEST_FILE:
            raise too_large
    return data.getvalue()


def _require(data: bytes, end: int, what: str) -> None:
    if end > len(data):
        raise DamagedImageError(
            f"The {what} would end at byte {end}, but the file has {len(data)}: it is truncated, "
            "or a length in it is wrong."
        )


def _area(data: bytes, start: int, magic: int, what: str) -> tuple[tuple[Tlv, ...], int]:
    """The entries, which must fill the area exactly, and the area's size."""
    _require(data, start + _TAG.size, what)
    found, size = _TAG.unpack_from(data, start)
    if found != magic:
        raise DamagedImageError(f"There is no {what} at byte {start}, where the header puts it.")
    at, end = start + _TAG.size, start + size
    _require(data, end, what)
    entries = []
    while at + _TAG.size <= end:
        type, length = _TAG.unpack_from(data, at)
        at += _TAG.size + length
        entries.append(Tlv(type, data[at - length : at]))
    if at != end:
        raise DamagedImageError(f"The entries of the {what} do not add up to its {size} bytes.")
    return tuple(entries), size
