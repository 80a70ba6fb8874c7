"""What can be signed: a message in any number of pieces, its digest, or its mu."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self, TypeAlias, runtime_checkable

from falconet.errors import InputError
from falconet.keys.errors import chosen
from falconet.keys.native import Mode
from falconet.secrecy import file_names_hidden
from falconet.spec.interface import MU_BYTES, Input
from falconet.spec.scheme import load_scheme

PIECE_BYTES = 1 << 18

# By our name: hashlib's name, the C interface's number, and the bytes of a digest.
_HASHES = {
    "sha256": ("sha256", Input.SHA256, 32),
    "sha384": ("sha384", Input.SHA384, 48),
    "sha512": ("sha512", Input.SHA512, 64),
    "sha512-256": ("sha512_256", Input.SHA512_256, 32),
    "sha3-256": ("sha3_256", Input.SHA3_256, 32),
    "sha3-384": ("sha3_384", Input.SHA3_384, 48),
    "sha3-512": ("sha3_512", Input.SHA3_512, 64),
    "shake128": ("shake_128", Input.SHAKE128, 32),
    "shake256": ("shake_256", Input.SHAKE256, 64),
}
HASHES = tuple(_HASHES)


@runtime_checkable
class _Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


Bytes: TypeAlias = bytes | bytearray | memoryview
Message: TypeAlias = Bytes | os.PathLike[str] | _Readable | Iterable[Bytes]


def as_bytes(what: str, value: object) -> bytes:
    """bytes() alone would take the number 32 for 32 zeros: a seed that anyone can guess."""
    if not isinstance(value, Bytes):
        raise TypeError(f"{what} must be bytes, not {type(value).__name__}")
    return bytes(value)


def pieces_of(message: Message) -> Iterator[bytes]:
    """A wrong type is refused at once, though nothing is read until the first piece is wanted."""
    if isinstance(message, str):
        raise TypeError("a message cannot be a str: encode it, or name a file with pathlib.Path")
    # Bytes come first, since testing for a protocol takes as long as verifying does.
    is_source = isinstance(message, bytes | os.PathLike | _Readable | Iterable)
    # A set has no order, and a mapping would give only its keys.
    if not is_source or isinstance(message, set | frozenset | dict):
        raise TypeError(
            f"a message must be bytes, a path, a file or pieces, not {type(message).__name__}"
        )
    return _pieces(message)


def _pieces(message: Message) -> Iterator[bytes]:
    if isinstance(message, bytes):
        yield message
    elif isinstance(message, bytearray | memoryview):
        view = memoryview(message).cast("B")
        yield from (bytes(view[at : at + PIECE_BYTES]) for at in range(0, len(view), PIECE_BYTES))
    elif isinstance(message, os.PathLike):
        with file_names_hidden(), Path(message).open("rb") as file:
            yield from _pieces(file)
    elif isinstance(message, _Readable):
        # A file that would block gives None, which must not pass for its end.
        while piece := as_bytes("what a message's file gives", message.read(PIECE_BYTES)):
            yield piece
    else:
        yield from (as_bytes("each piece of a message", piece) for piece in message)


@dataclass(frozen=True)
class Digest:
    """A message's digest, for FN-DSA's pre-hash mode. The signature also covers the hash's name."""

    hash: str
    data: bytes

    def __post_init__(self) -> None:
        object.__setattr__(self, "hash", chosen("hash", self.hash, HASHES))
        object.__setattr__(self, "data", as_bytes("a digest", self.data))
        size = _HASHES[self.hash][2]
        if len(self.data) != size:
            raise InputError(f"A {self.hash} digest has {size} bytes, not {len(self.data)}.")

    @classmethod
    def of(cls, hash: str, message: Message) -> Self:
        name, _, size = _HASHES[chosen("hash", hash, HASHES)]
        state = hashlib.new(name)
        for piece in pieces_of(message):
            state.update(piece)
        length = () if state.digest_size else (size,)
        return cls(hash, state.digest(*length))


@dataclass(frozen=True)
class Mu:
    """FN-DSA's message representative, which covers the public key, the context and the message."""

    data: bytes

    def __post_init__(self) -> None:
        object.__setattr__(self, "data", as_bytes("mu", self.data))
        if len(self.data) != MU_BYTES:
            raise InputError(f"Mu has {MU_BYTES} bytes, not {len(self.data)}.")


def require_modes(scheme: str) -> None:
    if not load_scheme(scheme).has_modes:
        raise InputError(
            "This is a falcon key. Falcon signs plain messages only; contexts, pre-hashing and mu "
            "belong to FN-DSA. To sign a digest as a plain message, use --bare-digest."
        )


def mode_and_pieces(
    scheme: str, message: Message | Digest | Mu, context: bytes
) -> tuple[Mode, Iterable[bytes]]:
    context = as_bytes("a context", context)
    if context or isinstance(message, Digest | Mu):
        require_modes(scheme)
    if isinstance(message, Digest):
        return Mode(_HASHES[message.hash][1], context), [message.data]
    if isinstance(message, Mu):
        if context:
            raise InputError("Mu already covers the context. Give the context when computing mu.")
        return Mode(Input.MU, context), [message.data]
    return Mode(Input.MESSAGE, context), pieces_of(message)
