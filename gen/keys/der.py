"""Falcon keys in ASN.1: SubjectPublicKeyInfo, both dialects of PKCS#8, and X.509 certificates."""

from contextlib import suppress
from typing import Any

from pyasn1.codec.der import decoder, encoder
from pyasn1.error import PyAsn1Error
from pyasn1.type import tag, univ

from falconet.errors import InputError
from falconet.keys import shapes
from falconet.keys.errors import InvalidKeyError
from falconet.keys.oids import OIDS
from falconet.keys.pair import PublicKey, SecretKey
from falconet.keys.raw import falcon_pair
from falconet.keys.shapes import FALCON, PUBLIC_TAG, SECRET_TAG

_SEQUENCE, _INTEGER, _BIT_STRING, _OCTET_STRING = b"\x30", b"\x02", b"\x03", b"\x04"
_CERTIFICATE_TAGS = [_SEQUENCE, _SEQUENCE, _BIT_STRING]
_CERTIFICATE_VERSION = b"\xa0"
_ANY_SEQUENCE = univ.SequenceOf(componentType=univ.Any())
# Serial number, signature algorithm, issuer, validity and subject come first.
_KEY_IN_CERTIFICATE = 5
# A BIT STRING by the standard, but read as plain bytes: wolfSSL leaves out its first byte.
_PKCS8_PUBLIC_KEY = univ.OctetString().subtype(
    implicitTag=tag.Tag(tag.tagClassContext, tag.tagFormatSimple, 1)
)
_MALFORMED = "The DER is malformed or cut short."

ENCRYPTED = "The key is encrypted. Falconet reads only keys without a password; decrypt it first."


def decode_der(data: bytes) -> tuple[PublicKey | SecretKey, str, str]:
    """The key, the name of its container, and its algorithm's identifier."""
    members, rest = _first_value(data, _ANY_SEQUENCE)
    fields = list(map(bytes, members))
    tags = [field[:1] for field in fields]
    # OpenSSL appends what a certificate is trusted for, as one more SEQUENCE.
    if rest[:1] == _SEQUENCE and tags == _CERTIFICATE_TAGS and _is_trust_data(rest):
        rest = b""
    _require_end(rest)
    if tags == [_SEQUENCE, _BIT_STRING]:
        return _public(fields, "spki")
    if tags == _CERTIFICATE_TAGS:
        signed = [field for field in _fields(fields[0]) if field[:1] != _CERTIFICATE_VERSION]
        if len(signed) > _KEY_IN_CERTIFICATE:
            return _public(_fields(signed[_KEY_IN_CERTIFICATE]), "certificate")
    if tags[:3] == [_INTEGER, _SEQUENCE, _OCTET_STRING]:
        return _secret(fields)
    if tags == [_SEQUENCE, _OCTET_STRING]:
        raise InputError(ENCRYPTED)
    raise InputError("This DER is not a SubjectPublicKeyInfo, a PKCS#8 key or a certificate.")


def encode_der(key: PublicKey | SecretKey, dialect: str, oid_family: str) -> bytes:
    if key.scheme != FALCON:
        raise InputError(
            f"FN-DSA has no object identifier yet, so a key of {key.scheme} has no DER or PEM "
            "form. Use the falconet, raw or hex encoding."
        )
    if key.degree not in OIDS[oid_family]:
        raise InputError(f"Degree {key.degree} has no object identifier, so no DER or PEM form.")
    algorithm = _sequence(univ.ObjectIdentifier(OIDS[oid_family][key.degree]))
    if isinstance(key, PublicKey):
        return _encoded(_sequence(algorithm, univ.BitString.fromOctetString(key.data)))
    if dialect == "oqs":
        inner = univ.OctetString(key.data + key.public_key.data)
    else:
        body, size = key.data[1:], _small_bytes(key.degree)
        basis = map(univ.OctetString, (body[:size], body[size : 2 * size], body[2 * size :]))
        public = _sequence(univ.OctetString(key.public_key.data[1:]))
        inner = _sequence(univ.Integer(0), *basis, public)
    return _encoded(_sequence(univ.Integer(0), algorithm, univ.OctetString(_encoded(inner))))


def _public(fields: list[bytes], container: str) -> tuple[PublicKey, str, str]:
    if len(fields) != 2:
        raise InputError(_MALFORMED)
    oid, degree = _algorithm(fields[0])
    data = _raw_public_key(_bits(fields[1]), degree)
    _require_header(data, PUBLIC_TAG, degree)
    if not shapes.is_public_key(data, FALCON):
        raise InvalidKeyError("The identifier is Falcon's, but this is no valid falcon public key.")
    return PublicKey(FALCON, data), container, oid


def _raw_public_key(data: bytes, degree: int) -> bytes:
    """h comes with or without its header: bare, in an OCTET STRING, or in a SEQUENCE of that."""
    size = shapes.facts(FALCON, degree).public_key_bytes
    if len(data) > size and data[:1] == _SEQUENCE and len(members := _fields(data)) == 1:
        data = members[0]
    if len(data) > size and data[:1] == _OCTET_STRING:
        data = _octets(data)
    return shapes.header(PUBLIC_TAG, degree) + data if len(data) == size - 1 else data


