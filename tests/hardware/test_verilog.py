"""The export as text: its files, the linter's verdict, and its size in an FPGA."""

import subprocess
import sys
from itertools import product

import pytest
from hardware.simulation import hardware_spec
from hardware.synthesis import synthesised

from falconet.build import tools
from falconet.emit.library_files import public_headers
from falconet.emit.verilog import verilog_sources
from falconet.hardware.design import FORMS
from falconet.hardware.model import model_of
from falconet.hardware.tiling import logic_products, tile
from falconet.plan.planner import plan_library
from falconet.spec.files import load_spec
from falconet.spec.scheme import SCHEME_NAMES, load_scheme
from support.builds import STRICT

LINT = ("verilator", "--lint-only", "-Wall", "--default-language", "1364-2005")


def lint(folder, *options):
    command = [tools.require(LINT[0]), *LINT[1:], *options, *sorted(folder.glob("*.v"))]
    assert tools.run(command, what="Linting") == ""


@pytest.mark.parametrize(("scheme", "form"), list(product(SCHEME_NAMES, FORMS)))
def test_the_verilog_is_clean_without_waivers(scheme, form, tmp_path):
    for name, text in verilog_sources(hardware_spec(scheme, form)).items():
        assert "lint_off" not in text
        (tmp_path / name).write_text(text)

    lint(tmp_path)
    if form == "fast":
        lint(tmp_path, "--top-module", "falconet_sampler")
    if form == "fast" and scheme == "falcon":
        lint(tmp_path, "-GCHACHA=0")


def test_an_export_stands_alone_under_its_prefix(tmp_path):
    spec, out = tmp_path / "soc.toml", tmp_path / "out"
    keys = 'scheme = "falcon"\ntarget = "host"\nsigner = "fixed"\nprefix = "soc"\n'
    spec.write_text(keys + 'sampler = "external"\nsampler_form = "small"\n')
    command = [sys.executable, "-m", "falconet", "export", spec, "--sdk", "verilog", "--out", out]
    subprocess.run(command, check=True, capture_output=True)
    (tmp_path / "soc.h").write_text(public_headers(plan_library(load_spec(spec)))["soc.h"])

    lint(out, "--top-module", "soc_sampler_axi")
    assert "the small form" in (out / "soc_sampler.v").read_text()
    written = [*out.glob("*.v"), *out.glob("driver/*"), out / "README.md"]
    assert not any("falconet_" in path.name + path.read_text() for path in written)
    driver = out.glob("driver/*.c")
    subprocess.run(["cc", *STRICT, "-fsyntax-only", f"-I{tmp_path}", *driver], check=True)


def test_the_identities_never_change():
    """Released cores hold these, and a library refuses any other."""
    found = [
        model_of(load_scheme(name), logn).identity for name in SCHEME_NAMES for logn in (9, 10)
    ]

    assert [f"{identity:016X}" for identity in found] == [
        "8FDF514401010109",
        "C56A5D9B0101010A",
        "5567223101010209",
        "8B00D5480101020A",
    ]


@pytest.mark.parametrize(
    ("b_bits", "blocks", "left"), [(64, 9, 544), (64, 11, 0), (16, 3, 0), (32, 3, 824), (5, 0, 320)]
)
def test_tiles_cover_each_bit_product_once(b_bits, blocks, left):
    tiles = tile(64, b_bits, blocks)

    covered = [
        (t.a_low + i, t.b_low + j) for t in tiles for i in range(t.a_bits) for j in range(t.b_bits)
    ]
    assert sorted(covered) == list(product(range(64), range(b_bits)))
    sizes = [sorted((t.a_bits, t.b_bits)) for t in tiles if t.in_dsp]
    assert len(sizes) <= blocks and all(short <= 17 and long <= 24 for short, long in sizes)
    assert logic_products(tiles) == left


@pytest.mark.long
@pytest.mark.parametrize("scheme", SCHEME_NAMES)
@pytest.mark.parametrize(("form", "dsp_blocks", "luts"), [("fast", 9, 3055), ("small", 3, 2670)])
def test_the_core_is_no_larger_than_the_papers(scheme, form, dsp_blocks, luts):
    netlist = synthesised(hardware_spec(scheme, form))

    assert netlist.dsp_blocks <= dsp_blocks and netlist.luts <= luts and not netlist.block_rams
