"""One binary, with and without its AVX2 kernels: every result and every refusal is the same."""

import random
import re

import numpy as np
import pytest

from falconet.emit.library_files import library_sources
from falconet.errors import InputError
from falconet.plan.answers import known_answers
from falconet.plan.planner import plan_library
from falconet.spec.interface import Status
from support.builds import FNDSA, library, spec_of
from support.library import Refused, Stored

LONG = [
    {"degree": 1024},
    {"degree": 1024, "scheme": FNDSA},
    {"format": "compressed"},
    {"format": "ct"},
    {"signer": "fixed"},
    {"scheme": FNDSA, "kernels": {"keccak": "external"}},
    {"kernels": {"binary64": "c"}},
]


@pytest.fixture(
    params=[
        {"scheme": "falcon"},
        {"scheme": FNDSA},
        *(pytest.param(keys, marks=pytest.mark.long) for keys in LONG),
    ],
    ids=str,
)
def lib(request):
    lib = library(**request.param)
    if not lib.machine.hide_avx2(False):
        pytest.skip("needs AVX2")
    yield lib
    lib.machine.hide_avx2(False)


@pytest.fixture
def sk(lib):
    return known_answers(lib.plan.spec).secret_key


def agreed(lib, call, *arguments):
    """The result of the call, or the status of its refusal."""
    results = []
    for hidden in (True, False):
        lib.machine.hide_avx2(hidden)
        try:
            results.append(call(*arguments))
        except Refused as refusal:
            results.append(refusal.status)
    assert results[0] == results[1]
    return results[0]


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


def test_keys_expand_and_sign_alike(lib):
    for number in range(4):
        pk, sk = lib.keygen(bytes([number]) * 32)
        expanded = agreed(lib, lib.expand, sk)
        for seed in (bytes([i]) * 32 for i in range(25)):
            signature = agreed(lib, lib.sign, b"message", sk, seed)
            assert agreed(lib, lib.sign, b"message", expanded, seed) == signature
            assert agreed(lib, lib.sign_pieces, [b"mess", b"age"], expanded, seed) == signature
            assert lib.verify(signature, b"message", pk) == Status.OK


def test_damaged_secret_keys_are_refused_alike(lib, sk):
    for bit in random.Random(3).sample(range(8 * len(sk)), 40):
        assert isinstance(agreed(lib, lib.sign, b"", flipped(sk, bit), bytes(32)), Status)


