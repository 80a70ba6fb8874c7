"""Keys and signatures as other programs write them, and as shells and editors damage them."""

import base64
import json
import textwrap
from pathlib import Path

import pytest
from keys.tool import FNDSA, MESSAGE, SEED, falconet, secret_key

from falconet.keys import InputError, SignatureError, decode_key, encode_key
from falconet.keys.reading import decode_signature
from falconet.keys.text import pem
from support.shared import shared_path

degrees = pytest.mark.parametrize("degree", [512, 1024])


def der(tag, *members):
    body = b"".join(members)
    length = bytes([len(body)]) if len(body) < 128 else b"\x82" + len(body).to_bytes(2)
    return bytes([tag]) + length + body


def first_algorithm(degree):
    return der(0x30, der(0x06, bytes([0x2B, 0xCE, 0x0F, 3, {512: 1, 1024: 4}[degree]])))


def certificate(key_bytes, degree):
    algorithm, nothing = first_algorithm(degree), der(0x30)
    info = der(0x30, algorithm, der(0x03, b"\0", key_bytes))
    signed = der(0x30, der(0x02, b"\1"), algorithm, nothing, nothing, nothing, info)
    return der(0x30, signed, algorithm, der(0x03, bytes(9)))


@degrees
def test_the_key_of_a_certificate_in_any_wrapping(degree):
    key = secret_key(degree=degree).public_key
    for h in (key.data, key.data[1:]):
        for wrapped in (h, der(0x04, h), der(0x30, der(0x04, h))):
            assert decode_key(certificate(wrapped, degree)).key == key


@degrees
def test_trust_data_may_follow_a_certificate_but_a_second_one_may_not(degree):
    key = secret_key(degree=degree).public_key
    plain = certificate(key.data, degree)
    trust = der(0x30, der(0x30, der(0x06, bytes.fromhex("2b06010505070303"))), der(0x0C, b"name"))
    for data in (plain, plain + trust):
        assert decode_key(data).key == key
        assert decode_key(pem("TRUSTED CERTIFICATE", data).encode()).key == key
    with pytest.raises(InputError, match="followed by"):
        decode_key(plain + plain)


@degrees
def test_the_public_key_in_pkcs8_is_compared_in_any_form(degree):
    key = secret_key(degree=degree)

    def pkcs8(public):
        secret = der(0x04, der(0x04, key.data))
        return der(0x30, der(0x02, b"\1"), first_algorithm(degree), secret, der(0x81, public))

    own = key.public_key.data
    for public in (own, b"\0" + own, own[1:], b"\0" + own[1:]):
        assert decode_key(pkcs8(public)).key == key
        with pytest.raises(InputError, match="not that of its secret key"):
            decode_key(pkcs8(public[:-1] + bytes([public[-1] ^ 1])))


def spellings(data):
    standard, url = base64.b64encode(data).decode(), base64.urlsafe_b64encode(data).decode()
    return [
        *(standard, standard.rstrip("="), url, url.rstrip("="), f'"{url}"\r\n'),
        json.dumps(base64.encodebytes(data).decode()).replace("/", "\\/"),
        *(f'"{data.hex()}"', f"'0x{data.hex()}'", f" \u201c{data.hex()}\u201d"),
        *(data.hex("-").upper(), data.hex("-", 4), repr(data.hex().encode())),
        ", ".join(map(hex, data)),
        json.dumps(list(map(hex, data))),
        " ".join(f"{byte:x}" for byte in data),
        "".join(f"\\x{byte:02x}" for byte in data),
        *(textwrap.fill(data.hex(), width) for width in (len(data) * 2 - 1, 75)),
        *(folded(text, 80) for text in (data.hex(":"), data.hex(" "), data.hex(" ", -3))),
        folded(data.hex(":"), 77).replace("\n", " \r\n  "),
    ]


def folded(text, width):
    return "\n".join(text[at : at + width] for at in range(0, len(text), width))


@degrees
@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
def test_a_signature_or_key_in_any_spelling(degree, charset):
    key = secret_key(degree=degree)
    signature = key.sign(MESSAGE, seed=SEED)
    for text in spellings(signature):
        assert decode_signature(text.encode(charset)) == signature, text[:40]
    for text in spellings(key.public_key.data):
        assert decode_key(text.encode(charset), scheme="falcon").key == key.public_key, text[:40]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-16") + b"\n",
        lambda text: b"\0\0\0\1" + text.encode() + b"\xff\0",
        lambda text: "Key:\r\n".encode("utf-16") + text.encode(),
        lambda text: ("\u5bc6\u94a5" * 2000 + text).encode(),
        lambda text: b"\xfe\xff" + text.encode("utf-16-be"),
    ],
)
def test_a_key_file_opens_whatever_stands_around_it(saved):
    key = secret_key()
    assert decode_key(saved(encode_key(key).decode())).key == key


