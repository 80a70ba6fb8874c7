"""Falconet's TLV. Devices in the field read it: add versions and numbers, but never change one."""

import struct
from dataclasses import dataclass, replace
from typing import Self

from falconet.image.mcuboot import DamagedImageError, Image, Tlv
from falconet.keys import PublicKey, SecretKey, SignatureError, shapes, signatures
from falconet.spec.numbers import SCHEME_NUMBERS
from falconet.spec.scheme import load_scheme

TLV_TYPE = 0xFAC0
VERSION = 1

_FORMATS = {"padded": 1, "compressed": 2, "ct": 3}
_KEY_ID_BYTES = 8
# MCUboot's keys, hashes and signatures. It would believe other entries, which anyone could add.
_OTHERS_ALLOWED = frozenset((0x01, 0x02, *range(0x10, 0x13), *range(0x20, 0x26)))
_DESCRIPTOR = struct.Struct(f"<BBBB{_KEY_ID_BYTES}s")


@dataclass(frozen=True)
class Descriptor:
    """What stands before the signature in the TLV."""

    scheme: str
    format: str
    degree: int
    key_id: str  # the start of the key's fingerprint

    @classmethod
    def of(cls, key: PublicKey, format: str) -> Self:
        return cls(key.scheme, format, key.degree, key.fingerprint[: 2 * _KEY_ID_BYTES])

    @classmethod
    def decode(cls, value: bytes) -> Self:
        if len(value) < _DESCRIPTOR.size:
            raise DamagedImageError(f"The signature's TLV has only {len(value)} bytes.")
        version, scheme, format, logn, key_id = _DESCRIPTOR.unpack_from(value)
        if version != VERSION:
            raise _unknown("version", version)
        if 1 << logn not in shapes.DEGREES:
            raise _unknown("log2 of the degree", logn)
        names = _name("scheme", scheme, SCHEME_NUMBERS), _name("format", format, _FORMATS)
        if names[1] not in load_scheme(names[0]).formats:
            raise _unknown("format", format)
        return cls(*names, 1 << logn, key_id.hex())

    def encode(self) -> bytes:
        numbers = SCHEME_NUMBERS[self.scheme], _FORMATS[self.format], shapes.log_of(self.degree)
        return _DESCRIPTOR.pack(VERSION, *numbers, bytes.fromhex(self.key_id))

    def message(self, image: Image) -> list[bytes]:
        """A device spells the label from its own build, so it takes no other scheme or format."""
        label = f"Falconet/mcuboot/{self.scheme}/{self.format}\0"
        return [label.encode(), self.encode(), image.covered]

    def key_name(self) -> str:
        return f"{self.key_id} ({self.scheme}, degree {self.degree})"


def _name(what: str, number: int, numbers: dict[str, int]) -> str:
    for name in numbers:
        if numbers[name] == number:
            return name
    raise _unknown(what, number)


def _unknown(what: str, number: int) -> DamagedImageError:
    return DamagedImageError(
        f"TLV {TLV_TYPE:#06x} has an unknown {what}, {number}. It is damaged, or comes from a "
        "later Falconet or from another tool."
    )


def _require_no_unsigned_claims(image: Image) -> None:
    for entry in image.unprotected:
        if entry.type != TLV_TYPE and entry.type not in _OTHERS_ALLOWED:
            raise DamagedImageError(
                f"TLV {entry.type:#06x} is in the unprotected area, which no signature covers. "
                "Only keys, hashes and signatures may be there."
            )


def signature_in(image: Image) -> tuple[Descriptor, bytes] | None:
    values = [entry.value for entry in image.unprotected if entry.type == TLV_TYPE]
    if len(values) > 1:
        raise DamagedImageError(f"The image has {len(values)} Falconet signatures; one is allowed.")
    return (Descriptor.decode(values[0]), values[0][_DESCRIPTOR.size :]) if values else None


def signed(image: Image, key: SecretKey, *, format: str, seed: bytes | None, signer: str) -> Image:
    """With our TLV last, in place of any earlier one. Every other TLV stays."""
    _require_no_unsigned_claims(image)
    descriptor = Descriptor.of(key.public_key, signatures.format_named(key.scheme, format))
    signature = key.sign(descriptor.message(image), format=format, seed=seed, signer=signer)
    others = (entry for entry in image.unprotected if entry.type != TLV_TYPE)
    return replace(image, unprotected=(*others, Tlv(TLV_TYPE, descriptor.encode() + signature)))


def verified(image: Image, key: PublicKey, *, format: str | None) -> Descriptor:
    """Raises SignatureError or DamagedImageError. With `format`, only that one is accepted."""
    wanted = None if format is None else signatures.format_named(key.scheme, format)
    _require_no_unsigned_claims(image)
    found = signature_in(image)
    if found is None:
        raise SignatureError("The image has no Falconet signature. falconet image sign adds one.")
    descriptor, signature = found
    expected = Descriptor.of(key, descriptor.format)
    if descriptor != expected:
        raise SignatureError(
            f"The image names the key {descriptor.key_name()}, not {expected.key_name()}."
        )
    try:
        key.verify(signature, descriptor.message(image), format=descriptor.format)
    except SignatureError:
        raise SignatureError(
            "The signature is not valid: it or the image has changed since signing."
        ) from None
    if wanted not in (None, descriptor.format):
        raise SignatureError(
            f"The signature is in the {descriptor.format} format, not the {wanted} one."
        )
    image.check_hashes()
    return descriptor
