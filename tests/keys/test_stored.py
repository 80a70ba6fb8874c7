import json
import struct
import subprocess
from functools import reduce
from pathlib import Path

import pytest
from keys.tool import FNDSA, MESSAGE, SCHEMES, SEED, falconet, flipped, secret_key

from falconet.emit.library_files import public_headers
from falconet.keys import ExpandedKey, InvalidKeyError, PreparedKey, decode_key, encode_key
from falconet.measure.machine import Machine
from falconet.plan.planner import plan_library
from support.builds import STRICT, build, spec_of
from support.images import link_image

pytestmark = pytest.mark.usefixtures("folder")


def step(x, w):
    return (w ^ (x << 15) % 2**32 ^ x >> 17) * 0x9E3779B1 % 2**32


def resealed(data):
    """With the checksum that docs/keys.md describes."""
    lanes, total = [len(data) + lane for lane in range(32)], 0
    for i, (word,) in enumerate(struct.iter_unpack("<I", data[24:])):
        lanes[i % 32] = step(lanes[i % 32], word)
        total += lanes[i % 32]
    mixed = reduce(step, lanes, len(data))
    return data[:16] + struct.pack("<2I", mixed, total % 2**32) + data[24:]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("degree", [512, 1024])
@pytest.mark.parametrize("encoding", ["raw", "hex", "c"])
def test_stored_keys_give_back_their_key(scheme, degree, encoding):
    key = secret_key(scheme, degree)
    assert decode_key(encode_key(ExpandedKey.of(key), encoding)).secret_key == key
    prepared = PreparedKey.of(key.public_key)
    assert decode_key(encode_key(prepared, encoding)).public_key == key.public_key


def test_an_outdated_expanded_key_can_be_expanded_again():
    current = ExpandedKey.of(secret_key()).data
    outdated = bytearray(current[:-800])
    outdated[11:16] = struct.pack("<BI", 0, len(outdated))
    Path("old").write_bytes(resealed(bytes(outdated)))
    facts = json.loads(falconet("key", "inspect", "old", "--json").out)
    assert (facts["signer"], facts["signer_current"]) == ("binary64/0", False)
    assert b"key expand" in falconet("key", "inspect", "old").out
    falconet("key", "check", "old", status=1, says="key expand")
    falconet("key", "expand", "old", "--out", "new")
    assert Path("new").read_bytes() == current
    falconet("key", "check", "new", "--public", "falcon.pub")
    assert falconet("key", "convert", "old", "--out", "-").out == Path("falcon.key").read_bytes()


def test_damage_is_found_even_under_a_good_checksum():
    expanded = ExpandedKey.of(secret_key()).data
    check = ("key", "check", "-")
    falconet(*check, stdin=flipped(expanded, 9000), status=1, says="checksum")
    falconet(*check, stdin=expanded[:-8], status=1, says="its header says")
    falconet(*check, stdin=flipped(expanded, 4, 3), status=2, says="format version 2")
    falconet(*check, stdin=resealed(flipped(expanded, 9000)), status=1, says="tree")
    with pytest.raises(InvalidKeyError, match="not that of any public key"):
        PreparedKey(resealed(flipped(PreparedKey.of(secret_key(FNDSA).public_key).data, -1)))


@pytest.mark.parametrize(
    "option",
    [
        *(("--name", name) for name in ("", "1a", "a b", "a;", "a\n", "é", "_A", "a__b", "int")),
        *(("--name", name) for name in ("class", "uint8_t", "SIZE_MAX", "falconet_sign")),
        *(("--prefix", prefix) for prefix in ("", "a-b", 'a"', "string")),
        ("--signer", "binary32"),
    ],
)
def test_bad_names_never_reach_c(option):
    command = ("key", "expand", "falcon.key", "--encoding", "c", "--out", "key.c")
    falconet(*command, *option, status=2, says=f"{option[0][2:]}: ")
    assert not Path("key.c").exists()


def test_c_arrays_follow_the_prefix_and_refuse_another_library():
    as_c = ("--encoding", "c", "--out")
    falconet("key", "expand", "falcon.key", *as_c, "a.c", "--prefix", "Boot", "--name", "mine")
    falconet("key", "prepare", "falcon.pub", *as_c, "b.c", "--prefix", "Boot")
    falconet("key", "public", "falcon.pub", *as_c, "c.c")
    falconet("sign", "--key", "falcon.key", "message", *as_c, "d.c")

    def compiles(degree, *compiler):
        for name, text in public_headers(
            plan_library(spec_of(prefix="Boot", degree=degree))
        ).items():
            Path(name).write_text(text)
        command = [*compiler, "-fsyntax-only", "a.c", "b.c", "c.c", "d.c"]
        return subprocess.run(command, capture_output=True, text=True, check=False).stderr

    assert compiles(512, "cc", *STRICT) == compiles(512, "c++", *STRICT[1:]) == ""
    assert "mine was made for another library" in compiles(1024, "cc")


FIRMWARE = """
#include "falconet.h"
extern const falconet_expanded_key expanded_key;
extern const falconet_prepared_key prepared_key;
static union { falconet_sign_expanded_work sign; falconet_verify_work verify; } work;

int sign(uint8_t *sig, const uint8_t *msg, size_t msg_len, const uint8_t *seed)
{
    size_t len;
    return falconet_sign_expanded(sig, &len, msg, msg_len, 0, &expanded_key, seed, 48, &work.sign);
}

int verify(const uint8_t *sig, const uint8_t *msg, size_t msg_len)
{
    return falconet_verify_prepared(sig, 666, msg, msg_len, 0, &prepared_key, &work.verify);
}
"""


@pytest.mark.parametrize("name", ["falcon", pytest.param("fndsa", marks=pytest.mark.long)])
def test_c_arrays_work_from_the_flash_of_a_cortex_m4(folder, name):
    key = secret_key("falcon" if name == "falcon" else FNDSA)
    built = build(scheme=key.scheme, target="cortex-m4")
    sources = public_headers(built.plan) | {"main.c": FIRMWARE}
    for command in ("expand", "prepare"):
        source = falconet("key", command, f"{name}.key", "--encoding", "c", "--out", "-").out
        sources[f"{command}.c"] = source.decode()
    archive = ("-Wl,--whole-archive", built.archive, "-Wl,--no-whole-archive")
    image = link_image(folder / "image", sources, flags=archive)

    symbols = subprocess.check_output(["arm-none-eabi-nm", image], text=True).splitlines()
    kinds = {line.split()[-1]: line.split()[-2] for line in symbols}
    assert {kinds["expanded_key"], kinds["prepared_key"]} <= {"R", "T"}

    machine = Machine(image, timed=False)
    signature, message, seed = map(machine.allocate, (666, MESSAGE, SEED))
    assert machine.call("sign", signature, message, len(MESSAGE), seed).value == 0
    assert machine.read(signature, 666) == key.sign(MESSAGE, seed=SEED)
    assert machine.call("verify", signature, message, len(MESSAGE)).value == 0
    assert machine.call("verify", signature, message, len(MESSAGE) - 1).value != 0
