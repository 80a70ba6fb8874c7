import hashlib
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from keys.tool import FNDSA, MESSAGE, SCHEMES, SEED, flipped, secret_key

from falconet.keys import (
    Digest,
    ExpandedKey,
    InputError,
    InvalidKeyError,
    Mu,
    PublicKey,
    SecretKey,
    SignatureError,
    attach,
    decode_key,
    detach,
    encode_key,
    shapes,
)
from falconet.tables.ntt import bit_reverse

FORMATS = ("padded", "compressed", "ct")


def test_keys_and_signatures_are_fresh_unless_seeded():
    key = SecretKey.generate(FNDSA)
    assert key != SecretKey.generate(FNDSA)
    assert SecretKey.generate(FNDSA, seed=SEED) == secret_key(FNDSA)
    assert key.sign(MESSAGE) != key.sign(MESSAGE)
    assert key.sign(MESSAGE, seed=SEED) == key.sign(MESSAGE, seed=SEED)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_kind_of_message_gives_one_signature(scheme, tmp_path):
    key, message = secret_key(scheme), hashlib.shake_128().digest(600_000)
    (tmp_path / "m").write_bytes(message)
    signature = key.sign(message, seed=SEED)
    for make in (
        lambda: bytearray(message),
        lambda: memoryview(message).cast("I"),
        lambda: io.BytesIO(message),
        lambda: tmp_path / "m",
        lambda: iter([message[:7], b"", message[7:]]),
    ):
        assert key.sign(make(), seed=SEED) == signature
        assert key.public_key.verify(signature, make()) == "padded"
    with pytest.raises(SignatureError, match="does not belong"):
        key.public_key.verify(signature, flipped(message, -1))


def test_wrong_types_are_never_taken_for_bytes():
    class WouldBlock:
        def read(self, size):
            return None

    for message in ("text", io.StringIO("text"), [1, 2], WouldBlock()):
        with pytest.raises(TypeError):
            secret_key().sign(message)
    with pytest.raises(TypeError, match="seed must be bytes"):
        SecretKey.generate("falcon", seed=48)


@pytest.mark.parametrize("made", FORMATS)
def test_a_signature_in_another_format_names_the_one_that_fits(made):
    key = secret_key()
    signature = key.sign(MESSAGE, format=made, seed=SEED)
    assert key.public_key.verify(signature, MESSAGE) == made
    assert key.public_key.verify(signature, MESSAGE, format=made) == made
    for wanted in set(FORMATS) - {made}:
        with pytest.raises(SignatureError, match=f"--format {made} would fit") as caught:
            key.public_key.verify(signature, MESSAGE, format=wanted)
        assert caught.value.fitting_format == made
        with pytest.raises(SignatureError, match="does not belong") as caught:
            key.public_key.verify(signature, b"another", format=wanted)
        assert caught.value.fitting_format is None


def test_partial_or_non_zero_padding_is_in_no_format():
    key = secret_key()
    padded = key.sign(MESSAGE, seed=SEED)
    for bad in (b"", padded[:1], padded[:-1], padded + b"\0", flipped(padded, -1), padded * 2):
        with pytest.raises(SignatureError, match="malformed"):
            key.public_key.verify(bad, MESSAGE)


def test_a_signature_of_another_degree_says_so():
    with pytest.raises(SignatureError, match="degree 1024, but the key is of degree 512"):
        secret_key().public_key.verify(secret_key(degree=1024).sign(MESSAGE), MESSAGE)


def as_fndsa(key):
    """The same basis (f, g, F) under the other scheme."""
    bits = shapes.bits_of(key.data[1:], "falcon")
    widths = [6] * 1024 + [8] * 512
    turned, at = "", 0
    for width in widths:
        turned, at = turned + bits[at : at + width][::-1], at + width
    body = bytes(int(turned[at : at + 8][::-1], 2) for at in range(0, len(turned), 8))
    h, slots = shapes.public_residues(key.public_key.data, "falcon"), []
    for i in range(512):
        point, value = pow(49, 2 * bit_reverse(i, 9) + 1, 12289), 0
        for coefficient in reversed(h):
            value = (value * point + coefficient) % 12289
        slots.append(value)
    public = shapes.packed_public_key(slots, FNDSA)
    return SecretKey(FNDSA, key.data[:1] + body + hashlib.shake_256(public).digest(64))