def test_damage_anywhere_in_an_expanded_key_is_found(lib, sk):
    key, rng = lib.expand(sk).data, random.Random(4)
    words = [2, 3, len(key) // 8 - 1, *rng.sample(range(3, len(key) // 8), 60)]
    damaged = [flipped(key, 64 * word + bit) for word in words for bit in (0, 51, 62)]
    damaged += [key[:24].ljust(len(key), filler) for filler in (b"\0", b"\x7f", b"\xff")]

    for data in damaged:
        assert agreed(lib, lib.sign, b"", Stored(data), bytes(32)) == Status.KEY_CHECKSUM
    assert agreed(lib, lib.sign, b"", Stored(damaged[0]), b"short") == Status.KEY_CHECKSUM
    assert agreed(lib, lib.sign, b"", Stored(key), b"short") == Status.SEED_LENGTH
    assert agreed(lib, lib.sign, b"", Stored(key, 4), bytes(32)) == Status.KEY_ALIGNMENT
    for bit in range(0, 128, 8):
        status = agreed(lib, lib.sign, b"", Stored(flipped(key, bit)), bytes(32))
        assert status == (Status.KEY_VERSION if bit < 64 else Status.KEY_PARAMETERS)


def inner(lib, name, output_size, *arguments):
    """An inner function's value and the buffer that it takes first."""
    output = lib.rubbish(output_size)
    return lib.raw(name, output, *arguments), lib.take(output)


def checksum(lib, data):
    return inner(lib, "stored_checksum", 8, lib.place(data), len(data))[1]


def test_checksums_agree_however_full_the_last_row(lib):
    rng = random.Random(7)
    for length in (*range(24, 24 + 3 * 128, 8), 51040):
        agreed(lib, checksum, lib, rng.randbytes(length))


def test_a_change_in_any_one_word_changes_the_first_sum(lib):
    data = bytes(24 + 4 * 70)
    changed = [flipped(data, 32 * word + bit) for word in range(6, 76) for bit in (0, 31)]

    sums = {agreed(lib, checksum, lib, case)[:4] for case in changed}

    assert checksum(lib, data)[:4] not in sums


@pytest.mark.parametrize("width", [5, 6, 8])
def test_fields_decode_alike_and_the_forbidden_one_is_found(lib, width):
    n, rng = lib.plan.spec.degree, random.Random(width)
    ones = b"\xff" * (n * width // 8)
    cases = [ones, bytes(len(ones)), *(rng.randbytes(len(ones)) for _ in range(5))]
    cases += [flipped(bytes(len(ones)), bit) for i in range(24) for bit in (i, n * width - 1 - i)]

    results = [agreed(lib, inner, lib, "decode_small", n, lib.place(c, 1), width) for c in cases]

    assert {faults for faults, _ in results} == {0, 1}


def test_a_zero_ntt_value_has_no_inverse(lib):
    n, q = lib.plan.spec.degree, lib.plan.spec.definition.q
    slots = np.random.default_rng(5).integers(1, q, n)

    def invert(values):
        poly = lib.place(values.astype(np.uint16).tobytes())
        return None if lib.raw("ntt_invert", poly, lib.rubbish(2 * n)) else lib.take(poly)

    assert (np.frombuffer(agreed(lib, invert, slots), np.uint16) * slots % q == 1).all()
    for place in (0, 17, n - 1):
        assert agreed(lib, invert, slots * (np.arange(n) != place)) is None


def test_bodies_fit_and_encode_alike_up_to_the_last_bit(lib):
    spec, rng = lib.plan.spec, np.random.default_rng(6)
    size, limit = lib.sizes.signature - 41, spec.definition.coefficient_limit
    spare_bits = 8 * size - 9 * spec.degree
    cases = []
    for zeros in (0, 1, spare_bits - 1, spare_bits, spare_bits + 1):
        spread = rng.multinomial(zeros, [1 / spec.degree] * spec.degree)
        cases.append(
            (128 * spread + rng.integers(128, size=spec.degree)) * rng.choice([1, -1], spec.degree)
        )
    for peak in (limit, -limit, limit + 1, -limit - 1, 6144):
        cases.append(np.pad([peak] * 4, (7, spec.degree - 11)))

    def encode(s2):
        poly = lib.place(s2.astype(np.int16).tobytes())
        return None if lib.raw("body_overflows", poly) else inner(lib, "encode_body", size, poly)

    assert {agreed(lib, encode, s2) is None for s2 in cases} == {False, True}


@pytest.mark.parametrize("scheme", ["falcon", FNDSA])
def test_no_source_holds_a_floating_literal(scheme):
    """-fsingle-precision-constant rounds them, and one nonce could then get two signatures."""
    literal = re.compile(r"(?<![\w.])(?:\d+\.\d*|\.\d+|\d+[eE][-+]?\d+|0[xX][\da-fA-F.]+[pP])")
    sources = library_sources(plan_library(spec_of(scheme=scheme)))

    code = {
        name: re.sub(r'/\*.*?\*/|"[^"\n]*"', "", text, flags=re.S) for name, text in sources.items()
    }

    assert {name: found for name, text in code.items() if (found := literal.findall(text))} == {}


@pytest.mark.parametrize(
    ("keys", "present"),
    [
        ({}, True),
        ({"optimize": "size", "kernels": {"simd": "avx2"}}, True),
        ({"kernels": {"simd": "portable"}}, False),
        ({"optimize": "size"}, False),
        ({"degree": 256}, False),
    ],
    ids=str,
)
def test_the_spec_decides_whether_there_are_kernels(keys, present):
    sources = library_sources(plan_library(spec_of(operations=["sign"], **keys)))

    assert any("_avx2(" in text for text in sources.values()) == present


@pytest.mark.parametrize(
    ("keys", "pin", "words"),
    [
        ({"target": "cortex-m4"}, "avx2", "is for the host"),
        ({"degree": 256}, "avx2", "degree of 512"),
        ({}, "avx512", '"avx2"'),
        ({}, {"unroll": 2}, '"portable"'),
    ],
)
def test_an_impossible_pin_is_refused(keys, pin, words):
    with pytest.raises(InputError, match=rf"kernels\.simd: .*{words}"):
        plan_library(spec_of(kernels={"simd": pin}, **keys))
