"""The C interface of one host build, through ctypes.

Every call has its own work area and releases the interpreter's lock, so threads run side by side.
"""

import ctypes
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from falconet.errors import CheckError, FalconetError, InputError
from falconet.keys.errors import InvalidKeyError
from falconet.spec.interface import MU_BYTES, Input, Status

_ERRORS: dict[Status, type[FalconetError]] = {
    Status.PUBLIC_KEY: InvalidKeyError,
    Status.SECRET_KEY: InvalidKeyError,
    Status.KEY_INCONSISTENT: InvalidKeyError,
    Status.KEY_HASH: InvalidKeyError,
    Status.KEY_RANGE: InvalidKeyError,
    Status.SEED_LENGTH: InputError,
    Status.MODE: InputError,
    Status.CONTEXT_LENGTH: InputError,
    Status.DIGEST_LENGTH: InputError,
}
_VERDICTS = (Status.OK, Status.SIGNATURE_FORMAT, Status.SIGNATURE_MISMATCH)


@dataclass(frozen=True)
class Mode:
    input: Input
    context: bytes


class _CMode(ctypes.Structure):
    _fields_ = (
        ("input", ctypes.c_int),
        ("context", ctypes.c_char_p),
        ("context_len", ctypes.c_size_t),
    )


class _Buffer:
    """Memory for C to write, aligned for the interface's structs."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._as_parameter_ = (ctypes.c_uint64 * -(-size // 8))()

    def __bytes__(self) -> bytes:
        return ctypes.string_at(self._as_parameter_, self._size)

    def take_secret(self) -> bytes:
        secret = bytes(self)
        ctypes.memset(self._as_parameter_, 0, self._size)
        return secret


class NativeLibrary:
    def __init__(self, program: Path) -> None:
        """Raises CheckError unless the loaded file passes its known answers."""
        self._library = ctypes.CDLL(str(program))
        # See build/host.py.
        sizes = ctypes.c_char_p.in_dll(self._library, "falconet_sizes_as_json").value
        self._sizes: dict[str, int] = json.loads(sizes or b"")
        # The self-test's work area holds some of these buffers, and none twice.
        self._call("self_test", _Buffer(sum(self._sizes.values())))

    def keygen(self, seed: bytes) -> bytes:
        pk, sk, work = self._buffers("public_key", "secret_key", "keygen_work")
        self._call("keygen", pk, sk, seed, work)
        return sk.take_secret()

    def public_key(self, sk: bytes) -> bytes:
        pk, work = self._buffers("public_key", "key_work")
        self._call("public_key", pk, sk, work)
        return bytes(pk)

    def check(self, sk: bytes) -> None:
        self._call("check_secret_key", sk, *self._buffers("sign_work"))

    def expand(self, sk: bytes) -> bytes:
        key, work = self._buffers("expanded_key", "sign_expanded_work")
        self._call("expand_key", key, sk, work)
        return key.take_secret()

    def prepare(self, pk: bytes) -> bytes:
        key, work = self._buffers("prepared_key", "verify_work")
        self._call("prepare_key", key, pk, work)
        return bytes(key)

    def sign(self, pieces: Iterable[bytes], mode: Mode, sk: bytes, seed: bytes) -> bytes:
        signature, stream, work = self._buffers("signature", "stream", "sign_work")
        length = ctypes.c_size_t()
        self._call("sign_init", stream, mode, sk, seed)
        for piece in pieces:
            self._call("sign_update", stream, piece)
        self._call("sign_final", signature, ctypes.byref(length), stream, sk, seed, work)
        return bytes(signature)[: length.value]

    def verify(self, signature: bytes, pieces: Iterable[bytes], mode: Mode, pk: bytes) -> Status:
        """OK, SIGNATURE_FORMAT or SIGNATURE_MISMATCH. Other failures are raised."""
        (work,) = self._buffers("verify_work")
        status = self._call("verify_init", work, signature, mode, pk, allowed=_VERDICTS)
        if status != Status.OK:
            return status
        for piece in pieces:
            self._call("verify_update", work, piece)
        return self._call("verify_final", work, allowed=_VERDICTS)

    def mu(self, pieces: Iterable[bytes], mode: Mode, pk: bytes) -> bytes:
        mu, (stream,) = _Buffer(MU_BYTES), self._buffers("stream")
        self._call("mu_init", stream, mode, pk)
        for piece in pieces:
            self._call("mu_update", stream, piece)
        self._call("mu_final", mu, stream)
        return bytes(mu)

    def _buffers(self, *names: str) -> list[_Buffer]:
        return [_Buffer(self._sizes[name]) for name in names]

    def _call(
        self, name: str, *arguments: object, allowed: Iterable[Status] = (Status.OK,)
    ) -> Status:
        """Bytes become a pointer and a length."""
        words: list[object] = []
        for argument in arguments:
            if isinstance(argument, bytes):
                words += argument, ctypes.c_size_t(len(argument))
            elif isinstance(argument, Mode):
                fields = argument.input, argument.context, len(argument.context)
                words.append(ctypes.byref(_CMode(*fields)))
            else:
                words.append(argument)
        status = Status(getattr(self._library, f"falconet_{name}")(*words))
        if status not in allowed:
            raise _ERRORS.get(status, CheckError)(status.meaning)
        return status
