"""Public and secret keys, and what they do. Both are immutable, so threads may share them."""

import hashlib
import hmac
import secrets
from dataclasses import InitVar, dataclass, field
from typing import Self

from falconet.errors import InputError
from falconet.keys import loader, shapes, signatures
from falconet.keys.errors import InvalidKeyError, SignatureError, chosen
from falconet.keys.malformed import likely_cause
from falconet.keys.messages import Digest, Message, Mu, as_bytes, mode_and_pieces, require_modes
from falconet.spec.interface import MIN_SEED_BYTES, Status
from falconet.spec.scheme import SCHEME_NAMES, load_scheme

KEYGEN_METHODS = ("reference", "lean")
_FRESH_SEED_BYTES = 48


@dataclass(frozen=True, repr=False)
class PublicKey:
    """`data` is the raw key with its header byte, as the C interface takes it."""

    scheme: str
    data: bytes
    insecure: InitVar[bool] = field(default=False, kw_only=True)

    def __post_init__(self, insecure: bool) -> None:
        object.__setattr__(self, "scheme", shapes.scheme_named(self.scheme))
        object.__setattr__(self, "data", as_bytes("a key", self.data))
        if not shapes.is_public_key(self.data, self.scheme):
            fitting = [name for name in SCHEME_NAMES if shapes.is_public_key(self.data, name)]
            raise InvalidKeyError(
                f"This is not a valid {self.scheme} public key."
                + "".join(
                    f" Its values are in range only if they are packed from the "
                    f"{shapes.packing(name)} end of each byte. If it was made for {name}, which "
                    f"packs them so, --scheme {name} would fit."
                    for name in fitting
                )
            )
        shapes.require_secure(self.degree, insecure)

    def __repr__(self) -> str:
        return f"<PublicKey {self.scheme} {self.degree} {self.fingerprint[:16]}>"

    @property
    def degree(self) -> int:
        return 1 << (self.data[0] - shapes.PUBLIC_TAG)

    @property
    def fingerprint(self) -> str:
        """SHA-256 of the raw key, in hex."""
        return hashlib.sha256(self.data).hexdigest()

    def verify(
        self,
        signature: bytes,
        message: Message | Digest | Mu,
        *,
        format: str | None = None,
        context: bytes = b"",
    ) -> str:
        """Return the signature's format, or raise SignatureError.

        With `format`, only that one is accepted, as on a device.
        """
        signature = as_bytes("a signature", signature)
        wanted = None if format is None else signatures.format_named(self.scheme, format)
        mode, pieces = mode_and_pieces(self.scheme, message, context)
        allowed = load_scheme(self.scheme).formats
        possible = [name for name in signatures.formats_of(signature) if name in allowed]
        if not possible or signatures.degree_of(signature) != self.degree:
            raise self._refusal(signature, Status.SIGNATURE_FORMAT)
        found = wanted if wanted in possible else possible[0]
        library = loader.verifier(self.scheme, self.degree, found)
        status = library.verify(signature, pieces, mode, self.data)
        if status != Status.OK:
            raise self._refusal(signature, status)
        if wanted not in (None, found):
            raise SignatureError(
                f"The signature is in the {found} format, not the {wanted} one. "
                f"--format {found} would fit.",
                fitting_format=found,
            )
        return found

    def mu(self, message: Message | Digest, *, context: bytes = b"") -> Mu:
        """FN-DSA only: all that a signer needs to know of the message."""
        mode, pieces = mode_and_pieces(self.scheme, message, context)
        require_modes(self.scheme)
        return Mu(loader.verifier(self.scheme, self.degree).mu(pieces, mode, self.data))

    def _refusal(self, signature: bytes, status: Status) -> SignatureError:
        degree, scheme = signatures.degree_of(signature), signatures.likely_scheme(signature)
        if scheme not in (None, self.scheme):
            return SignatureError(
                f"The key is of {self.scheme}, but the signature looks like one of {scheme}. "
                f"Only a key of {scheme}, degree {degree}, would fit.",
                fitting_scheme=scheme,
            )
        if status == Status.SIGNATURE_MISMATCH:
            covered = "message" if self.scheme == shapes.FALCON else "message, context, pre-hash"
            return SignatureError(f"The signature does not belong to this {covered} and key.")
        if signatures.formats_of(signature) and degree != self.degree:
            return SignatureError(
                f"The signature is of degree {degree}, but the key is of degree {self.degree}."
            )
        return SignatureError(
            f"The signature ({len(signature)} bytes) is malformed: it is in no format of "
            f"{self.scheme}, degree {self.degree}."
            + likely_cause(signature, self.scheme, self.degree)
        )


