"""The falconet command, run inside the test's process; and keys that many tests share."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from unittest import mock

from falconet.cli.main import run
from falconet.keys import SecretKey

FNDSA = "fndsa-2026-07"
SCHEMES = ("falcon", FNDSA)
SEED = bytes(range(48))
MESSAGE = b"firmware 1.2.3\n"
SAMPLES = Path(__file__).parent / "samples"


@dataclass(frozen=True)
class Result:
    status: int
    out: bytes
    err: str


def falconet(*arguments, stdin=b"", status=0, says=""):
    """Run the command, and require this exit status and these words on standard error.

    A status of None allows any.
    """
    out, err = io.TextIOWrapper(io.BytesIO(), write_through=True), io.StringIO()
    with (
        redirect_stdout(out),
        redirect_stderr(err),
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin))),
    ):
        actual = run([str(argument) for argument in arguments])
    result = Result(actual, out.buffer.getvalue(), err.getvalue())
    assert status in (None, result.status), result.err
    assert says in result.err
    assert "This is a bug" not in result.err
    assert result.status == 0 or not result.out
    return result


@cache
def secret_key(scheme="falcon", degree=512, seed=SEED):
    keygen = "lean" if degree < 512 else "reference"
    return SecretKey.generate(scheme, degree, seed=seed, keygen=keygen, insecure=True)


def flipped(data, at, bits=1):
    changed = bytearray(data)
    changed[at] ^= bits
    return bytes(changed)
