"""Whole key generators, against the definition of a key."""

import cmath
import ctypes
import subprocess
from functools import cache
from itertools import islice

import pytest
from keygen import keygen_model as model
from keygen.keygen_builds import (
    FALCON,
    GUARD,
    SANITIZED_MAIN,
    STRICT,
    HostGenerator,
    compile_for_host,
    generator_sources,
    split_basis,
)

from falconet.measure.machine import Machine
from falconet.plan.keygen import keygen_parts, keygen_work_bytes
from falconet.spec.scheme import load_scheme
from support.images import link_image

METHODS = ("reference", "lean")
DEGREES = range(2, 11)
Q = model.Q


def seed_of(number):
    return f"key generation test, seed {number:6}".encode()


def usually(cases, *quick):
    """The cases, all but a few of them for the long run only."""
    return [pytest.param(*c, marks=() if c in quick else pytest.mark.long) for c in cases]


@pytest.fixture(scope="module")
def generator(tmp_path_factory):
    return cache(lambda logn, method: HostGenerator(tmp_path_factory.mktemp(method), logn, method))


def check_basis(f, g, big_f):
    """That a small G completes the basis, and that no multiple of (f, g) shortens (F, G)."""
    n = len(f)
    right = model.multiply(g, big_f)
    right[0] += Q
    at_f, at_g = model.values(f), model.values(g)

    def coefficients(slots):
        # Shifting the points by a half step turns the inverse transform into a forward one.
        turn = [cmath.exp(-1j * cmath.pi * k / n) for k in range(n)]
        spread = model.values([z.conjugate() * w for z, w in zip(slots, turn, strict=True)])
        return [(z.conjugate() * w).real / n for z, w in zip(spread, turn, strict=True)]

    at_big_g = [x / y for x, y in zip(model.values(right), at_f, strict=True)]
    big_g = [round(c) for c in coefficients(at_big_g)]
    assert model.combine(f, big_g, -1, g, big_f) == [Q] + [0] * (n - 1)
    assert max(map(abs, big_f + big_g)) <= 127
    projection = [
        (u * x.conjugate() + v * y.conjugate()) / (abs(x) ** 2 + abs(y) ** 2)
        for u, v, x, y in zip(model.values(big_f), at_big_g, at_f, at_g, strict=True)
    ]
    assert max(map(abs, coefficients(projection))) < 0.501


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("logn", DEGREES)
def test_a_key_is_a_reduced_basis_from_a_candidate_of_its_seed(generator, long_run, logn, method):
    for number in range(20 if long_run else 2):
        seed = seed_of(number)
        f, g, big_f = generator(logn, method).basis(seed)

        check_basis(f, g, big_f)
        assert model.passes_tests(f, g, method)
        assert (f, g) in islice(model.candidates(seed, logn, method), 2000)
        assert generator(logn, method).basis(seed, fill=0xFF) == (f, g, big_f)


@pytest.mark.parametrize("logn", [2, 4, 6])
def test_the_reference_takes_the_first_candidate_with_a_small_solution(generator, logn):
    """At these degrees its solver fails too seldom to matter."""
    for seed in map(seed_of, range(4)):
        solved = (
            (f, g, model.solve(f, g))
            for f, g in model.candidates(seed, logn, "reference")
            if model.passes_tests(f, g, "reference")
        )
        expected = next(
            (f, g, big[0]) for f, g, big in solved if big and max(map(abs, big[0] + big[1])) <= 127
        )
        assert generator(logn, "reference").basis(seed) == expected


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("length", [0, 1, 135, 136, 137, 1000])
def test_a_seed_may_have_any_length(generator, method, length):
    seed = bytes(i % 251 for i in range(length))
    f, g, _ = generator(6, method).basis(seed)
    assert (f, g) in islice(model.candidates(seed, 6, method), 500)


