import base64
import contextlib
import hashlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from keys.tool import FNDSA, MESSAGE, SAMPLES, SCHEMES, flipped, secret_key

from falconet.keys import (
    ExpandedKey,
    InputError,
    InvalidKeyError,
    PreparedKey,
    PublicKey,
    SignatureError,
    decode_key,
    encode_key,
    load_key,
    load_signature,
    shapes,
)
from falconet.keys.reading import decode_signature
from falconet.keys.text import is_plain_text

PLAIN = ("falconet", "raw", "headerless", "hex", "c")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)


def every_file():
    key = secret_key()
    files = [encode_key(one, e) for one in (key, key.public_key) for e in (*PLAIN, "der", "pem")]
    files += [encode_key(key, "der", dialect="bouncycastle"), encode_key(secret_key(FNDSA), "raw")]
    toy = secret_key(degree=16)
    stored = ExpandedKey.of(toy), PreparedKey.of(toy.public_key)
    return files + [encode_key(one, e) for one in stored for e in ("raw", "c")]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("degree", [512, 1024])
@pytest.mark.parametrize("encoding", PLAIN)
def test_round_trip(scheme, degree, encoding):
    key = secret_key(scheme, degree)
    for written, hint in ((key, None), (key.public_key, scheme)):
        found = decode_key(encode_key(written, encoding), scheme=hint)
        assert (found.key, found.encoding) == (written, encoding)


@pytest.mark.parametrize("degree", [512, 1024])
@pytest.mark.parametrize("encoding", ["der", "pem"])
@pytest.mark.parametrize("oid", ["current", "padded", "old", "first"])
def test_asn1_round_trip(degree, encoding, oid):
    key = secret_key(degree=degree)
    assert decode_key(encode_key(key.public_key, encoding, oid=oid)).key == key.public_key
    for dialect in ("oqs", "bouncycastle"):
        found = decode_key(encode_key(key, encoding, oid=oid, dialect=dialect))
        assert (found.key, found.container) == (key, f"pkcs8-{dialect}")


@settings(seeded, max_examples=80)
@given(
    st.sampled_from(SCHEMES),
    st.sampled_from(shapes.DEGREES),
    st.sampled_from(PLAIN),
    st.randoms(use_true_random=True),
)
def test_any_public_key_survives_any_encoding(scheme, degree, encoding, random):
    data = shapes.packed_public_key([random.randrange(12289) for _ in range(degree)], scheme)
    key = PublicKey(scheme, data, insecure=True)
    if encoding != "headerless" or degree >= 512:
        assert decode_key(encode_key(key, encoding), scheme=scheme, insecure=True).key == key


@seeded
@given(st.sampled_from([b"", b"\x30", b"\x30\x82", b"FNXK", b"\x59", b"\x09", b"={"]), st.binary())
def test_any_bytes_give_a_clean_error(start, rest):
    with pytest.raises(InputError):
        decode_key(start + rest)
    with pytest.raises((InputError, SignatureError)):
        secret_key().public_key.verify(decode_signature(start + rest), MESSAGE)


def test_any_damage_gives_a_clean_error_or_a_key():
    files = every_file()

    @settings(seeded, max_examples=1500)
    @given(
        st.sampled_from(range(len(files))),
        st.integers(0, 40) | st.integers(0, 5000),
        st.integers(0, 3) | st.just(10_000),
        st.binary(max_size=3),
    )
    def damage(which, at, removed, added):
        data = files[which][:at] + added + files[which][at + removed :]
        with contextlib.suppress(InputError):
            # A changed header could ask for the library of another degree, which takes long.
            found = decode_key(data, scheme="falcon", insecure=which >= len(files) - 4)
            if found.encoding == "falconet":
                assert found.public_key == secret_key().public_key

    damage()


