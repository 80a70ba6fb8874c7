"""The kernels behind verifying, on both paths, against models that owe nothing to the generator."""

import hashlib
import random
import re

import numpy as np
import pytest
from fuzz.codec_model import Model, Q

from falconet.spec.interface import Status
from falconet.tables.parameters import parameters
from support.builds import FNDSA

RATE = 136
BUILDS = [
    {"scheme": "falcon"},
    {"scheme": FNDSA},
    pytest.param({"scheme": "falcon", "degree": 1024}, marks=pytest.mark.long),
    pytest.param({"scheme": FNDSA, "degree": 1024}, marks=pytest.mark.long),
]


@pytest.fixture(params=BUILDS, ids=str)
def lib(request, on_path):
    return on_path(**request.param)


def model_of(lib):
    """The kernels know nothing of padding."""
    return Model(lib.plan.spec.model_copy(update={"format": "compressed"}))


def poly(lib, values):
    """At the least alignment that the type promises."""
    return lib.place(np.array(values, np.uint16).tobytes(), offset=4)


def values_at(lib, address):
    return np.frombuffer(lib.take(address), np.uint16).astype(np.int64)


def residues(n):
    rng = np.random.default_rng(n)
    yield np.full(n, Q - 1)
    yield np.zeros(n, np.int64)
    for _ in range(10):
        yield rng.integers(2, size=n) * (Q - 1)
        yield rng.integers(Q, size=n)


def test_the_ntt_evaluates_and_its_inverse_interpolates(lib):
    roots = np.array(model_of(lib).roots())

    def evaluated(a):
        total = np.zeros_like(roots)
        for coefficient in a[::-1]:
            total = (total * roots + coefficient) % Q
        return total

    for a in residues(len(roots)):
        forward, back = poly(lib, a), poly(lib, a)
        lib.raw("ntt", forward)
        lib.raw("inverse_ntt", back)
        assert (values_at(lib, forward) == evaluated(a)).all()
        assert values_at(lib, back).max() < Q and (evaluated(values_at(lib, back)) == a).all()


def test_products_of_ntt_values(lib):
    cases = list(residues(lib.plan.spec.degree))
    for a, b in zip(cases, [cases[0], *cases[:-1]], strict=True):
        product, square = poly(lib, a), poly(lib, a)
        lib.raw("ntt_multiply", product, poly(lib, b))
        lib.raw("ntt_multiply", square, square)
        assert (values_at(lib, product) == a * b % Q).all()
        assert (values_at(lib, square) == a * a % Q).all()


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_several_states_are_permuted_as_shake256_does(on_path, count):
    lib = on_path()
    padded = [(bytes([k]) + b"\x1f").ljust(RATE - 1, b"\0") + b"\x80" + bytes(64) for k in range(4)]
    states = [lib.place(state) for state in padded]
    pointers = lib.place(np.array(states, np.uintp).tobytes())

    for block in (1, 2):
        lib.raw("keccak_f_several", pointers, count)
        for k in range(count):
            assert (
                lib.take(states[k])[:RATE]
                == hashlib.shake_256(bytes([k])).digest(block * RATE)[-RATE:]
            )
    assert [lib.take(state) for state in states[count:]] == padded[count:]


