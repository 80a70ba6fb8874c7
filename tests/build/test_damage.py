"""Nothing in a build folder or in the cache is believed once it has changed."""

import os
import shutil
from pathlib import Path

import pytest

from falconet import fingerprint, locations
from falconet.build.delivery import build_library
from falconet.build.helpers import SHARED, helper_from, load_helper
from falconet.cache import Store
from falconet.plan.planner import plan_library
from support.builds import spec_of


def flip_a_bit(path):
    """As a failing disk would, without a change of the file's time."""
    before, data = path.stat(), bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture(scope="module")
def verifier(tmp_path_factory):
    spec = spec_of(target="cortex-m4", degree=16, operations=["verify"])
    out = tmp_path_factory.mktemp("verifier")
    return lambda: build_library(plan_library(spec), out)


@pytest.mark.parametrize(
    "pattern",
    [
        "libfalconet.a.p/*verify.c.o",
        *(
            pytest.param(name, marks=pytest.mark.long)
            for name in ("libfalconet.a", "selftest", "falconet_verify.c", "build.ninja")
        ),
    ],
)
def test_a_damaged_file_in_a_build_folder_is_made_again(verifier, pattern):
    folder = verifier()
    (victim,) = folder.path.glob(pattern)
    whole, archive = victim.read_bytes(), folder.archive.read_bytes()
    flip_a_bit(victim)

    verifier()

    assert victim.read_bytes() == whole
    assert (folder.home.parent / "lib/libfalconet.a").read_bytes() == archive


def test_a_build_folder_from_elsewhere_runs_none_of_its_commands(verifier, tmp_path):
    rules = verifier().path / "build.ninja"
    rules.write_text(f"rule r\n command = touch {tmp_path}/ran\nbuild selftest: r\n")

    verifier()

    assert not (tmp_path / "ran").exists()


def test_a_helper_follows_its_headers_and_survives_damage(tmp_path, monkeypatch):
    monkeypatch.setenv("FALCONET_CACHE", str(tmp_path / "cache"))
    source = tmp_path / "code/answer.c"
    source.parent.mkdir()
    source.write_text('#include "../value.h"\nint answer(void) { return VALUE; }\n')

    def made(value):
        (tmp_path / "value.h").write_text(f"#define VALUE {value}\n")
        return helper_from(source, "answer.so", SHARED)

    library = made(1)
    whole = library.read_bytes()
    flip_a_bit(library)
    assert made(1).read_bytes() == whole
    assert load_helper(made(2)).answer() == 2


class TestFingerprints:
    @pytest.fixture
    def package(self, tmp_path, monkeypatch):
        """A copy of the code, to edit."""
        copy = tmp_path / "gen"
        shutil.copytree(locations.PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
        monkeypatch.setattr(locations, "PACKAGE", copy)
        return copy

    def outdated_by(self, path):
        """Whether an edit outdates the kernels, and whether it outdates the key tools."""
        digests = []
        for text in ("A = 1\n", "A = 2\n"):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            of_kernels = fingerprint.of_package.__wrapped__("kernels")
            digests.append((of_kernels, fingerprint.of_installation.__wrapped__()))
        return [before != after for before, after in zip(*digests, strict=True)]

    def test_code_counts_wherever_it_moves(self, package):
        moved = package / "elsewhere/deep/code.py"
        assert self.outdated_by(moved) == [False, True]

        (package / "kernels/user.py").write_text("from falconet import (\n    go_between,\n)\n")
        (package / "go_between.py").write_text("import falconet.elsewhere.deep.code\n")
        assert self.outdated_by(moved) == [True, True]

    def test_a_cores_description_counts_and_its_c_only_for_builds(self, tmp_path, monkeypatch):
        monkeypatch.setattr(locations, "TARGETS", tmp_path)

        assert self.outdated_by(tmp_path / "core/core.toml") == [True, True]
        assert self.outdated_by(tmp_path / "core/code.c") == [False, True]

    def test_an_unknown_module_is_an_error(self):
        with pytest.raises(KeyError):
            fingerprint.of_module("falconet.moved_away")


@pytest.mark.parametrize("make_other", [os.mkdir, os.mkfifo, lambda path: path.symlink_to("none")])
def test_another_kind_of_file_in_a_programs_place_is_damage(make_other, tmp_path, monkeypatch):
    monkeypatch.setenv("FALCONET_CACHE", str(tmp_path))
    store = Store("trial")
    program = store.make_program("key", "program", Path.touch)
    for place in (program, program.parent):
        shutil.rmtree(program.parent)
        place.parent.mkdir(exist_ok=True)
        make_other(place)
        assert store.find_program("key", "program") is None
        assert store.make_program("key", "program", Path.touch) == program
        assert store.find_program("key", "program") == program