@pytest.mark.parametrize(
    "piece",
    [
        b"-----BEGIN A-----",
        b"/*",
        b"= {",
        b"=",
        b" ",
        b"a",
        b"a\n",
        b"1 ",
        b"0x",
        b"\x30\x80",
        b"\x24\x80",
    ],
)
def test_the_largest_files_end_in_an_error_too(piece):
    body = piece * (1_000_000 // len(piece))
    label = b"FALCONET PUBLIC KEY-----"
    der = b"\x30\x82\xff\x00" + body[:0xFF00]
    for data in (body, der, b"-----BEGIN " + label + body + b"-----END " + label):
        with pytest.raises(InputError):
            decode_key(data)


@pytest.mark.parametrize("encoding", ["falconet", "pem", "hex", "c"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("\n", " \t\n\n    ").encode(),
        lambda text: text.replace("\n", " ").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.strip().encode() + b"\0",
    ],
)
def test_text_is_read_however_it_was_saved(encoding, saved):
    key = secret_key()
    assert decode_key(saved(encode_key(key, encoding).decode())).key == key


@pytest.mark.parametrize("encoding", ["falconet", "pem"])
def test_pem_may_stand_among_other_text(encoding):
    key = secret_key()
    secret, public = encode_key(key, encoding), encode_key(key.public_key, encoding)
    assert decode_key(b"Schl\xfcssel: 1\r\n" + secret + b"-- \nregards").key == key
    assert decode_key(json.dumps({"key": secret.decode()}).encode()).key == key
    assert decode_key(b"note\0\1\n" + secret).key == key
    assert decode_key(secret.replace(b"\n", b"\x1b[0m\n\x1b[1;32m")).key == key
    assert decode_key(public + secret).key == key
    with pytest.raises(InputError, match="2 different keys"):
        decode_key(secret + encode_key(secret_key(FNDSA).public_key))
    with pytest.raises(InputError, match="Was the file cut"):
        decode_key(secret[:-40])


def test_other_spellings_of_raw_bytes():
    key = secret_key()
    for data in (
        key.data.hex(":").upper().encode(),
        b"0x" + key.data.hex().encode(),
        ", ".join(f"0x{byte:02x}" for byte in key.data).encode(),
        base64.b64encode(key.data),
        base64.encodebytes(encode_key(key, "der")),
        key.data + key.public_key.data,
    ):
        assert decode_key(data).key == key


@pytest.mark.parametrize("start", [b"A\0B\0", b"\0A\0B", b"\x30\x82"])
def test_a_raw_key_may_start_like_wide_text_or_der(start):
    body = start.ljust(7, b"\x41") + b"\x41\x01\x04\x04\x10\x10\x41" * 127
    assert decode_key(body, scheme="falcon").key == PublicKey("falcon", b"\x09" + body)


@pytest.mark.parametrize("mark", [b"\xff\xfe", b"\xfe\xff"])
def test_a_byte_order_mark_alone_makes_no_text(mark):
    """A secret key without its header can start with one."""
    assert not is_plain_text(mark + b"\x81\x82" * 639)


def test_refusals_name_their_cause():
    key, other = secret_key(), secret_key(seed=bytes(32))
    own, der = encode_key(key.public_key), encode_key(key, "der")
    for data, words in (
        (b"\n", "empty"),
        (key.public_key.data, "does not name its scheme"),
        (key.data + b"\n\n", "has 1283 bytes, not 1281 or 1345"),
        (key.data.hex()[:-1].encode(), "odd number"),
        (key.sign(MESSAGE), "a signature, not a key"),
        (secret_key(degree=1024).sign(MESSAGE), "a signature, not a key"),
        (own.replace(b"Version: 1", b"Version: 2"), "later Falconet"),
        (own.replace(b"falcon", FNDSA.encode()), "checksum"),
        (own.replace(b"Degree: 512\n", b""), "must have the lines"),
        (der[:-9], "cut short"),
        (der + b"\0", "followed by 1 more"),
        (der.replace(key.public_key.data, other.public_key.data), "not that of its secret key"),
        (der.replace(b"\x0f\x03\x0b", b"\x0f\x03\x0e"), "says degree 1024"),
        (bytes(2**20 + 1), "over 1 MiB"),
    ):
        with pytest.raises(InputError, match=words):
            decode_key(data)


def test_other_algorithms_and_passwords_are_named():
    from cryptography.hazmat.primitives import serialization as forms
    from cryptography.hazmat.primitives.asymmetric import ed25519

    key = ed25519.Ed25519PrivateKey.from_private_bytes(bytes(32))
    for encoding in (forms.Encoding.PEM, forms.Encoding.DER):
        for protection, words in (
            (forms.NoEncryption(), r"its algorithm is 1\.3\.101\.112"),
            (forms.BestAvailableEncryption(b"secret"), "encrypted"),
        ):
            with pytest.raises(InputError, match=words):
                decode_key(key.private_bytes(encoding, forms.PrivateFormat.PKCS8, protection))


def test_no_flipped_bit_passes_in_our_own_file():
    key = secret_key(degree=16).public_key
    data = encode_key(key)
    accepted = set()
    for at in range(len(data)):
        for bit in range(8):
            with contextlib.suppress(InputError):
                accepted.add(decode_key(flipped(data, at, 1 << bit), insecure=True).key)
    assert accepted == {key}


def test_our_checksum_is_as_documented():
    key = secret_key().public_key
    checksum = hashlib.sha256(b"FALCONET PUBLIC KEY\n1\nfalcon\n512\n" + key.data).hexdigest()[:16]
    assert f"Checksum: {checksum}\n".encode() in encode_key(key)
    with pytest.raises(InvalidKeyError):
        decode_key(encode_key(key).replace(checksum.encode(), b"0" * 16))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_files_of_version_1_are_still_read_and_written(scheme):
    """The samples are frozen. Never make them again."""
    secret, public = (SAMPLES / f"v1-{scheme}.{ending}" for ending in ("key", "pub"))
    key = load_key(secret).secret_key
    assert load_key(public).key == key.public_key
    key.public_key.verify(load_signature(SAMPLES / f"v1-{scheme}.sig.hex"), MESSAGE)
    assert encode_key(key) == secret.read_bytes()
    assert encode_key(key.public_key) == public.read_bytes()


def test_stored_keys_of_version_1_are_still_read():
    key = load_key(SAMPLES / "v1-toy.key", insecure=True).secret_key
    assert load_key(SAMPLES / "v1-toy.expanded.hex", insecure=True).secret_key == key
    assert load_key(SAMPLES / "v1-toy.prepared.hex", insecure=True).public_key == key.public_key
