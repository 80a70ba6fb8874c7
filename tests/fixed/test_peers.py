"""The overflow-checking build signs with other implementations' keys, which accept the result."""

from importlib import import_module

import py_fn_dsa
import pytest
from fixed.watched import watched

from falconet.keys import SecretKey, load_key
from falconet.spec.interface import Status
from support.builds import FNDSA
from support.library import status_of
from support.shared import shared_path, vectors

LONG = pytest.mark.long
FEW = [(512, 10), (1024, 10)]


def signed(scheme, sk, message=b"peer", seed=bytes(32)):
    lib = watched(1 << (sk[0] & 15), scheme)
    watch = lib.reset()
    sig = lib.sign(message, sk, seed)
    assert watch.overflows == 0
    return lib, sig


def assert_signs(scheme, sk):
    lib, sig = signed(scheme, sk)
    assert lib.verify(sig, b"peer", lib.public_key(sk)) == Status.OK


@pytest.mark.parametrize(("scheme", "stem"), [("falcon", "falcon"), (FNDSA, "fndsa")])
def test_every_consistent_key_of_the_vectors_signs(scheme, stem):
    files = shared_path("vectors").glob(f"{stem}-*.jsonl")
    cases = [case for path in files for case in vectors(path.stem) if case.get("consistent", True)]
    keys = {
        bytes.fromhex(case[name]) for case in cases for name in ("sk", "sk_exact") if case.get(name)
    }
    keys = {sk for sk in keys if sk[0] in (0x59, 0x5A)}

    print(f"{len(keys)} keys")
    assert len(keys) > 10
    for sk in keys:
        assert_signs(scheme, sk)


@pytest.mark.parametrize(("scheme", "stem"), [("falcon", "falcon"), (FNDSA, "fndsa")])
def test_no_inconsistent_key_of_the_vectors_signs(scheme, stem):
    cases = [c for c in vectors(f"{stem}-private-keys", consistent=False) if c["logn"] >= 9]

    assert cases
    for case in cases:
        lib, sk = watched(1 << case["logn"], scheme), bytes.fromhex(case["sk"])
        causes = (
            (Status.KEY_INCONSISTENT, Status.KEY_HASH) if case["decodes"] else (Status.SECRET_KEY,)
        )
        assert status_of(lib.sign, b"m", sk, bytes(32)) in causes


def test_every_sample_key_file_signs():
    paths = [*shared_path("interop").glob("*/*.sk"), *shared_path("interop").glob("*/*.pkcs8.*")]

    print(f"{len(paths)} files")
    assert len(paths) > 10
    for path in paths:
        scheme = FNDSA if path.parent.name.startswith("fn-dsa") else "falcon"
        key = load_key(path, scheme=scheme).key
        assert isinstance(key, SecretKey)
        assert_signs(scheme, key.data)


@pytest.mark.parametrize(
    ("degree", "count"),
    [*FEW, pytest.param(512, 9000, marks=LONG), pytest.param(1024, 1000, marks=LONG)],
)
def test_pqcrypto_accepts_signatures_under_its_fresh_keys(degree, count):
    peer = import_module(f"pqcrypto.sign.falcon_padded_{degree}")
    for index in range(count):
        pk, sk = peer.generate_keypair()
        message = b"%d" % index

        _, sig = signed("falcon", sk, message)

        assert peer.verify(pk, message, sig), sk.hex()


@pytest.mark.parametrize(
    ("degree", "count"),
    [*FEW, pytest.param(512, 5000, marks=LONG), pytest.param(1024, 5000, marks=LONG)],
)
def test_py_fn_dsa_accepts_signatures(degree, count):
    for index in range(count):
        if index % 5 == 0:
            public, secret = py_fn_dsa.keygen(degree.bit_length() - 1)
        message = b"%d" % index

        _, sig = signed(FNDSA, secret.key_data, message)

        assert py_fn_dsa.verify(public, sig, message), secret.key_data.hex()
