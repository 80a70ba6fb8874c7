"""Concurrent calls under ThreadSanitizer."""

import platform
import subprocess

import pytest
from fuzz.fuzzers import CLANG, FIXED_ADDRESS, HERE, write_library

from support.builds import FNDSA

# Clang 14's TSan cannot start where the kernel randomises many address bits.
UNRANDOMISED = ["setarch", platform.machine(), "--addr-no-randomize"]


def run_threads(folder, names):
    (folder / "all.c").write_text("".join(f'#include "{name}"\n' for name in names))
    flags = ["-fsanitize=thread", *FIXED_ADDRESS, "-pthread", "-I."]
    subprocess.run([*CLANG, *flags, "all.c", HERE / "threads.c"], cwd=folder, check=True)
    allowed = subprocess.run([*UNRANDOMISED, "true"], capture_output=True).returncode == 0
    command = [*(UNRANDOMISED if allowed else []), folder / "a.out"]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("scheme", ["falcon", FNDSA])
def test_concurrent_calls_share_nothing(tmp_path, scheme):
    result = run_threads(tmp_path, write_library({"scheme": scheme}, tmp_path, self_test=True))

    assert (result.returncode, result.stderr) == (0, "")


def test_a_planted_race_is_found(tmp_path):
    names = write_library({"scheme": FNDSA, "degree": 4}, tmp_path, self_test=True)
    source = tmp_path / "falconet_signing.c"
    place = "    falconet_signing_scratch *scratch"
    race = "    static volatile unsigned attempts;\n    attempts = attempts + 1;\n"
    assert place in source.read_text()
    source.write_text(source.read_text().replace(place, race + place, 1))

    result = run_threads(tmp_path, names)

    assert result.returncode != 0
    assert "ThreadSanitizer: data race" in result.stderr