@degrees
def test_the_cause_of_a_malformed_signature_is_named(degree):
    key = secret_key(degree=degree)
    padded = next(
        signature
        for number in range(256)
        if b"\n" in (signature := key.sign(MESSAGE, seed=bytes([number]) * 32))
        and b"\r\n" not in signature
    )
    compressed = padded.rstrip(b"\0")
    as_text = padded.decode("cp437") + "\r\n"
    for data, words in (
        (b"", "It is empty"),
        (padded + b"\n", "line end was added"),
        (compressed + b"\r\n", "line end was added"),
        (padded + b"\r\n\r\n", "line end was added"),
        (b"\xef\xbb\xbf" + padded, "byte-order mark was added"),
        (as_text.encode("ascii", errors="replace"), "rewritten as text, and some were lost"),
        (base64.b64encode(padded.hex().encode()), "encoded twice"),
        (json.dumps({"signature": padded.hex()}).encode(), "among other text"),
        (padded.hex().replace("0", "O", 1).encode(), "All but 1 of its characters are hex"),
        (base64.b64encode(padded)[:801], "No base64 has 801 characters"),
        (b"00000000: " + padded[:16].hex(" ", 2).encode() + b"  9...", "dump with offsets"),
        (padded.replace(b"\n", b"\r\n"), "changed to CR LF"),
        (as_text.encode("utf-16"), "rewritten as text"),
        (as_text.encode("utf-8-sig"), "rewritten as text"),
        (padded.decode("latin-1").encode(), "rewritten as text"),
        (padded.decode(errors="replace").encode(), "rewritten as text, and some were lost"),
        (
            padded + bytes(22),
            f"compressed signature of {len(compressed)} bytes followed by .* zeros",
        ),
        (compressed + b"\0", "followed by 1 zeros"),
        (padded + MESSAGE, "add --attached"),
        (padded[:400], "Was it cut"),
        (bytes([padded[0] + 0x20]) + compressed[1:], f"header byte is {padded[0] + 0x20:#x}"),
        (b"\x29" + padded[1:], "header byte is 0x29"),
        (padded[1:], "header byte, 0x3., is missing"),
        (der(0x04, padded), "follows its first 4 bytes"),
        (padded.hex().replace("0", "O", 1).encode(), "It is text"),
        (b"Not Found", "It is text"),
        (key.public_key.data, "length of a key"),
    ):
        with pytest.raises(SignatureError, match=words):
            key.public_key.verify(decode_signature(data), MESSAGE)


def test_no_cause_is_claimed_without_evidence():
    with pytest.raises(SignatureError, match=r"in no format of falcon, degree 512\.$"):
        secret_key().public_key.verify(b"\x39" + b"\x55\x00" * 332 + b"\x01", MESSAGE)


def test_the_order_of_bits_does_not_prove_a_scheme():
    with pytest.raises(InputError, match=r"packed from the low end.* If it was made for"):
        decode_key(secret_key(FNDSA).public_key.data, scheme="falcon")


@pytest.mark.parametrize(
    "name",
    ["first-oid.cert.der", "trusted.cert.pem", "wrapped-key.cert.der", "with-public-key.pkcs8.der"],
)
def test_reported_keys(name):
    out = falconet("key", "check", shared_path(f"reports/{name}")).out
    assert out.endswith(b"key of falcon, degree 512.\n")


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [
        ("base64url.sig.txt", 0, ""),
        ("one-digit-groups.sig.txt", 0, ""),
        ("zeros-to-688.sig", 1, "compressed signature of 655 bytes followed by 33 zeros"),
        ("header-59.sig", 1, "header byte is 0x59"),
        ("newline.sig", 1, "line end was added"),
        ("powershell.sig", 1, "rewritten as text"),
        ("other-bit-order.pk", 2, "packed from the low end"),
    ],
)
def test_reported_signatures(name, status, words):
    reported, folder = shared_path(f"reports/{name}"), shared_path("interop/pqcrypto-falcon")
    key = reported if Path(name).suffix == ".pk" else folder / "falcon512.pk"
    options = ("--scheme", "falcon", "--key", key, "--signature", reported)
    falconet("verify", *options, shared_path("interop/message.bin"), status=status, says=words)


def test_a_signature_as_it_is_copied_from_source_code():
    signature = secret_key().sign(MESSAGE)
    for text in (
        f'"{signature.hex()}";',
        f'"{base64.b64encode(signature).decode()}",',
        f"({', '.join(map(hex, signature))})",
        " \\\n".join(textwrap.wrap(signature.hex(), 64)),
    ):
        assert decode_signature(text.encode()) == signature
