"""The calls that a check makes: every operation, at each alignment, and its ways to fail."""

import hashlib
import struct
from collections.abc import Iterator, Sequence
from dataclasses import replace

from falconet.check.caller import Argument, Buffer, Caller, Items, Mode, given, output, work_area
from falconet.plan.answers import RARE_MESSAGE, known_answers, rare_context, rare_inputs
from falconet.plan.batch import has_batch
from falconet.plan.operations import has_modes
from falconet.spec.interface import CONFIRMED, MU_BYTES, Input, Status

SKEWS = (1, 2, 3, 0)
# Magic, version, parameters and length. The checksum that follows is as secret as the key.
PUBLIC_HEADER_BYTES = 16
LONG_MESSAGE = RARE_MESSAGE
SHORT_SEED = given("the seed", bytes(31), secret=True)
NO_SUCH_MODE = Mode(input=99)
# A hash for each length that a digest can have.
DIGEST_BYTES = {Input.SHA256: 32, Input.SHA384: 48, Input.SHA512: 64}


def _flipped(buffer: Buffer, place: int, bits: int = 1) -> Buffer:
    data = bytearray(buffer.data)
    data[place] ^= bits
    return replace(buffer, data=bytes(data))


def _cut(buffer: Buffer, start: int, end: int | None = None) -> Buffer:
    return replace(buffer, data=buffer.data[start:end], secret=buffer.secret[start:end])


