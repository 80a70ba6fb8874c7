"""The bootloader's parser and the MCUboot hook, on the host, under the sanitizers."""

import struct
import subprocess
from enum import IntEnum
from pathlib import Path

import pytest
from image.made import (
    PROTECTED,
    SIGNATURE_TLV_BYTES,
    covered_size,
    sign,
    signed,
    unsigned,
    with_more_tlvs,
    with_number,
    with_signature_tlv,
    wrong_lengths,
)
from keys.tool import FNDSA, flipped, secret_key

from falconet.emit.library_files import library_sources, public_headers
from falconet.keys import encode_key
from falconet.locations import ROOT
from falconet.plan.planner import plan_library
from support.builds import STRICT, spec_of

pytestmark = pytest.mark.xdist_group("signed-image")

HERE, EXAMPLE = Path(__file__).parent, ROOT / "examples/secure-boot"
INCLUDES = (f"-I{EXAMPLE}", f"-I{HERE / 'mcuboot'}")
Status = IntEnum("Status", "VALID UNREADABLE ABSENT TOO_LARGE MALFORMED UNSIGNED FORGED", start=0)
NO_BAD_CELL = 1 << 31


class Device:
    def __init__(self, folder, key, format="padded"):
        self.folder = folder
        keys = {"scheme": key.scheme, "degree": key.degree, "format": format}
        plan = plan_library(spec_of(**keys, operations=["verify"], optimize="size", testing=False))
        files = public_headers(plan) | library_sources(plan)
        files["key.c"] = encode_key(key.public_key, "c", name="release_key").decode()
        files["all.c"] = "".join(f'#include "{name}"\n' for name in files if name.endswith(".c"))
        for name, text in files.items():
            (folder / name).write_text(text)
        flags = [*STRICT, "-O1", "-I.", *INCLUDES]
        subprocess.run(["cc", *flags, "-c", "all.c"], cwd=folder, check=True)
        sources = [HERE / "slot_driver.c", *EXAMPLE.glob("mcuboot/*.c"), EXAMPLE / "signed_image.c"]
        flags += ["-fsanitize=address,undefined", "-fno-sanitize-recover"]
        subprocess.run(["cc", *flags, *sources, "all.o", "-o", "driver"], cwd=folder, check=True)

    def verdicts(self, slots, bad_cell=NO_BAD_CELL):
        data = b"".join(struct.pack("<II", len(slot), bad_cell) + slot for slot in slots)
        lines = subprocess.check_output([self.folder / "driver"], input=data).split()
        assert len(lines) == len(slots) > 0
        return [Status(int(line)) for line in lines]


@pytest.fixture(scope="module")
def device(tmp_path_factory):
    return Device(tmp_path_factory.mktemp("device"), secret_key())


def test_what_the_tool_signs_the_device_accepts(device):
    followed = with_more_tlvs(signed(), struct.pack("<HH", 0x24, 0))
    slots = [signed(), signed(*PROTECTED), signed("--confirm"), followed]
    assert set(device.verdicts(slots)) == {Status.VALID}


def test_only_other_tools_unprotected_tlvs_can_change_unnoticed(device):
    image = signed(*PROTECTED)
    verdicts = device.verdicts([flipped(image, at, 1 << at % 8) for at in range(len(image))])
    entry, ours = covered_size(image) + 4, len(image) - SIGNATURE_TLV_BYTES
    unnoticed = {at for at, verdict in enumerate(verdicts) if verdict == Status.VALID}
    assert unnoticed == set(range(entry + 4, ours))


def test_no_unprotected_tlv_but_a_key_hash_or_signature_may_be_added(device):
    types = [*range(0x100), 0x110, 0xFAC1, 0xFFFF]
    verdicts = device.verdicts([with_more_tlvs(signed(), struct.pack("<HH", t, 0)) for t in types])
    accepted = [t for t, verdict in zip(types, verdicts, strict=True) if verdict == Status.VALID]
    assert accepted == [0x01, 0x02, 0x10, 0x11, 0x12, 0x20, 0x21, 0x22, 0x23, 0x24, 0x25]


def test_no_truncation_or_wrong_length_is_accepted_or_reads_beyond_the_slot(device):
    image = signed(*PROTECTED)
    assert set(device.verdicts([image[:end] for end in range(len(image))])) == {Status.TOO_LARGE}
    wrong = list(wrong_lengths())
    roomy = [slot + b"\xff" * 0x11000 for slot in wrong]
    assert Status.VALID not in device.verdicts(wrong + roomy)


def test_each_cause_has_its_status(device):
    value = signed()[-678:]
    cases = [
        (b"\xff" * 4096, Status.ABSENT),
        (with_number(signed(), 12, 4, 2**32 - 32), Status.TOO_LARGE),
        (with_number(signed(), 8, 2, 31), Status.MALFORMED),
        (with_signature_tlv(signed(), value), Status.MALFORMED),
        (with_signature_tlv(unsigned(), value[:11]), Status.MALFORMED),
        (with_more_tlvs(signed(), struct.pack("<HH", 0x60, 0)), Status.MALFORMED),
        (unsigned(), Status.UNSIGNED),
        (with_signature_tlv(unsigned(), b"\2" + value[1:]), Status.UNSIGNED),
        (with_signature_tlv(unsigned(), value + b"\0"), Status.FORGED),
        (sign(unsigned(), key=secret_key(seed=bytes(48))), Status.FORGED),
        (sign(unsigned(), key=secret_key(FNDSA)), Status.FORGED),
    ]
    assert device.verdicts([slot for slot, _ in cases]) == [status for _, status in cases]


def test_a_failed_read_is_a_refusal(device):
    for cell in (0, 100, covered_size(signed()), covered_size(signed()) + 4, len(signed()) - 1):
        assert device.verdicts([signed()], bad_cell=cell) == [Status.UNREADABLE]


@pytest.mark.parametrize(
    "setting", ["USE_TLV_ALLOW_LIST", "RAM_LOAD", "SINGLE_APPLICATION_SLOT", "FIRMWARE_LOADER"]
)
def test_the_hook_does_not_compile_where_it_could_not_protect(device, setting):
    command = ["cc", "-fsyntax-only", f"-DMCUBOOT_{setting}", f"-I{device.folder}", *INCLUDES]
    result = subprocess.run(
        [*command, EXAMPLE / "mcuboot/falconet_hook.c"], capture_output=True, check=False
    )
    assert result.returncode != 0
    assert b"#error" in result.stderr


@pytest.mark.long
@pytest.mark.parametrize(
    ("scheme", "degree", "format"),
    [("falcon", 512, "compressed"), ("falcon", 1024, "ct"), (FNDSA, 512, "padded")],
)
def test_other_builds_accept_their_own_images_only(tmp_path, scheme, degree, format):
    key = secret_key(scheme, degree)
    reencoded = with_signature_tlv(unsigned(), signed()[-678:].rstrip(b"\0"))
    slots = [sign(unsigned(), "--format", format, key=key), signed(), reencoded]
    verdicts = Device(tmp_path, key, format).verdicts(slots)
    assert verdicts == [Status.VALID, Status.FORGED, Status.FORGED]
