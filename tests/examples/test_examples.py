"""The examples' own Makefiles, in a copy of their folder, on QEMU's STM32F405."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from image.made import sign, unsigned

from falconet.keys import load_secret_key
from falconet.locations import ROOT

pytestmark = pytest.mark.xdist_group("examples")

STARTED = "application: running, with its own vector table"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples") / "mes clés"
    shutil.copytree(ROOT / "examples", folder / "examples")
    return folder


def make(root, name, *arguments, passes=True):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        ["make", "-s", "-C", root / "examples" / name, *arguments],
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert (result.returncode == 0) == passes, result.stdout + result.stderr
    assert "warning" not in result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def boots(root):
    """What the board printed, by the image's name."""
    _, *runs = make(root, "secure-boot").split("== ")
    return {name: lines for name, *lines in map(str.splitlines, runs)}


def test_the_signed_application_starts_from_a_bootloader_of_at_most_8_kib(root, boots):
    assert boots["signed"] == ["bootloader: the signature is valid", STARTED]
    out = root / "out/examples/secure-boot"
    bootloader = (out / "bootloader.bin").read_bytes()
    assert len(bootloader) <= 8192
    assert load_secret_key(out / "release.key").public_key.data in bootloader


@pytest.mark.parametrize(
    ("image", "reason"),
    [
        ("changed-byte", "the signature is not valid"),
        ("wrong-key", "the signature is not valid"),
        ("truncated", "the signature is not valid"),
        ("oversized-length", "a length reaches beyond the slot"),
    ],
)
def test_a_bad_image_is_refused_and_never_starts(boots, image, reason):
    assert boots[image] == [f"bootloader: refused: {reason}"]


def boot(root, image, passes):
    path = root / "my image.bin"
    path.write_bytes(image)
    return make(root, "secure-boot", "boot", f"IMAGE={path}", passes=passes)


@pytest.mark.usefixtures("boots")
def test_an_image_far_larger_than_the_ram_is_streamed_to_its_last_byte(root):
    out = root / "out/examples/secure-boot"
    body = (out / "application.bin").read_bytes().ljust(480 << 10, b"\x55")
    image = unsigned("-H", 512, "-S", 0x7C000, "--confirm", body=body)
    image = sign(image, key=load_secret_key(out / "release.key"))
    assert STARTED in boot(root, image, passes=True)
    last = 512 + len(body) - 1
    assert "not valid" in boot(root, image[:last] + b"\x54" + image[last + 1 :], passes=False)


@pytest.mark.usefixtures("boots")
@pytest.mark.parametrize("options", [("-H", 256), ("-H", 512, "--load-addr", 0x20000000)])
def test_a_valid_image_that_cannot_run_in_place_is_refused(root, options):
    key = load_secret_key(root / "out/examples/secure-boot/release.key")
    assert "cannot run in place" in boot(root, sign(unsigned(*options), key=key), passes=False)


@pytest.fixture(scope="module")
def threads(root):
    return make(root, "threads")


def test_threads_preempted_inside_the_calls_get_the_unpreempted_results(threads):
    assert threads.count("3 of 3 results equal") == 2
    counts = re.findall(r"in (\w+): (\d+) preemptions, (\d+) with an FPU context, (\d+) ", threads)
    assert [call for call, *_ in counts] == ["sign", "verify"] * 2
    for call, *numbers in counts:
        assert min(map(int, numbers)) > (1000 if call == "sign" else 50)


@pytest.mark.usefixtures("threads")
def test_a_scheduler_that_loses_fpu_registers_is_caught(root):
    scheduler = root / "examples/threads/scheduler.c"
    source = scheduler.read_text()
    start, fpccr_off = "SYSTICK_VALUE = 0;", "REGISTER(0xE000EF34) = 0;"
    assert start in source
    scheduler.write_text(source.replace(start, start + fpccr_off))
    output = make(root, "threads", "--old-file=always", passes=False)
    scheduler.write_text(source)
    assert re.search("0 of 3 results equal|did not finish|unexpected exception", output)