@dataclass(frozen=True, repr=False, eq=False)
class SecretKey:
    """`data` is the raw key with its header byte, as the C interface takes it."""

    scheme: str
    data: bytes
    insecure: InitVar[bool] = field(default=False, kw_only=True)
    public_key: PublicKey = field(init=False)

    def __post_init__(self, insecure: bool) -> None:
        object.__setattr__(self, "scheme", shapes.scheme_named(self.scheme))
        object.__setattr__(self, "data", as_bytes("a key", self.data))
        degree = shapes.degree_in_header(self.data, shapes.SECRET_TAG)
        invalid = f"This is not a valid {self.scheme} secret key."
        if degree is None or len(self.data) != shapes.facts(self.scheme, degree).secret_key_bytes:
            raise InvalidKeyError(f"{invalid} Its header byte or its length is wrong.")
        shapes.require_secure(degree, insecure)
        try:
            public = loader.key_reader(self.scheme, degree).public_key(self.data)
        except InvalidKeyError as error:
            raise InvalidKeyError(f"{invalid} {error}") from None
        object.__setattr__(self, "public_key", PublicKey(self.scheme, public, insecure=insecure))

    def __repr__(self) -> str:
        return f"<SecretKey {self.scheme} {self.degree} {self.public_key.fingerprint[:16]}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SecretKey) and hmac.compare_digest(self.data, other.data)

    def __hash__(self) -> int:
        return hash(self.public_key)

    @classmethod
    def generate(
        cls,
        scheme: str,
        degree: int = 512,
        *,
        seed: bytes | None = None,
        keygen: str = "reference",
        insecure: bool = False,
    ) -> Self:
        """From the system's randomness; or from a seed, which gives the key that a device makes."""
        scheme, degree = shapes.scheme_named(scheme), chosen("degree", degree, shapes.DEGREES)
        shapes.require_secure(degree, insecure)
        method = chosen("keygen", keygen, KEYGEN_METHODS)
        if method == "reference":
            method = load_scheme(scheme).keygen_methods[0]
        seed = _given_or_fresh(seed)
        data = loader.key_generator(scheme, degree, method).keygen(seed)
        return cls(scheme, data, insecure=insecure)

    @property
    def degree(self) -> int:
        return self.public_key.degree

    def check(self) -> None:
        """Raise InvalidKeyError unless the key satisfies the NTRU equation and both norm bounds."""
        loader.signer(self.scheme, self.degree).check(self.data)

    def sign(
        self,
        message: Message | Digest | Mu,
        *,
        format: str = "padded",
        context: bytes = b"",
        seed: bytes | None = None,
        signer: str = shapes.DEFAULT_SIGNER,
    ) -> bytes:
        """A seed makes the signature repeatable. Using one again with this key is safe."""
        format, seed = signatures.format_named(self.scheme, format), _given_or_fresh(seed)
        mode, pieces = mode_and_pieces(self.scheme, message, context)
        library = loader.signer(self.scheme, self.degree, format, signer)
        return library.sign(pieces, mode, self.data, seed)


def _given_or_fresh(seed: bytes | None) -> bytes:
    if seed is None:
        return secrets.token_bytes(_FRESH_SEED_BYTES)
    seed = as_bytes("a seed", seed)
    if len(seed) < MIN_SEED_BYTES:
        raise InputError(f"The seed has {len(seed)} bytes; it needs at least {MIN_SEED_BYTES}.")
    return seed
