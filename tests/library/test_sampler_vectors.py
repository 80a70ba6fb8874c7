"""The outside vectors that look inside the signer: single samples, byte streams and traces."""

import hashlib
import struct
from functools import cache
from pathlib import Path

import pytest

from falconet.emit.library_files import library_sources, public_headers
from falconet.plan.planner import plan_library
from falconet.spec.interface import Status
from support.builds import FNDSA, TARGETS, build, spec_of
from support.library import Library, Mode
from support.programs import link, whole
from support.shared import vectors

SCHEMES = {"falcon": "falcon", "fndsa": FNDSA}
SHIM = [Path(__file__).with_name("sampler_shim.c"), "-Wl,--wrap=falconet_samplerz"]
RECORD = struct.Struct("<QQq")
pytestmark = [
    pytest.mark.parametrize("target", TARGETS),
    pytest.mark.parametrize("scheme", SCHEMES),
]


@pytest.fixture(scope="module")
def shimmed(tmp_path_factory):
    @cache
    def library(scheme, target, logn):
        keys = {"scheme": SCHEMES[scheme], "target": target, "degree": 1 << logn}
        folder = tmp_path_factory.mktemp("shim")
        if logn >= 9:
            built = build(**keys)
            plan, code = built.plan, ["-I", built.path, *whole(built.archive)]
        else:
            plan = plan_library(spec_of(**keys, operations=["sign"]))
            for name, text in (public_headers(plan) | library_sources(plan)).items():
                (folder / name).write_text(text)
            code = ["-I", folder, "-O0", *folder.glob("*.c")]
        return Library(plan, link(folder / "shimmed.so", plan.spec, *SHIM, *code))

    return library


def lines(name, target):
    found = vectors(name) if target == "host" else vectors(name, logn=9)
    assert found
    return found


def sample(lib, centres, widths, random, seeded):
    inputs = [RECORD.pack(int(c, 16), int(w, 16), 0) for c, w in zip(centres, widths, strict=True)]
    records = lib.place(b"".join(inputs))
    used = lib.raw("sample_records", records, len(inputs), int(seeded), bytes.fromhex(random))
    return [z for _, _, z in RECORD.iter_unpack(lib.take(records))], used


def test_single_samples_use_exactly_the_given_bytes(shimmed, scheme, target):
    for line in lines(f"{scheme}-samplerz", target):
        lib = shimmed(scheme, target, line["logn"])

        result = sample(lib, [line["centre"]], [line["inv_width"]], line["random"], seeded=False)

        assert result == ([line["z"]], len(line["random"]) // 2), line


def test_streams_of_samples(shimmed, scheme, target):
    for line in lines(f"{scheme}-samplerz-stream", target):
        lib = shimmed(scheme, target, line["logn"])

        samples, _ = sample(lib, line["centre"], line["inv_width"], line["seed"], seeded=True)

        assert samples == line["z"]


def number(bits):
    return struct.unpack(">d", bytes.fromhex(bits))[0]


def traced_signature(lib, scheme, line):
    message, sk, seed = (bytes.fromhex(line[name]) for name in ("msg", "sk", "seed"))
    if scheme == "falcon":
        return lib.signing_call("test_sign", message, sk, hashlib.shake_256(seed).digest(96))
    return lib.sign(message, sk, seed, Mode(context=bytes.fromhex(line["ctx"])))


def test_traces(shimmed, scheme, target):
    for line in lines(f"{scheme}-trace", target):
        lib = shimmed(scheme, target, line["logn"])
        records = lib.rubbish(RECORD.size << (line["logn"] + 1))
        assert lib.raw("record_into", records) == Status.OK

        # Only the portable path calls the sampler where it can be recorded.
        if target == "host":
            lib.machine.hide_avx2(True)
        sig = traced_signature(lib, scheme, line)

        centres, widths, samples = zip(*RECORD.iter_unpack(lib.take(records)), strict=True)
        assert list(samples) == line["z"]
        assert sig.hex() == line["sig"]
        for ours, theirs in ((centres, line["centre"]), (widths, line["inv_width"])):
            ours = [f"{bits:016x}" for bits in ours]
            if scheme == "fndsa":
                assert ours == theirs
            else:
                # Falcon's own order of operations keeps noise that ours drops.
                assert list(map(number, ours)) == pytest.approx(list(map(number, theirs)), abs=1e-9)
        if target == "host" and lib.machine.hide_avx2(False) and line["logn"] >= 9:
            assert traced_signature(lib, scheme, line) == sig
