"""`build` and `export` warn of a library that is too large for its device."""

import json
import re
from pathlib import Path

import pytest
from keys.tool import falconet

from falconet.cli import export
from falconet.cli.fit import generous_flash_bytes
from falconet.cli.specs import job_for
from falconet.errors import InputError
from falconet.locations import ROOT
from falconet.spec.files import ready_made_specs
from support.shared import shared_path

EXPORT = ("export", "a.toml", "--sdk", "make", "--out", "sdk")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_spec(flash, ram):
    Path("a.toml").write_text(
        'scheme = "falcon"\ndegree = 16\ninsecure = true\noperations = "verify"\n'
        'optimize = "size"\n[device]\nname = "tiny"\ncore = "cortex-m7"\nfpu = "none"\n'
        f'clock = "64 MHz"\nflash = {flash}\nram = {ram}\n'
    )


def test_the_warning_is_that_of_measure():
    write_spec(flash=512, ram=256)
    sentence = falconet("measure", "a.toml", "--json").err.splitlines()[-1]
    assert re.fullmatch("a does not fit the tiny: .* more flash and .* more RAM.", sentence)
    for command in (("build", "a.toml"), EXPORT, (*EXPORT, "--no-measure")):
        falconet(*command, says=f"Warning: {sentence}")
    write_spec(flash=512, ram=65536)
    for command in (("build", "a.toml"), (*EXPORT, "--no-measure")):
        falconet(*command, says="bytes more flash.")
    write_spec(flash=65536, ram=65536)
    for command in (("build", "a.toml"), (*EXPORT, "--no-measure")):
        assert "fit" not in falconet(*command).err


def test_the_guess_at_flash_is_above_every_recorded_figure():
    recorded = json.loads((ROOT / "benchmarks/figures.json").read_text())["specs"]
    sizes = {spec: recorded[spec.stem] for spec in ready_made_specs() if spec.stem in recorded}
    assert len(sizes) > 5
    for spec, figures in sizes.items():
        assert generous_flash_bytes(job_for(spec).plan) > 1.5 * figures["flash_bytes"], spec


def test_without_a_compiler_the_work_area_gives_a_bound(monkeypatch):
    def missing(_):
        raise InputError("There is no compiler.")

    monkeypatch.setattr(export, "require_programs", missing)
    write_spec(flash=65536, ram=256)
    work = job_for("a.toml").plan.sizes.verify_work
    falconet(*EXPORT, "--no-measure", says=f"needs at least {work - 256:,} bytes more RAM")
    write_spec(flash=65536, ram=work + 8)
    falconet(*EXPORT, says="may not fit the tiny: it leaves only 8 bytes")


@pytest.mark.long
@pytest.mark.parametrize("command", [["build"], ["export", *EXPORT[2:], "--no-measure"]])
def test_the_reported_signer(command):
    spec = shared_path("reports/too-big.toml")
    sentence = falconet("measure", spec, "--json").err.splitlines()[-1]
    assert "too-big does not fit the nrf52811" in sentence
    falconet(*command, spec, says=sentence)