class Scenario:
    """With `other_secrets` the same calls are made from other seeds, which have no known answer."""

    def __init__(self, caller: Caller, *, other_secrets: bool = False) -> None:
        self.call = caller
        self.spec, self.sizes = caller.plan.spec, caller.plan.sizes
        self.known = known_answers(self.spec)
        self.has_answers = not other_secrets
        self.rare = rare_inputs(self.spec)
        self.seed = self._seed(self.known.seed)
        self.sk = given("the secret key", self.known.secret_key, secret=True)
        self.pk = given("the public key", self.known.public_key)
        self.mode = Mode(context=rare_context(self.spec))

    def run(self) -> None:
        operations = self.spec.operations
        if "verify" in operations:
            self._verify()
        if has_batch(self.spec):
            self._verify_batch()
        if has_modes(self.spec):
            self._mu()
        if "keygen" in operations:
            self._keygen()
        if "keygen" in operations or "sign" in operations:
            self._public_key()
        if "sign" in operations:
            self._sign()

    def _alignments(self, skews: Sequence[int] = SKEWS) -> Iterator[None]:
        for skew in skews:
            self.call.skew = skew
            yield

    def _expect(self, name: str, holds: bool, what: str) -> None:
        self.call.require(name, holds or not self.has_answers, what)

    def _seed(self, data: bytes) -> Buffer:
        data = data if self.has_answers else bytes(byte ^ 0xFF for byte in data)
        return given("the seed", data, secret=True)

    def _message(self, data: bytes) -> Buffer:
        return given("the message", data, secret=self.spec.format == "ct")

    def _bad_keys(self) -> list[tuple[Buffer, Status]]:
        """Too short; a wrong header; no inverse of f; a wrong F; a wrong stored hash."""
        sk, hash_bytes = self.sk, self.spec.definition.key_hash_bytes
        zeros = replace(sk, data=sk.data[:1].ljust(len(sk.data), b"\0"))
        keys = [_cut(sk, 0, -1), _flipped(sk, 0), zeros, _flipped(sk, -1 - hash_bytes, 0x55)]
        bad = [(key, Status.SECRET_KEY) for key in keys]
        return bad + ([(_flipped(sk, -1), Status.KEY_HASH)] if hash_bytes else [])

    def _keys_that_cannot_sign(self) -> list[tuple[Buffer, Status]]:
        """They have a public key. With F = 0, G is 0 too, so only the NTRU equation fails."""
        sk, n = self.sk, self.spec.degree
        end = len(sk.data) - self.spec.definition.key_hash_bytes
        without_big_f = replace(sk, data=sk.data[: end - n] + bytes(n) + sk.data[end:])
        # Only the fixed-point signer has a test of its own for each limit.
        weak = self.rare.keys_out_of_range[: None if self.spec.signer == "fixed" else 1]
        return [
            (without_big_f, Status.KEY_INCONSISTENT),
            *((replace(sk, data=key), Status.KEY_RANGE) for key in weak),
        ]

    # ---- Keys ----

    def _keygen(self) -> None:
        sizes = self.sizes
        outputs = output("pk", sizes.public_key), output("sk", sizes.secret_key, secret=True)
        work = work_area(sizes.keygen_work)
        for _ in self._alignments():
            self.call("keygen", *outputs, SHORT_SEED, work, expect=Status.SEED_LENGTH)
        # A seed's first candidate may pass, as the known seed's does for Falcon-512.
        self.call.skew = 0
        for seed in self.rare.keygen_seeds:
            self.call("keygen", *outputs, self._seed(seed), work)
        # A signer absorbs more than a block of secrets, and an odd length, in any case.
        if "sign" not in self.spec.operations:
            self.call("keygen", *outputs, self._seed(LONG_MESSAGE), work)
        # A key of full size takes too long to make four times.
        for _ in self._alignments(SKEWS if self.spec.degree <= 32 else SKEWS[:1]):
            pk, sk = self.call("keygen", *outputs, self.seed, work)[:2]
            digest = hashlib.shake_256(sk.data + pk.data).digest(len(self.known.key_digest))
            self._expect("keygen", digest == self.known.key_digest, "key pair")
        if not self.has_answers:
            self.sk = given(self.sk.name, sk.data, secret=True)

    def _public_key(self) -> None:
        pk, work = output("pk", self.sizes.public_key), work_area(self.sizes.key_work)
        for _ in self._alignments():
            result = self.call("public_key", pk, self.sk, work)[0]
            self._expect("public_key", result.data == self.pk.data, "public key")
        for index, (key, status) in enumerate(self._bad_keys()):
            self.call.skew = SKEWS[index % len(SKEWS)]
            self.call("public_key", pk, key, work, expect=status)

    # ---- Signing ----

    def _signature(self, name: str, *arguments: Argument, expect: Status = Status.OK) -> bytes:
        sizes = self.sizes
        length = output("sig_len", self.call.subject.word_bytes, aligned=True)
        work = work_area(sizes.sign_expanded_work if "expanded" in name else sizes.sign_work)
        sig, length, *_ = self.call(
            name, output("sig", sizes.signature), length, *arguments, work, expect=expect
        )
        return sig.data[: int.from_bytes(length.data, "little")]

    def _stream(self, suffix: str, key: Buffer, seed: Buffer) -> Buffer:
        """A stream that has absorbed the long message. It may keep no secret but that."""
        stream = output("the stream", self.sizes.stream, aligned=True)
        (stream,) = self.call(f"sign_init{suffix}", stream, self.mode, key, seed)
        message = self._message(LONG_MESSAGE)
        stream = replace(stream, must_end_public=not any(message.secret))
        for piece in (_cut(message, 0, 6), _cut(message, 6)):
            (stream,) = self.call("sign_update", stream, piece)
        return replace(stream, must_end_public=True)

    def _expand(self, sk: Buffer, expect: Status = Status.OK) -> Buffer:
        key = output("the expanded key", self.sizes.expanded_key, secret=True, aligned=True)
        work = work_area(self.sizes.sign_expanded_work)
        key, _ = self.call("expand_key", key, sk, work, expect=expect)
        return Buffer(key.name, key.data, bytes(PUBLIC_HEADER_BYTES).ljust(len(key.data), b"\xff"))

    def _sign(self) -> None:
        """The signing calls share the code that touches byte buffers, and the four alignments."""
        call, sk, seed = self.call, self.sk, self.seed
        message, long_message = self._message(self.known.message), self._message(LONG_MESSAGE)
        call.skew = 1
        signature = self._signature("sign", message, sk, seed)
        self._expect("sign", signature == self.known.signature, "signature")
        call("check_secret_key", sk, work_area(self.sizes.sign_work))
        call.skew = 2
        expanded = self._expand(sk)
        again = self._signature("sign_expanded", message, None, expanded, seed)
        call.require("sign_expanded", again == signature, "signature")

        self._fail_to_sign(message, expanded)

        call.skew = 3
        seed = self._seed(self.rare.signings[0].seed)
        whole = self._signature("sign_with_mode", long_message, self.mode, sk, seed)
        keys = {"": sk, "_expanded": expanded}
        for _ in self._alignments():
            streams = {suffix: self._stream(suffix, key, seed) for suffix, key in keys.items()}
        for suffix, key in keys.items():
            pieces = self._signature(f"sign_final{suffix}", streams[suffix], key, seed)
            call.require(f"sign_final{suffix}", pieces == whole, "signature")
        for key, other_seed, status in (
            (_flipped(sk, -1), seed, Status.STREAM_CHANGED),
            (_cut(sk, 0, -1), seed, Status.SECRET_KEY),
            (sk, SHORT_SEED, Status.SEED_LENGTH),
        ):
            self._signature("sign_final", streams[""], key, other_seed, expect=status)
        self._sign_by_rare_paths(long_message, expanded)
        if has_modes(self.spec):
            self._sign_digests()

    def _sign_by_rare_paths(self, message: Buffer, expanded: Buffer) -> None:
        for signing in self.rare.signings[1:]:
            seed, key = self._seed(signing.seed), expanded
            if not signing.changes:
                self._signature("sign_with_mode", message, self.mode, self.sk, seed)
                continue
            # The changes keep the checksum right for the known key only.
            for place, bits in signing.changes.items():
                key = _flipped(key, place, bits if self.has_answers else 0)
            self._signature("sign_expanded", message, self.mode, key, seed)

    def _sign_digests(self) -> None:
        """Pre-hash and external mu; and digests that are too short or too long."""
        sign, sk, seed = self._signature, self.sk, self.seed
        message = self._message(LONG_MESSAGE)
        sign("sign_with_mode", _cut(message, 0, MU_BYTES), Mode(Input.MU), sk, seed)
        sign("sign_with_mode", _cut(message, 0, 32), Mode(Input.SHA256, b"context"), sk, seed)
        for kind, length in DIGEST_BYTES.items():
            for digest in (_cut(message, 0, length - 1), _cut(message, 0, length + 1)):
                sign("sign_with_mode", digest, Mode(kind), sk, seed, expect=Status.DIGEST_LENGTH)
        stream = output("the stream", self.sizes.stream, aligned=True)
        (stream,) = self.call("sign_init", stream, Mode(Input.SHA256), sk, seed)
        too_long = given(message.name, message.data[:33], secret=True)
        self.call("sign_update", stream, too_long, expect=Status.DIGEST_LENGTH)
        for mode, status in (
            (Mode(Input.MU, b"context"), Status.MODE),
            (Mode(context=bytes(256)), Status.CONTEXT_LENGTH),
        ):
            sign("sign_with_mode", message, mode, sk, seed, expect=status)

    def _fail_to_sign(self, message: Buffer, expanded: Buffer) -> None:
        call, sk, seed, refused = self.call, self.sk, self.seed, self._signature
        for index, (key, status) in enumerate(self._bad_keys() + self._keys_that_cannot_sign()):
            call.skew = SKEWS[index % len(SKEWS)]
            refused("sign", message, key, seed, expect=status)
            call("check_secret_key", key, work_area(self.sizes.sign_work), expect=status)
            self._expand(key, status)
        call.skew = 1
        refused("sign", message, sk, SHORT_SEED, expect=Status.SEED_LENGTH)
        refused("sign_with_mode", message, NO_SUCH_MODE, sk, seed, expect=Status.MODE)
        if not has_modes(self.spec):
            mode = Mode(context=b"context")
            refused("sign_with_mode", message, mode, sk, seed, expect=Status.MODE)
        for key, status in (
            (_flipped(expanded, 0), Status.KEY_VERSION),
            (_flipped(expanded, 4), Status.KEY_VERSION),
            (_flipped(expanded, 8), Status.KEY_PARAMETERS),
            (_flipped(expanded, 12), Status.KEY_PARAMETERS),
            (_flipped(expanded, -1), Status.KEY_CHECKSUM),
            (replace(expanded, any_alignment=True), Status.KEY_ALIGNMENT),
        ):
            refused("sign_expanded", message, None, key, seed, expect=status)

        fresh = output("the stream", self.sizes.stream, aligned=True)
        short_key = _cut(sk, 0, -1)
        refused("sign_with_mode", message, None, short_key, seed, expect=Status.SECRET_KEY)
        call("sign_init", fresh, None, short_key, seed, expect=Status.SECRET_KEY)
        call("sign_init", fresh, NO_SUCH_MODE, sk, seed, expect=Status.MODE)
        refused("sign_final", fresh, sk, seed, expect=Status.STREAM)
        secret_message = given(message.name, message.data, secret=True)
        call("sign_update", fresh, secret_message, expect=Status.STREAM)

    # ---- Public data ----

    def _accept(self, name: str, *arguments: Argument) -> None:
        (work,) = self.call(name, *arguments)
        if self.spec.is_hardened:
            self.call("verify_confirm", replace(work, writable=False), expect=CONFIRMED)

    def _verify(self) -> None:
        call, pk, work = self.call, self.pk, work_area(self.sizes.verify_work, secret=False)
        sig, message = given("sig", self.known.signature), given("the message", self.known.message)
        for _ in self._alignments():
            self._accept("verify", sig, message, pk, work)
            self._accept("verify_with_mode", sig, message, None, pk, work)
            key = output("the prepared key", self.sizes.prepared_key, aligned=True)
            key = replace(call("prepare_key", key, pk, work)[0], writable=False)
            self._accept("verify_prepared", sig, message, None, key, work)
            for name, holder in (("verify_init", pk), ("verify_init_prepared", key)):
                (state,) = call(name, work, sig, None, holder)
                (state,) = call("verify_update", state, message)
                self._accept("verify_final", state)
            other = given("the message", LONG_MESSAGE)
            mismatch = Status.SIGNATURE_MISMATCH
            call("verify_with_mode", sig, other, self.mode, pk, work, expect=mismatch)
            call("verify", _cut(sig, 0, -1), message, pk, work, expect=Status.SIGNATURE_FORMAT)
            call("verify", sig, message, _cut(pk, 0, -1), work, expect=Status.PUBLIC_KEY)

    def _verify_batch(self) -> None:
        sig, message = given("sig", self.known.signature), given("the message", self.known.message)
        kinds = {
            (sig, message, self.pk): Status.OK,
            (sig, given("the message", LONG_MESSAGE), self.pk): Status.SIGNATURE_MISMATCH,
            (_cut(sig, 0, -1), message, self.pk): Status.SIGNATURE_FORMAT,
        }
        wanted = struct.pack("=9i", *[*kinds.values()] * 3)
        arguments = (
            output("the verdicts", len(wanted), aligned=True),
            Items([*kinds] * 3),
            work_area(self.sizes.verify_batch_work, secret=False),
        )
        verdicts, _ = self.call("verify_batch", *arguments, expect=Status.SIGNATURE_MISMATCH)
        self.call.require("verify_batch", verdicts.data == wanted, "verdict")

    def _mu(self) -> None:
        call = self.call
        for _ in self._alignments():
            stream = output("the stream", self.sizes.stream, aligned=True)
            (stream,) = call("mu_init", stream, self.mode, self.pk)
            (stream,) = call("mu_update", stream, given("the message", LONG_MESSAGE))
            call("mu_final", output("mu", MU_BYTES), stream)