def test_draws_are_kept_in_order_and_never_overfill_the_point(lib):
    n, rng = lib.plan.spec.degree, random.Random(1)
    order = "<u2" if model_of(lib).fndsa else ">u2"
    edges = [0, Q - 1, Q, 2 * Q, 4 * Q - 1, 4 * Q, 5 * Q - 1]
    for dropped in [0, 0, 0.9, *(rng.random() / 2 for _ in range(40))]:
        point, count, kept = lib.rubbish(2 * n, 4), 0, []
        while count < n:
            draws = [
                rng.choice(
                    [5 * Q, 65535] if rng.random() < dropped else [*edges, rng.randrange(5 * Q)]
                )
                for _ in range(RATE // 2)
            ]
            kept += [draw % Q for draw in draws if draw < 5 * Q]
            count = lib.raw("take_draws", point, count, lib.place(np.array(draws, order).tobytes()))
            assert count == min(n, len(kept))
        assert list(values_at(lib, point)) == kept[:n]


def test_the_norm_at_its_bound_and_the_limit_in_every_place(lib):
    spec, model, rng = lib.plan.spec, model_of(lib), np.random.default_rng(2)
    bound = parameters(spec.definition, spec.logn).norm_bound

    def too_long(s1, s2_norm):
        c = rng.choice([0, Q // 2, Q - 1], size=model.n)
        return lib.raw("too_long", poly(lib, c), poly(lib, (c - s1) % Q), int(s2_norm))

    s1 = rng.integers(-200, 201, size=model.n)
    assert [too_long(s1, bound - s1 @ s1 + extra) for extra in (0, 1, 1 << 32)] == [0, 1, 1]
    # The second sum of squares is 2^32 exactly.
    for wrapping in (np.full(model.n, Q // 2), np.resize([4096] * 256 + [0] * 768, model.n)):
        assert too_long(wrapping, 0) == 1
    for place in [*range(16), model.n - 1]:
        unit = (np.arange(model.n) == place) * (-1) ** place
        assert too_long(model.limit * unit, 0) == 0
        assert too_long((model.limit + 1) * unit, 0) == model.fndsa


def test_public_keys(lib):
    model = model_of(lib)

    def encoded(h):
        return bytes([model.logn]) + model.pack(h, 14)

    for h in list(residues(model.n))[:4]:
        slots, expected, pk = poly(lib, h), poly(lib, h), lib.rubbish(lib.sizes.public_key, 1)
        if not model.fndsa:
            lib.raw("ntt", expected)
        assert lib.raw("decode_public_key", slots, encoded(h)) == Status.OK
        assert lib.take(slots) == lib.take(expected)
        lib.raw("encode_public_key", pk, slots)
        assert lib.take(pk) == encoded(h)

    bad = [encoded(h)[:-1], encoded(h) + b"\0", b"\x08" + encoded(h)[1:], b""]
    bad += [encoded([*h[:i], Q, *h[i + 1 :]]) for i in [*range(16), model.n - 1]]
    assert {lib.raw("decode_public_key", slots, pk) for pk in bad} == {Status.PUBLIC_KEY}


def bodies(model):
    """Short and long codes, with faults at the ends and anywhere."""
    rng = random.Random(3)
    odd_codes = [model.code(0, negative=True)]
    odd_codes += [model.code(s * v) for s in (1, -1) for v in (model.limit, model.limit + 1)]
    odd_codes += [model.code(128 * zeros) for zeros in (16, 47, 48, 55, 56, 64, 256, 512)]
    for number in range(150):
        spread = rng.choice([100, 400, model.limit])
        codes = [model.code(rng.randint(-spread, spread)) for _ in range(model.n)]
        if number % 2:
            codes[rng.choice([0, -1, -2, -5, rng.randrange(model.n)])] = rng.choice(odd_codes)
        body = model.to_bytes("".join(codes))
        flipped = body[:-1] + bytes([body[-1] ^ 1 << rng.randrange(8)])
        yield from (body, rng.choice([flipped, body[:-1], body[:-9], body + b"\xff" * 9]))
    yield from (b"\xff", bytes(700), b"\xff" * 2000)


def test_signature_bodies(lib):
    model, outcomes = model_of(lib), []
    for body in bodies(model):
        s2, norm, at = lib.rubbish(2 * model.n, 4), lib.rubbish(4), lib.place(body, offset=1)
        # Only the low half of the returned pointer comes back.
        end = lib.raw("decompress", s2, norm, at, len(body))
        used = bytes_of_codes(model, body)
        expected = model.decode_body(body[:used])
        outcomes.append(expected is not None)
        if expected is None:
            assert end == 0
        else:
            assert end == (at + used) % (1 << 32)
            assert list(values_at(lib, s2)) == [value % Q for value in expected]
            assert int.from_bytes(lib.take(norm), lib.order) == np.dot(expected, expected)
    assert 0.3 < np.mean(outcomes) < 0.7


def bytes_of_codes(model, body):
    """Where the n-th code ends; or the whole length, if there are fewer."""
    codes = re.match(f"(?:.{{8}}0*1){{{model.n}}}", model.to_bits(body))
    return (codes.end() + 7) // 8 if codes else len(body)
