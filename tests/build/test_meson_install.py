"""`meson install`, and programs that find the result through pkg-config."""

import os
import shlex
import subprocess
import sys

import pytest
from elftools.elf.elffile import ELFFile

from falconet import __version__
from falconet.build import tools
from falconet.emit.library_files import public_calls
from falconet.locations import ROOT
from falconet.plan.planner import plan_library
from falconet.spec.files import parse_spec, spec_text
from support.builds import STRICT, spec_of

SONAME = "libfleet.so.0.1"
# What programs that were linked against that soname allocate, at degrees 512 and 1024.
OUTPUTS = ("public_key", "secret_key", "signature", "expanded_key", "prepared_key")
WORK_AREAS = (
    *("stream", "keygen_work", "sign_work", "sign_expanded_work"),
    *("verify_work", "verify_batch_work", "key_work"),
)
ALLOCATED = {
    ("falcon", "binary64"): (
        (897, 1281, 666, 51040, 1112, 416, 14184, 28968, 18216, 2408, 9792, 2904),
        (1793, 2305, 1280, 109920, 2136, 416, 28008, 57128, 35624, 4456, 17984, 5464),
    ),
    ("falcon", "fixed"): (
        (897, 1281, 666, 16736, 1112, 416, 14184, 11048, 11048, 2408, 9792, 2904),
        (1793, 2305, 1280, 35168, 2136, 416, 28008, 21288, 21288, 4456, 17984, 5464),
    ),
    ("fndsa-2026-07", "binary64"): (
        (897, 1345, 666, 51104, 1112, 416, 11608, 28736, 17984, 2408, 9792, 2904),
        (1793, 2369, 1280, 109984, 2136, 416, 23920, 56896, 35392, 4456, 17984, 5464),
    ),
    ("fndsa-2026-07", "fixed"): (
        (897, 1345, 666, 16800, 1112, 416, 11608, 10816, 10816, 2408, 9792, 2904),
        (1793, 2369, 1280, 35232, 2136, 416, 23920, 21056, 21056, 4456, 17984, 5464),
    ),
}
CONSUMER = """
#include <fleet.h>
int main(void)
{
    static fleet_self_test_work work;
    return fleet_self_test(&work) != FLEET_OK;
}
"""


def install(folder, *options, **keys):
    spec = spec_of(**{"prefix": "fleet", "operations": ["verify"], "testing": False} | keys)
    (folder / "spec.toml").write_text(spec_text(spec))
    options += (f"-Dspec={folder / 'spec.toml'}", f"-Dpython={sys.executable}")
    options += (f"--prefix={folder / 'usr'}", "--libdir=lib")
    for command in (["setup", folder / "b", ROOT, *options], ["install", "-C", folder / "b"]):
        printed = tools.run([*tools.MESON, *command], what="Meson", env=tools.build_environment())
        assert "WARNING" not in printed
    return plan_library(spec), folder / "usr"


def listing(prefix):
    return {str(path.relative_to(prefix)) for path in prefix.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install(tmp_path_factory.mktemp("a,b c"))


def consumer(prefix, folder, *linking):
    environment = os.environ | {"PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
    query = ["pkg-config", "--cflags", "--libs", f"fleet = {__version__}"]
    flags = shlex.split(subprocess.check_output(query, env=environment, text=True))
    (folder / "main.c").write_text(CONSUMER)
    subprocess.run(["cc", *STRICT, *linking, "main.c", *flags], cwd=folder, check=True)
    return folder / "a.out"


def run_with(program, libraries):
    return subprocess.run([program], env={"LD_LIBRARY_PATH": libraries}, capture_output=True)


def test_both_libraries_serve_a_consumer(installed, tmp_path):
    _, prefix = installed
    assert listing(prefix) == {
        "include/fleet.h",
        "lib/pkgconfig/fleet.pc",
        "lib/libfleet.a",
        *(f"lib/{name}" for name in ("libfleet.so", SONAME, f"libfleet.so.{__version__}")),
    }

    shared = consumer(prefix, tmp_path)
    assert run_with(shared, prefix / "lib").returncode == 0
    assert SONAME.encode() in run_with(shared, tmp_path).stderr
    assert run_with(consumer(prefix, tmp_path, "-static"), tmp_path).returncode == 0


@pytest.mark.parametrize(("scheme", "signer"), ALLOCATED)
def test_the_library_fits_the_memory_of_programs_with_its_soname(scheme, signer):
    """If this fails, the soname in meson.build must change, and those programs be built again."""
    for degree, allocated in zip((512, 1024), ALLOCATED[scheme, signer], strict=True):
        table = {"scheme": scheme, "degree": degree, "signer": signer, "target": "host"}
        sizes = plan_library(parse_spec(table)).sizes
        for name, size in zip((*OUTPUTS, *WORK_AREAS), allocated, strict=True):
            needed = getattr(sizes, name)
            assert needed == size or (needed < size and name in WORK_AREAS), name


def test_only_the_public_calls_are_exported(installed):
    plan, prefix = installed
    with (prefix / "lib" / SONAME).open("rb") as file:
        symbols = ELFFile(file).get_section_by_name(".dynsym").iter_symbols()
        defined = [symbol.name for symbol in symbols if isinstance(symbol["st_shndx"], int)]

    assert sorted(defined) == sorted(public_calls(plan))


@pytest.mark.long
def test_the_loader_refuses_a_library_of_another_spec(installed, tmp_path):
    _, other = install(tmp_path, degree=1024, kernels={"keccak": "external"}, nist_api=True)
    assert "include/fleet_nist.h" in listing(other)

    result = run_with(consumer(installed[1], tmp_path), other / "lib")

    assert result.returncode != 0 and b"FALCON_512" in result.stderr


@pytest.mark.long
def test_a_cross_build_installs_no_shared_library(tmp_path):
    cross = ("--cross-file", ROOT / "targets/cortex-m4/cross.ini")
    _, prefix = install(tmp_path, *cross, target="cortex-m4")

    assert listing(prefix) == {"include/fleet.h", "lib/pkgconfig/fleet.pc", "lib/libfleet.a"}