def _is_trust_data(data: bytes) -> bool:
    """A second certificate or key has a BIT STRING or an INTEGER among its members."""
    return not {field[:1] for field in _fields(data)} & {_BIT_STRING, _INTEGER}


def _secret(fields: list[bytes]) -> tuple[SecretKey, str, str]:
    if _value(fields[0], univ.Integer()) not in (0, 1):
        raise InputError("The PKCS#8 key has an unknown version.")
    oid, degree = _algorithm(fields[1])
    inner = _octets(fields[2])
    if inner[:1] == _SEQUENCE:
        dialect, (secret, public) = "bouncycastle", _bouncy_castle(inner, degree)
    else:
        joined = _octets(inner) if inner[:1] == _OCTET_STRING else inner
        at = shapes.facts(FALCON, degree).secret_key_bytes
        dialect, secret, public = "oqs", joined[:at], joined[at:] or None
    _require_header(secret, SECRET_TAG, degree)
    key = falcon_pair(secret, public)
    for field in fields[3:]:
        if field[:1] == b"\x81":
            content = bytes(_value(field, _PKCS8_PUBLIC_KEY))
            # Without its header, a key may itself start with the zero that counts unused bits.
            if content != key.public_key.data[1:]:
                falcon_pair(secret, _raw_public_key(content.removeprefix(b"\0"), degree))
    return key, f"pkcs8-{dialect}", oid


def _bouncy_castle(inner: bytes, degree: int) -> tuple[bytes, bytes | None]:
    """SEQUENCE { 0, f, g, F, SEQUENCE { h } }, without header bytes."""
    fields = _fields(inner)
    if len(fields) not in (4, 5) or _value(fields[0], univ.Integer()) != 0:
        raise InputError("The PKCS#8 key is in neither oqs-provider's nor Bouncy Castle's dialect.")
    basis = [_octets(field) for field in fields[1:4]]
    if list(map(len, basis)) != [_small_bytes(degree), _small_bytes(degree), degree]:
        raise InvalidKeyError(f"The key's f, g and F have the wrong lengths for degree {degree}.")
    public = None
    if len(fields) == 5:
        public = shapes.header(PUBLIC_TAG, degree) + b"".join(map(_octets, _fields(fields[4])))
    return shapes.header(SECRET_TAG, degree) + b"".join(basis), public


def _algorithm(field: bytes) -> tuple[str, int]:
    parts = _fields(field)
    if not parts:
        raise InputError(_MALFORMED)
    arcs = _value(parts[0], univ.ObjectIdentifier())
    if len(parts[0]) > 64:
        raise InputError(_MALFORMED)
    for family in OIDS.values():
        for degree, oid in family.items():
            if oid == str(arcs):
                if parts[1:] not in ([], [_encoded(univ.Null(""))]):
                    raise InputError("The key's algorithm has parameters; Falcon's has none.")
                return oid, degree
    raise InputError(f"This is not a Falcon key: its algorithm is {arcs}.")


def _require_header(data: bytes, header_tag: int, degree: int) -> None:
    if data[:1] != shapes.header(header_tag, degree):
        raise InvalidKeyError(
            f"The identifier says degree {degree}, but the key's header does not."
        )


def _small_bytes(degree: int) -> int:
    return shapes.facts(FALCON, degree).fg_bits * degree // 8


def _first_value(data: bytes, kind: Any) -> tuple[Any, bytes]:
    # On absurd lengths, pyasn1 lets Python's own errors through.
    with suppress(PyAsn1Error, ArithmeticError, LookupError, MemoryError, TypeError, ValueError):
        value, rest = decoder.decode(data, asn1Spec=kind)
        return value, bytes(rest)
    # Raised out here, since pyasn1's own exception may hold the bytes of a secret key.
    raise InputError(_MALFORMED)


def _value(data: bytes, kind: Any) -> Any:
    value, rest = _first_value(data, kind)
    _require_end(rest)
    return value


def _require_end(rest: bytes) -> None:
    if rest:
        raise InputError(f"The DER is followed by {len(rest)} more bytes.")


def _fields(data: bytes) -> list[bytes]:
    """The encodings of a SEQUENCE's members. One level at a time, so that depth costs nothing."""
    return [bytes(field) for field in _value(data, _ANY_SEQUENCE)]


def _octets(data: bytes) -> bytes:
    return bytes(_value(data, univ.OctetString()))


def _bits(data: bytes) -> bytes:
    bits = _value(data, univ.BitString())
    if len(bits) % 8:
        raise InputError(_MALFORMED)
    return bytes(bits.asOctets())


def _sequence(*members: Any) -> Any:
    sequence = univ.Sequence()
    for position, member in enumerate(members):
        sequence.setComponentByPosition(position, member)
    return sequence


def _encoded(value: Any) -> bytes:
    return bytes(encoder.encode(value))
