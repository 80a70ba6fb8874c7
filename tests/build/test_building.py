import os
import signal
import subprocess
import sys
import time

import pytest

from falconet.build import tools
from falconet.build.install import install
from falconet.errors import InputError

VERIFIER = "spec/ready/m4-verifier.toml"


def installed(out):
    files = [*out.glob("include/*"), *out.glob("lib/*")]
    return {str(path.relative_to(out)): path.read_bytes() for path in files}


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m7-fpu", "host"])
def test_plain_meson_builds_and_tests(checkout, target):
    cross = [] if target == "host" else ["--cross-file", f"targets/{target}/cross.ini"]
    (checkout.root / ".venv").symlink_to(sys.prefix)

    for command in (["setup", "b", *cross], ["test", "-C", "b"]):
        result = subprocess.run(
            [*tools.MESON, *command],
            cwd=checkout.root,
            env=tools.build_environment(),
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        assert ": warning:" not in result.stdout

    assert "All known answers match" in (checkout.root / "b/meson-logs/testlog.txt").read_text()


def test_an_edit_rebuilds_only_what_changed(checkout):
    objects = checkout.root / "out/m4-verifier/.falconet/build/libfalconet.a.p"

    def rebuilt():
        before = {path: path.stat().st_mtime_ns for path in objects.glob("*.o")}
        assert checkout.falconet("build", VERIFIER)[0] == 0
        after = {path: path.stat().st_mtime_ns for path in objects.glob("*.o")}
        return {
            path.name.split("falconet_")[-1] for path in after if after[path] != before.get(path)
        }

    assert len(rebuilt()) > 8
    assert rebuilt() == set()
    checkout.edit(VERIFIER, "# A small", "# One small")
    assert rebuilt() == set()
    checkout.edit(VERIFIER, '"soft"\n', '"soft"\n[kernels]\nkeccak = "balanced"\n')
    assert rebuilt() == {"keccak.S.o"}
    checkout.edit(VERIFIER, 'keccak = "balanced"', 'keccak = "c"')
    # Keccak in C needs more stack, which changes the header too.
    after_keccak = rebuilt()
    assert {"keccak_f.c.o", "keccak_lanes.c.o", "keccak_tables.c.o"} <= after_keccak
    assert not any(name.endswith(".S.o") for name in after_keccak)
    checkout.edit("gen/templates/self_test.c.j2", "Do not edit.", "Never edit.")
    assert rebuilt() == {"self_test.c.o"}
    checkout.edit("gen/templates/header/verify.j2", "Verifying", "Verification")
    assert {"verify.c.o", "prepared.c.o"} <= rebuilt()
    checkout.edit("targets/common/verify/falconet_prepared.c", "beforehand", "ahead")
    assert rebuilt() == {"prepared.c.o"}


def test_the_same_spec_gives_the_same_bytes_anywhere(checkout, tmp_path):
    here = [sys.executable, "-m", "falconet", "build", "m4-verifier", "--out", tmp_path / "a $b #c"]
    subprocess.run(here, check=True, env=os.environ | {"CFLAGS": "-O0", "PYTHONHASHSEED": "7"})
    assert checkout.falconet("build", "m4-verifier")[0] == 0

    files = installed(tmp_path / "a $b #c")

    assert sorted(files) == ["include/falconet.h", "lib/libfalconet.a"]
    assert files == installed(checkout.root / "out/m4-verifier")
    assert files["lib/libfalconet.a"].startswith(b"!<arch>")


def test_a_failed_build_changes_nothing_and_reports_nothing(checkout):
    out, source = checkout.root / "out/m4-verifier", "targets/common/verify/falconet_verify.c"
    assert checkout.falconet("build", VERIFIER)[0] == 0
    good = installed(out)

    checkout.edit(source, "return FALCONET_ERROR_SIGNATURE_MISMATCH;", "return FALCONET_OK;")
    for command in ("build", "measure", "compare"):
        status, printed, errors = checkout.falconet(command, VERIFIER)
        assert (status, printed) == (1, "")
        assert "A known answer came out wrong" in errors

    (checkout.root / source).write_text("#error broken on purpose\n")
    status, _, errors = checkout.falconet("build", VERIFIER)
    assert status == 2
    assert "broken on purpose" in errors
    assert installed(out) == good


@pytest.mark.long
def test_an_endless_loop_meets_the_instruction_limit(checkout):
    source = "targets/common/verify/falconet_verify.c"
    checkout.edit(source, "return FALCONET_ERROR_SIGNATURE_MISMATCH;", "for (;;) {}")

    status, _, errors = checkout.falconet("build", VERIFIER)

    assert status == 1
    assert "instruction limit" in errors


@pytest.mark.parametrize(
    ("moment", "how"), [("meson-private", signal.SIGKILL), ("libfalconet.a.p/*.o", signal.SIGINT)]
)
def test_an_interrupted_build_leaves_no_library_and_can_be_taken_up(checkout, moment, how):
    out = checkout.root / "out/m4-verifier"
    process = checkout.start("build", VERIFIER, start_new_session=True)
    while process.poll() is None and not any(out.glob(f".falconet/build/{moment}")):
        time.sleep(0.005)
    os.killpg(process.pid, how)

    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert installed(out) == {}
    assert checkout.falconet("build", VERIFIER)[0] == 0
    assert len(installed(out)) == 2


def test_a_missing_tool_is_named(checkout, tmp_path):
    checkout.env["PATH"] = str(tmp_path)

    status, _, errors = checkout.falconet("build", VERIFIER)

    assert status == 2
    assert "install gcc-arm-none-eabi" in errors


class TestInstalling:
    @pytest.fixture
    def put(self, tmp_path):
        return lambda files: install(files, tmp_path, tmp_path / "manifest")

    def test_our_stale_files_go_and_the_users_stay(self, put, tmp_path):
        put({"include/a.h": b"1", "include/edited.h": b"1", "lib/liba.a": b"1"})
        (tmp_path / "include/user.h").write_bytes(b"mine")
        (tmp_path / "include/edited.h").write_bytes(b"mine")

        put({"include/b.h": b"2", "lib/liba.a": b"2"})

        assert installed(tmp_path) == {
            "include/b.h": b"2",
            "lib/liba.a": b"2",
            "include/user.h": b"mine",
            "include/edited.h": b"mine",
        }

    def test_a_file_of_the_users_is_never_overwritten(self, put, tmp_path):
        (tmp_path / "lib").mkdir()
        (tmp_path / "lib/liba.a").write_bytes(b"mine")

        with pytest.raises(InputError, match=r"liba\.a was edited, or not written by Falconet"):
            put({"include/a.h": b"1", "lib/liba.a": b"1"})

        assert installed(tmp_path) == {"lib/liba.a": b"mine"}

    def test_a_manifest_reaches_nothing_outside(self, put, tmp_path):
        put({"include/a.h": b"1"})
        (tmp_path / "precious").write_bytes(b"1")
        manifest = tmp_path / "manifest"
        manifest.write_text(manifest.read_text().replace("include/a.h", "include/../precious"))

        put({"include/b.h": b"2"})

        assert (tmp_path / "precious").exists()