def test_no_signature_verifies_under_the_other_scheme_even_with_the_same_basis():
    falcon = secret_key()
    fndsa = as_fndsa(falcon)
    for signer, other in ((falcon, fndsa), (fndsa, falcon)):
        for count in range(25):
            message = bytes(count)
            signature = signer.sign(message, seed=SEED)
            signer.public_key.verify(signature, message)
            with pytest.raises(SignatureError, match="would fit") as caught:
                other.public_key.verify(signature, message)
            assert caught.value.fitting_scheme == signer.scheme
            with pytest.raises(SignatureError) as caught:
                signer.public_key.verify(signature, b"another")
            assert caught.value.fitting_scheme is None
        with pytest.raises(InvalidKeyError, match=f"--scheme {signer.scheme} would fit"):
            PublicKey(other.scheme, signer.public_key.data)
    for format in ("compressed", "ct"):
        with pytest.raises(SignatureError, match="key of falcon"):
            fndsa.public_key.verify(falcon.sign(MESSAGE, format=format, seed=SEED), MESSAGE)


def test_mu_stands_for_key_context_and_message():
    key = secret_key(FNDSA)
    key_hash = hashlib.shake_256(key.public_key.data).digest(64)
    mu = key.public_key.mu(MESSAGE, context=b"boot")
    assert mu.data == hashlib.shake_256(key_hash + b"\0\4boot" + MESSAGE).digest(64)
    key.public_key.verify(key.sign(mu), MESSAGE, context=b"boot")
    key.public_key.verify(key.sign(MESSAGE, context=b"boot"), mu)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: secret_key().sign(MESSAGE, context=b"x"), "plain messages only"),
        (lambda: secret_key().sign(Digest.of("sha256", MESSAGE)), "plain messages only"),
        (lambda: secret_key().public_key.mu(MESSAGE), "plain messages only"),
        (lambda: secret_key().sign(MESSAGE, seed=bytes(31)), "at least 32"),
        (lambda: secret_key().sign(MESSAGE, signer="../x"), "signer"),
        (lambda: secret_key(FNDSA).sign(MESSAGE, format="ct"), "only the padded"),
        (lambda: secret_key(FNDSA).sign(MESSAGE, context=bytes(256)), "255 bytes"),
        (lambda: secret_key(FNDSA).sign(Mu(bytes(64)), context=b"x"), "already covers"),
        (lambda: Mu(bytes(63)), "64 bytes"),
        (lambda: Digest("sha384", bytes(32)), "48 bytes"),
        (lambda: Digest.of("md5", b""), "sha256"),
        (lambda: SecretKey.generate("fndsa"), "FIPS 206"),
        (lambda: SecretKey.generate("falcon", 500), "degree"),
        (lambda: SecretKey.generate("falcon", 256), "no security"),
        (lambda: SecretKey("falcon", secret_key(degree=16).data), "no security"),
        (lambda: SecretKey(FNDSA, flipped(secret_key(FNDSA).data, -1)), "stored hash"),
    ],
)
def test_misuse_names_its_cause(call, words):
    with pytest.raises(InputError, match=words):
        call()


@pytest.mark.parametrize("format", ["padded", "compressed"])
@pytest.mark.parametrize("message", [b"", MESSAGE])
def test_attaching_can_be_undone(format, message):
    signature = secret_key().sign(message, format=format)
    assert detach(attach(signature, message, format)) == (signature, message)


def test_no_repr_shows_a_secret():
    key = secret_key()
    for holder in (key, ExpandedKey.of(key), decode_key(encode_key(key))):
        assert key.public_key.fingerprint[:16] in repr(holder)
        assert len(repr(holder)) < 130


def test_threads_share_a_key():
    key = secret_key()

    def work(number):
        pieces = [bytes([number]) * 3000] * 20
        signature = key.sign(pieces, seed=SEED)
        key.public_key.verify(signature, pieces)
        return signature

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(64))) == list(map(work, range(64)))


@pytest.mark.parametrize("message", [{b"a", b"b"}, {b"name": b"content"}, None])
def test_what_has_no_bytes_in_order_is_no_message(message):
    for call in (secret_key().sign, secret_key().public_key.mu):
        with pytest.raises(TypeError):
            call(message)
