"""CPU time of a first `sign` and a first `verify`, with an empty cache, for docs/keys.md.

    .venv/bin/python benchmarks/first_use.py

The time is user plus system, of Falconet and of every program that it starts. The script exits with
status 1 if any first use takes longer than the target. It runs for about two minutes.
"""

import os
import resource
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from falconet.build.toolchain import Toolchain
from falconet.keys import SecretKey, save_key_pair
from falconet.spec.model import SECURE_DEGREES, SIGNERS
from falconet.spec.scheme import SCHEME_NAMES, load_scheme

TARGET_SECONDS = 5


def cpu_seconds(folder: Path, cache: str, arguments: list[str]) -> float:
    command = [sys.executable, "-P", "-m", "falconet", *arguments]
    environment = os.environ | {"FALCONET_CACHE": cache}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def first_and_second(folder: Path, *arguments: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as cache:
        first, second = (cpu_seconds(folder, cache, [*arguments, "message"]) for _ in range(2))
    return first, second


def times_of(folder: Path, format: str) -> list[tuple[float, float]]:
    """Of each signer, and then of verifying."""
    sign = ("sign", "--key", "key", "--format", format, "--out", "sig", "--force")
    times = [first_and_second(folder, *sign, "--signer", signer) for signer in SIGNERS]
    return [*times, first_and_second(folder, "verify", "--key", "pub", "--signature", "sig")]


def main() -> int:
    print(f"Seconds of CPU: first use (second use). Compiler: {Toolchain().version}\n")
    columns = ["Scheme", "Degree", "Format", *(f"sign, {name}" for name in SIGNERS), "verify"]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    slowest = 0.0
    for scheme, degree in product(SCHEME_NAMES, SECURE_DEGREES):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            save_key_pair(SecretKey.generate(scheme, degree), folder / "key", folder / "pub")
            (folder / "message").write_bytes(b"firmware")
            for format in load_scheme(scheme).formats:
                times = times_of(folder, format)
                slowest = max(slowest, *(first for first, _ in times))
                cells = " | ".join(f"{first:.1f} ({second:.2f})" for first, second in times)
                print(f"| {scheme} | {degree} | {format} | {cells} |", flush=True)
    print(f"\nThe slowest first use takes {slowest:.1f} s. The target is {TARGET_SECONDS} s.")
    return int(slowest > TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
