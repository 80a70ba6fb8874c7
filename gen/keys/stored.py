"""Expanded and prepared keys: the C library's own structs, as users keep them in files and flash.

The library only accepts those of its own signer and revision. This module reads any, so that the
key inside an outdated one is not lost. docs/keys.md gives the layout.
"""

import hmac
import struct
from collections.abc import Mapping
from dataclasses import InitVar, dataclass, field
from typing import Self

from falconet.errors import InputError
from falconet.keys import loader, shapes
from falconet.keys.errors import InvalidKeyError, require_type
from falconet.keys.messages import as_bytes
from falconet.keys.pair import PublicKey, SecretKey
from falconet.spec.scheme import load_scheme
from falconet.tables.ntt import inverse_twiddles

# plan.identity is imported where it is used: it loads the planner, which most commands do without.
_EXPANDED_MAGIC = b"FNXK"
_PREPARED_MAGIC = b"FNPK"
_HEADER = struct.Struct("<2I4B3I")
_DIGEST_BYTES = 64
_WORD = 0xFFFFFFFF


@dataclass(frozen=True, repr=False, eq=False)
class ExpandedKey:
    """A falconet_expanded_key. It holds the secret key, and is as secret."""

    data: bytes
    insecure: InitVar[bool] = field(default=False, kw_only=True)
    secret_key: SecretKey = field(init=False)
    signer: str = field(init=False)
    revision: int = field(init=False)

    def __post_init__(self, insecure: bool) -> None:
        from falconet.spec import numbers

        object.__setattr__(self, "data", as_bytes("a key", self.data))
        scheme, degree, signer, revision = _open(self.data, _EXPANDED_MAGIC, "expanded")
        size = shapes.facts(scheme, degree).secret_key_bytes
        inside = self.data[_HEADER.size + _DIGEST_BYTES :][:size]
        object.__setattr__(self, "secret_key", SecretKey(scheme, inside, insecure=insecure))
        object.__setattr__(self, "signer", _name(numbers.SIGNER_NUMBERS, signer) or str(signer))
        object.__setattr__(self, "revision", revision)

    def __repr__(self) -> str:
        return f"<ExpandedKey {self.signer}/{self.revision} of {self.secret_key!r}>"

    @classmethod
    def of(cls, key: SecretKey, *, signer: str = shapes.DEFAULT_SIGNER) -> Self:
        require_type("key", key, SecretKey)
        data = loader.signer(key.scheme, key.degree, signer=signer).expand(key.data)
        return cls(data, insecure=True)

    @property
    def public_key(self) -> PublicKey:
        return self.secret_key.public_key

    @property
    def is_current(self) -> bool:
        """Whether the libraries that this Falconet builds with that signer accept it."""
        from falconet.spec import numbers

        return numbers.SIGNER_REVISIONS.get(self.signer) == self.revision

    def check(self) -> None:
        """Raise InvalidKeyError unless expanding the key inside gives these very bytes."""
        self.secret_key.check()
        if not self.is_current:
            raise InvalidKeyError(
                f"The secret key is sound, but was expanded for signer {self.signer}/"
                f"{self.revision}, which this Falconet does not build. Run `falconet key expand`."
            )
        if not hmac.compare_digest(self.data, self.of(self.secret_key, signer=self.signer).data):
            raise InvalidKeyError("The expanded key's tree is not that of the secret key inside.")


@dataclass(frozen=True, repr=False, eq=False)
class PreparedKey:
    """A falconet_prepared_key."""

    data: bytes
    insecure: InitVar[bool] = field(default=False, kw_only=True)
    public_key: PublicKey = field(init=False)

    def __post_init__(self, insecure: bool) -> None:
        object.__setattr__(self, "data", as_bytes("a key", self.data))
        scheme, degree, _, _ = _open(self.data, _PREPARED_MAGIC, "prepared")
        if len(self.data) != _HEADER.size + 2 * degree + _DIGEST_BYTES:
            raise InvalidKeyError(f"The prepared key has the wrong length for degree {degree}.")
        q = load_scheme(scheme).q
        slots = [slot % q for slot in struct.unpack_from(f"<{degree}H", self.data, _HEADER.size)]
        residues = slots if load_scheme(scheme).has_modes else _inverse_ntt(slots, q)
        key = PublicKey(scheme, shapes.packed_public_key(residues, scheme), insecure=insecure)
        # Otherwise the key that we report might not be the one that a device verifies with.
        if loader.verifier(scheme, degree).prepare(key.data) != self.data:
            raise InvalidKeyError("The prepared key is not that of any public key.")
        object.__setattr__(self, "public_key", key)

    def __repr__(self) -> str:
        return f"<PreparedKey of {self.public_key!r}>"

    @classmethod
    def of(cls, key: PublicKey) -> Self:
        require_type("key", key, PublicKey)
        return cls(loader.verifier(key.scheme, key.degree).prepare(key.data), insecure=True)


def stored_type(data: bytes) -> type[ExpandedKey] | type[PreparedKey] | None:
    if data.startswith(_EXPANDED_MAGIC):
        return ExpandedKey
    return PreparedKey if data.startswith(_PREPARED_MAGIC) else None


def _open(data: bytes, magic: bytes, kind: str) -> tuple[str, int, int, int]:
    """Test header and checksum. Returns the scheme, the degree, the signer and its revision."""
    from falconet.plan import identity
    from falconet.spec import numbers

    if len(data) < _HEADER.size or not data.startswith(magic):
        raise InvalidKeyError(f"The {kind} key's header is missing or cut short.")
    _, version, logn, number, signer, revision, length, *checksum = _HEADER.unpack_from(data)
    if version != identity.STORED_VERSION:
        raise InputError(
            f"The {kind} key has format version {version}; this Falconet reads version "
            f"{identity.STORED_VERSION}."
        )
    scheme = _name(numbers.SCHEME_NUMBERS, number)
    if scheme is None or 1 << logn not in shapes.DEGREES:
        raise InputError(f"The {kind} key is of a scheme or degree unknown to this Falconet.")
    if length != len(data) or length % 8:
        raise InvalidKeyError(f"The {kind} key has {len(data)} bytes; its header says {length}.")
    if _checksum(data, identity.CHECKSUM_FACTOR, identity.CHECKSUM_LANES) != checksum:
        raise InvalidKeyError(f"The {kind} key is damaged: its checksum does not match.")
    return scheme, 1 << logn, signer, revision


def _name(numbers: Mapping[str, int], number: int) -> str | None:
    return next((name for name in numbers if numbers[name] == number), None)


def _checksum(data: bytes, factor: int, lanes: int) -> list[int]:
    def step(mixed: int, word: int) -> int:
        return (word ^ (mixed << 15 | mixed >> 17)) * factor & _WORD

    words = [word for (word,) in struct.iter_unpack("<I", data[_HEADER.size :])]
    mixed, total = len(data), 0
    for lane in range(lanes):
        m = len(data) + lane
        for word in words[lane::lanes]:
            m = step(m, word)
            total = total + m & _WORD
        mixed = step(mixed, m)
    return [mixed, total]


def _inverse_ntt(slots: list[int], q: int) -> list[int]:
    n = len(slots)
    values, twiddles = list(slots), inverse_twiddles(q, shapes.log_of(n))
    for half in (1 << level for level in range(shapes.log_of(n))):
        for block, start in enumerate(range(0, n, 2 * half)):
            twiddle = twiddles[n // (2 * half) + block]
            for at in range(start, start + half):
                x, y = values[at], values[at + half]
                values[at], values[at + half] = (x + y) % q, (x - y) * twiddle % q
    return [value * pow(n, -1, q) % q for value in values]
