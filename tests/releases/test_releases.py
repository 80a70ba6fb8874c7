"""What users stored with a release opens today, and what they wrote against it still works.

Each folder here was made by that release's own code, with record.py.
"""

import json
import re
import subprocess
import tomllib
import zipfile
from pathlib import Path

import pytest
from keys.tool import SCHEMES, SEED, falconet
from releases.record import HARDENED, PASSPHRASE, PROFILES, SIGNERS, interface

from falconet.emit.library_files import public_headers
from falconet.keys import SecretKey, load_public_key, load_secret_key
from falconet.plan.planner import plan_library
from falconet.report.points import Report
from falconet.spec.files import load_spec, parse_spec, spec_text
from support.builds import STRICT, build
from support.exports import export, run

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.json"))
# A later version may need another amount of working memory.
MAY_CHANGE = re.compile(r"FALCONET_(VERSION|\w+_(WORK|STACK)_BYTES\w*)")


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


def each_stored(*patterns):
    """Gives a test the `path` of each such file, from those releases that have its format."""
    paths = sorted(path for release in RELEASES for one in patterns for path in release.glob(one))
    assert paths, patterns
    return pytest.mark.parametrize("path", paths, ids=lambda p: f"{p.parent.name}-{p.stem}")


def macros(header):
    return dict(re.findall(r"^#define (\w+)(\W.+)$", header.replace("\\\n", ""), re.MULTILINE))


def assert_macros_stay(old, new):
    assert old.keys() <= new.keys()
    assert [name for name in old if old[name] != new[name] and not MAY_CHANGE.fullmatch(name)] == []


def missing_fields(old, new, path=""):
    if isinstance(old, list):
        return [f for pair in zip(old, new, strict=True) for f in missing_fields(*pair, path)]
    # The keys of these are names of functions, not fields.
    if not isinstance(old, dict) or path.endswith(("profile", "flash_by_symbol")):
        return []
    inner = (missing_fields(old[key], new[key], f"{path}.{key}") for key in old if key in new)
    return [f"{path}.{key}" for key in old if key not in new] + [f for one in inner for f in one]


def test_every_release_is_stored():
    assert {"0.1.0", "0.2.0"} <= {path.name for path in RELEASES}
    assert all(len(list(path.glob("*.spec.toml"))) >= 6 for path in RELEASES)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_key_files_open_and_their_seed_gives_the_same_key(release, scheme):
    key = load_secret_key(release / f"{scheme}.key")

    assert key == SecretKey.generate(scheme, 512, seed=SEED)
    assert load_public_key(release / f"{scheme}.pub") == key.public_key


@pytest.mark.parametrize("signer", SIGNERS)
@pytest.mark.parametrize("scheme", SCHEMES)
def test_each_signer_gives_the_same_bits_and_the_same_expanded_key(release, scheme, signer):
    stem, message = f"{scheme}-{signer}", release / "message.bin"
    key = ["--key", release / f"{scheme}.key"]

    signature = falconet("sign", *key, "--seed", SEED.hex(), "--signer", signer, message).out

    assert signature == (release / f"{stem}.sig").read_bytes()
    falconet("key", "check", release / f"{stem}.expanded")


@pytest.mark.parametrize("scheme", SCHEMES)
def test_prepared_keys_and_signed_images_open(release, scheme):
    prepared, image = release / f"{scheme}.prepared", release / f"{scheme}.image"

    assert falconet("key", "prepare", release / f"{scheme}.pub").out == prepared.read_bytes()
    falconet("image", "verify", "--key", release / f"{scheme}.pub", image)


@each_stored("*.digest-image")
def test_images_with_a_signed_digest_open(path):
    falconet("image", "verify", "--key", path.with_suffix(".pub"), path)


@each_stored("*.encrypted")
def test_encrypted_keys_open(path):
    key = load_secret_key(path, passphrase=PASSPHRASE)

    assert key == load_secret_key(path.with_name("falcon.key"))
    assert b"ENCRYPTED" in path.read_bytes()


@each_stored("*.psa.txt")
def test_the_psa_identifiers_stay(path, tmp_path):
    export("psa", tmp_path, scheme=path.name.partition(".")[0])

    old, new = macros(path.read_text()), macros((tmp_path / "include/falconet_psa.h").read_text())
    assert "FALCONET_PSA_ALG" in old
    assert_macros_stay(old, new)


@pytest.mark.long
@each_stored("*.rs.txt")
def test_a_program_written_against_its_crate_builds_and_runs(path, tmp_path):
    export("rust", tmp_path, target="host", scheme=path.name.partition(".")[0])
    (tmp_path / "tests/old.rs").write_text(path.read_text())

    tested = run("cargo", "test", "--test", "old", cwd=tmp_path)

    assert f"ok. {path.read_text().count('#[test]')} passed" in tested


@each_stored("*.spec.toml")
def test_a_pinned_spec_keeps_its_keys_and_its_kernels(path):
    stored = tomllib.loads(path.read_text())

    plan = plan_library(load_spec(path))

    today = tomllib.loads(spec_text(plan.spec))
    assert missing_fields(stored, today) == []
    assert all(today[key] == value for key, value in stored.items() if key != "device")
    for name, pin in stored["kernels"].items():
        choice = plan.kernels[name]
        wanted = pin if isinstance(pin, dict) else {"variant": pin}
        assert wanted.items() <= {"variant": choice.variant, **choice.knobs}.items()