@pytest.mark.parametrize("method", METHODS)
def test_the_solver_rejects_resultants_with_a_common_factor(generator, method):
    built = generator(6, method)
    f, g, big_f = built.basis(seed_of(0))
    pool = (ctypes.c_uint64 * (built.work_bytes // 8))()

    assert built.library.falconet_ntrusolve((ctypes.c_int8 * 128)(*f, *g), pool) == 1
    assert split_basis(pool, 6)[0] == big_f
    assert built.library.falconet_ntrusolve((ctypes.c_int8 * 128)(*f, *model.adjoint(f)), pool) == 0


@pytest.mark.parametrize(
    ("f", "g", "short"),
    [
        ([63, -63], [63, -63], True),
        ([64], [], False),
        ([], [-64], False),
        ([63, 63, 30, 6], [63, 63, 3, 1], True),
        ([63, 63, 30, 6], [63, 63, 3, 1, 1], False),
    ],
)
def test_f_and_g_must_fit_seven_bits_and_the_norm_bound(generator, f, g, short):
    candidate = (ctypes.c_int8 * 128)(*f, *[0] * (64 - len(f)), *g)
    assert generator(6, "lean").library.falconet_is_short(candidate) == short


@pytest.mark.parametrize("method", METHODS)
def test_redrawing_gives_up_on_a_stream_that_never_fits(tmp_path, method):
    sources = generator_sources(9, method)
    # Without the permutation, and with the seed's block cleared, every draw is the same.
    sources["falconet_shake.c"] = """
        #include "falconet_shake.h"
        #include <string.h>
        void falconet_shake_start(falconet_shake *s) { memset(s, 0, sizeof *s); }
        void falconet_shake_absorb(falconet_shake *s, const void *d, size_t n)
        { (void)s; (void)d; (void)n; }
        void falconet_shake_finish(falconet_shake *s) { s->offset = 0; }
        void falconet_shake_next_block(falconet_shake *s) { s->offset = 0; }
    """
    library = ctypes.CDLL(str(compile_for_host(tmp_path, sources, ["-shared", "-fPIC"])))
    stream, small = (ctypes.c_uint64 * 64)(), (ctypes.c_int8 * 512)()
    assert library.falconet_draw_small(small, stream) == 0


@pytest.mark.long
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("logn", DEGREES)
def test_far_more_than_one_candidate_in_512_is_accepted(generator, logn, method):
    """The bound on the candidate loop rests on this."""
    built = generator(logn, method)
    library = built.library
    stream, pool, candidate = ((ctypes.c_uint64 * built.work_bytes)() for _ in range(3))
    library.falconet_shake_start(stream)
    library.falconet_shake_finish(stream)
    accepted = sum(
        library.falconet_next_candidate(candidate, stream, pool)
        and library.falconet_ntrusolve(candidate, pool)
        for _ in range(10 * 512)
    )
    assert accepted >= 25


@pytest.mark.parametrize(
    ("logn", "method"),
    usually([(n, m) for n in DEGREES for m in METHODS], (7, "reference"), (7, "lean")),
)
def test_the_sanitizers_find_nothing(tmp_path, logn, method):
    sources = generator_sources(logn, method) | {"main.c": SANITIZED_MAIN}
    size = keygen_work_bytes(FALCON, logn, method)
    flags = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", f"-DWORK_BYTES={size}"]
    subprocess.run([compile_for_host(tmp_path, sources, flags)], check=True)


@pytest.mark.parametrize(
    ("logn", "method", "level"),
    usually(
        [(n, m, o) for n in (2, 6, 9) for m in METHODS for o in ("-O1", "-O2", "-O3", "-Os")],
        (6, "reference", "-O2"),
        (6, "lean", "-Os"),
    ),
)
def test_the_cortex_m4_finds_the_key_that_the_host_does(tmp_path, generator, logn, method, level):
    image = link_image(tmp_path, generator_sources(logn, method), flags=[level, *STRICT])
    machine = Machine(image)
    size, seed = keygen_work_bytes(FALCON, logn, method), seed_of(1)
    work = machine.allocate(bytes(size) + GUARD)

    call = machine.call("falconet_ntrugen", work, machine.allocate(seed), len(seed))

    assert call.value == 1
    assert split_basis(machine.read(work, size), logn) == generator(logn, method).basis(seed)
    assert machine.read(work + size, len(GUARD)) == GUARD
    assert call.stack_bytes < 1024


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("logn", DEGREES)
def test_the_work_area_is_aligned_and_has_room_for_encoding(logn, method):
    size = keygen_work_bytes(FALCON, logn, method)
    assert size % 8 == 0
    assert size >= (7 << logn) + 400
    assert logn < 9 or size <= (28 if method == "reference" else 24) << logn


def test_fndsa_has_only_the_lean_generator_and_shares_it_with_falcon():
    fndsa = load_scheme("fndsa-2026-07")
    assert keygen_parts(fndsa, 9, "lean") == keygen_parts(FALCON, 9, "lean")
    with pytest.raises(ValueError, match="no key generator"):
        keygen_parts(fndsa, 9, "reference")