@pytest.mark.long
@each_stored("*.spec.toml")
def test_a_pinned_spec_builds(path, tmp_path):
    falconet("build", path, "--out", tmp_path)

    assert list((tmp_path / "lib").glob("lib*.a"))


def test_profiles_open_with_every_fact(release):
    stored = json.loads((release / "device.json").read_text())

    found = {
        name: json.loads(falconet("devices", release / f"{name}.toml", "--json").out)
        for name in PROFILES
    }

    assert missing_fields(stored, found["own-m4"]) == []
    plain = {key: value for key, value in stored.items() if not isinstance(value, dict)}
    assert plain.items() <= found["own-m4"].items()
    assert (found["own-m7"]["target"], found["own-m7"]["wait_states"]) == ("cortex-m7-fpu", None)


def test_an_export_is_updated_in_place_and_its_edits_are_still_found(release, tmp_path):
    fresh, old, edited = (tmp_path / name for name in ("fresh", "old", "edited"))
    for folder in (old, edited):
        zipfile.ZipFile(release / "export.zip").extractall(folder)
    (edited / "include/falconet.h").write_text("mine")
    command = [
        "export",
        release / "bootloader.spec.toml",
        "--sdk",
        "cmake",
        "--no-measure",
        "--out",
    ]

    falconet(*command, fresh)
    falconet(*command, old)
    falconet(*command, edited, status=2, says="include/falconet.h")

    def files(folder):
        return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}

    assert files(old) == files(fresh)


def test_a_report_opens_and_a_new_one_has_all_its_fields(release, tmp_path, monkeypatch):
    stored = json.loads((release / "report.json").read_text())
    monkeypatch.chdir(tmp_path)

    (point,) = Report.model_validate(stored).points
    Path("bootloader.toml").write_text(point.spec)
    falconet("compare", "bootloader.toml", "--report", "report")

    assert missing_fields(stored, json.loads(Path("report/report.json").read_text())) == []


def test_the_hardware_samplers_registers_stay(release, tmp_path):
    spec = release / "hardware.spec.toml"
    stored = macros((release / "registers.h.txt").read_text())

    falconet("export", spec, "--sdk", "verilog", "--no-measure", "--out", tmp_path)

    today = macros((tmp_path / "driver/falconet_sampler_registers_tables.h").read_text())
    assert len(stored) > 20
    assert stored.items() <= today.items()


def test_commands_flags_and_python_names_stay(release):
    stored, today = json.loads((release / "interface.json").read_text()), interface()

    for command, flags in stored["commands"].items():
        assert set(flags) <= set(today["commands"][command]), command
    for name, parameters in stored["python"].items():
        assert today["python"][name][: len(parameters)] == parameters, name


@each_stored(*(f"{name}.h.txt" for name in (*SCHEMES, "hardened")))
def test_the_header_keeps_every_macro_status_and_prototype(path, tmp_path):
    stored, name = path.read_text(), path.name.partition(".")[0]
    keys = HARDENED if name == "hardened" else {"scheme": name, "target": "host"}
    today = public_headers(plan_library(parse_spec(keys)))
    statuses = re.findall(r"^    (FALCONET_\w+) = (\d+)", stored, re.MULTILINE)
    prototypes = re.findall(r"^(?:falconet_status|uint32_t|void) \w+\([^;]*;", stored, re.MULTILINE)
    # Taking its address shows that a function is declared, and declaring it again that its type
    # is the same.
    lines = [
        f"enum {{ has_{i} = sizeof &{p.split()[1].partition('(')[0]} }};"
        for i, p in enumerate(prototypes)
    ]
    lines += [f'_Static_assert({name} == {number}, "{name}");' for name, number in statuses]
    (tmp_path / "falconet.h").write_text(today["falconet.h"])
    (tmp_path / "old.c").write_text("\n".join(['#include "falconet.h"', *lines, *prototypes]))

    subprocess.run(["cc", "-Wall", "-Werror", "-fsyntax-only", tmp_path / "old.c"], check=True)

    old, new = macros(stored), macros(today["falconet.h"])
    assert min(len(statuses), len(prototypes), len(old)) > 20
    assert_macros_stay(old, new)


@pytest.mark.parametrize("scheme", SCHEMES)
@each_stored("program.c")
def test_a_program_written_against_its_header_builds_and_runs(path, scheme, tmp_path):
    folder, program, release = build(scheme=scheme), path, path.parent
    old = tmp_path / "old"
    old.mkdir()
    (old / "falconet.h").write_bytes((release / f"{scheme}.h.txt").read_bytes())
    inputs = (f"{scheme}-binary64.expanded", f"{scheme}.prepared", f"{scheme}-binary64.sig")

    subprocess.run(["cc", *STRICT, "-I", old, "-fsyntax-only", program], check=True)
    command = ["cc", *STRICT, "-I", folder.path, program, folder.archive, "-o", tmp_path / "run"]
    subprocess.run(command, check=True)
    stored = b"".join((release / name).read_bytes() for name in inputs)

    assert subprocess.run([tmp_path / "run"], input=stored).returncode == 0
