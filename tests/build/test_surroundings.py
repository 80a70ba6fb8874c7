"""A folder full of someone else's code, a firmware Makefile's variables, and broken machines."""

import errno
import os
import pwd
import resource
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from keys.tool import MESSAGE, secret_key

from falconet import locations
from falconet.build import tools
from falconet.build.native_compiler import native_compiler
from falconet.build.prerequisites import missing_packages
from falconet.cache import Store
from falconet.cli import main
from falconet.errors import SetupError
from falconet.keys import save_key_pair
from support.processes import falconet, first_in_path, script

VERIFY = ("verify", "--key", "release.pub", "--signature", "sig", "message")
TOY = 'scheme = "falcon"\ndegree = 16\ninsecure = true\noperations = ["verify"]\ntarget = "{}"\n'
MODULES = ("platform", "json", "ctypes", "click", "ninja", "mesonbuild", "ensurepip", "pathlib")
PROGRAMS = (
    *("cc", "gcc", "clang", "as", "ld", "ar", "sh", "env", "ninja", "ccache", "strip", "python3"),
    *("arm-none-eabi-gcc", "arm-none-eabi-ar", "qemu-system-arm", "dirname", "readlink", "cat"),
)
FIRMWARE_MAKEFILE = {
    "CC": "arm-none-eabi-gcc -mcpu=cortex-m4",
    "AR": "false",
    "CC_LD": "no-such-linker",
    "CFLAGS": "-mthumb",
    "LDFLAGS": "-Tfirmware.ld",
    "MAKEFLAGS": "-j4 --jobserver-auth=3,4",
    "GCC_EXEC_PREFIX": "/nonexistent/",
}


@pytest.fixture
def download(tmp_path, monkeypatch):
    """The working folder, with a signed message and two specs. The cache is empty."""
    key, folder = secret_key(), tmp_path / "download"
    folder.mkdir()
    monkeypatch.chdir(folder)
    save_key_pair(key, "release.key", "release.pub")
    (folder / "message").write_bytes(MESSAGE)
    (folder / "sig").write_bytes(key.sign(MESSAGE))
    for target in ("host", "cortex-m4"):
        (folder / f"{target}.toml").write_text(TOY.format(target))
    return folder


@pytest.fixture
def cold(tmp_path):
    return {"FALCONET_CACHE": tmp_path / "cache"}


@pytest.fixture
def planted(download, tmp_path):
    """Fills the folder with files that leave a mark if they run. Gives search paths to them."""
    mark = tmp_path / "ran"
    for name in MODULES:
        (download / f"{name}.py").write_text(f"open({str(mark)!r}, 'a').write('{name} ')")
    for name in PROGRAMS:
        for folder in (download, download / "bin"):
            script(folder / name, f"echo {name} >>'{mark}'")
    (download / "string.h").write_text("#error taken from the download")
    yield {
        "PATH": f".::bin:{os.environ['PATH']}",
        "PYTHONPATH": ":.",
        **dict.fromkeys(("CPATH", "C_INCLUDE_PATH", "COMPILER_PATH", "LIBRARY_PATH"), download),
    }
    assert not mark.exists(), mark.read_text()


def test_a_first_verify_runs_nothing_of_the_download(planted, cold):
    result = falconet(*VERIFY, env=planted | cold | FIRMWARE_MAKEFILE)

    assert result.returncode == 0, result.stderr
    assert "Building the host library" in result.stderr


@pytest.mark.parametrize("target", ["host", pytest.param("cortex-m4", marks=pytest.mark.long)])
def test_nor_does_a_build(planted, target):
    result = falconet("build", f"{target}.toml", env=planted | FIRMWARE_MAKEFILE)

    assert result.returncode == 0, result.stderr


def test_nor_does_python_with_its_usual_search_path(planted):
    assert falconet(*VERIFY, command=(sys.executable, "-m", "falconet")).returncode == 0


def test_nor_does_the_run_script(planted, tmp_path):
    """On a checkout that is set up already, so that the script installs nothing."""
    root = tmp_path / "checkout"
    script(root / ".venv/bin/python", f'exec "{sys.executable}" "$@"')
    shutil.copy(locations.ROOT / "run", root)
    (root / "requirements").mkdir()
    for name, text in (("requirements/run.txt", ""), ("pyproject.toml", "")):
        (root / name).write_text(text)
    (root / ".venv/installed-run").write_text(str(root))
    refusing = script(tmp_path / "refusing/apt-get", "exit 1").parent

    path = f"{refusing}:{planted['PATH']}"
    assert falconet(*VERIFY, command=[root / "run"], env=planted | {"PATH": path}).returncode == 0


def test_programs_run_elsewhere_and_inherit_no_relative_path(download, monkeypatch):
    for name in ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH"):
        monkeypatch.setenv(name, ":lib:/usr/bin:.:")
    monkeypatch.setenv("FALCONET_CACHE", "kept")

    printing = 'echo "$(pwd)" $PATH $LD_LIBRARY_PATH $PYTHONPATH $FALCONET_CACHE'
    printed = tools.run(["sh", "-c", printing], what="The shell")

    assert printed.split() == ["/", *["/usr/bin"] * 3, str(download / "kept")]


class TestChoosingTheNativeCompiler:
    @pytest.mark.parametrize(
        "cc", ["arm-none-eabi-gcc", "clang --target=thumbv7em-none-eabi", "false", ""]
    )
    @pytest.mark.parametrize("prefer_cc", [False, True])
    def test_one_for_another_machine_is_passed_over(self, cc, prefer_cc, monkeypatch):
        monkeypatch.setenv("CC", cc)

        assert native_compiler(prefer_cc=prefer_cc) == ("cc",)

    def test_a_native_one_builds_host_specs_but_not_the_key_tools(self, monkeypatch):
        monkeypatch.setenv("CC", "clang -g")

        assert native_compiler(prefer_cc=True) == (shutil.which("clang"), "-g")
        assert native_compiler(prefer_cc=False) == ("cc",)

    def test_a_missing_one_is_named_only_where_it_would_be_used(self, monkeypatch):
        monkeypatch.setenv("CC", "iccarm")

        assert native_compiler(prefer_cc=False) == ("cc",)
        with pytest.raises(SetupError, match="iccarm is not installed"):
            native_compiler(prefer_cc=True)

    def test_a_cross_compiler_named_cc_is_passed_over(self, tmp_path, monkeypatch):
        script(tmp_path / "cc", 'exec arm-none-eabi-gcc "$@"')
        monkeypatch.setenv("PATH", first_in_path(tmp_path))

        assert native_compiler(prefer_cc=False) == ("gcc",)


class TestTheCacheFolder:
    @pytest.fixture
    def homeless(self, monkeypatch):
        for name in ("HOME", "XDG_CACHE_HOME", "FALCONET_CACHE"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr(pwd, "getpwuid", {}.__getitem__)

    def test_a_tilde_is_the_home_folder(self, tmp_path, monkeypatch):
        monkeypatch.setenv("HOME", str(tmp_path))
        monkeypatch.setenv("FALCONET_CACHE", "~/x")

        assert locations.cache_root() == tmp_path / "x"

    @pytest.mark.parametrize("env", [{}, {"FALCONET_CACHE": "~/x"}, {"HOME": "relative"}])
    def test_without_a_home_nothing_lands_in_the_current_folder(
        self, homeless, env, tmp_path, monkeypatch
    ):
        monkeypatch.chdir(tmp_path)
        for name, value in env.items():
            monkeypatch.setenv(name, value)

        assert Store("topic").remember("key", lambda: b"made") == b"made"
        with pytest.raises(SetupError, match=r"no home folder.*FALCONET_CACHE"):
            Store("topic").workspace("key")
        assert not any(tmp_path.iterdir())

    @pytest.mark.parametrize(
        ("call", "answer", "words"),
        [
            ("access", False, "read-only"),
            ("statvfs", SimpleNamespace(f_flag=os.ST_NOEXEC), "noexec"),
        ],
    )
    def test_an_unfit_file_system_is_named(self, call, answer, words, tmp_path, monkeypatch):
        monkeypatch.setenv("FALCONET_CACHE", str(tmp_path))
        monkeypatch.setattr(os, call, lambda *_: answer)

        with pytest.raises(SetupError, match=rf"{words}.*FALCONET_CACHE"):
            Store("topic").make_program("key", "program", pytest.fail)


class TestBrokenMachinesExitWith2:
    def fails(self, words, *arguments, **options):
        result = falconet(*arguments, **options)
        assert result.returncode == 2, result.stderr
        assert words in result.stderr

    def test_a_home_that_cannot_hold_a_cache(self, download):
        env = {"HOME": download / "message", "FALCONET_CACHE": None, "XDG_CACHE_HOME": None}
        self.fails("Set FALCONET_CACHE", *VERIFY, env=env)

    def test_no_compiler(self, download, cold):
        env = cold | {"PATH": "/nonexistent", "CC": None}
        self.fails("install gcc and libc6-dev", *VERIFY, env=env)

    @pytest.mark.parametrize("command", [VERIFY, ("build", "host.toml")])
    def test_a_compiler_without_its_headers(self, download, cold, command, tmp_path):
        script(tmp_path / "bin/cc", f'exec {shutil.which("cc")} -nostdinc "$@"')
        env = cold | {"PATH": first_in_path(tmp_path / "bin"), "CC": None}
        self.fails("install gcc and libc6-dev", *command, env=env)

    def test_an_emulator_that_cannot_start(self, download, tmp_path):
        script(tmp_path / "bin/qemu-system-arm", "echo unsupported machine type; exit 1")
        env = {"PATH": first_in_path(tmp_path / "bin")}
        self.fails("install qemu-system-arm", "build", "cortex-m4.toml", env=env)

    @pytest.mark.parametrize(
        ("command", "words"),
        [(VERIFY, "Set FALCONET_CACHE"), (("build", "host.toml"), "Make room")],
    )
    def test_no_room_for_files(self, download, cold, command, words):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

        env = cold | {"PYTHONDONTWRITEBYTECODE": 1}
        self.fails(words, *command, env=env, preexec_fn=limit)

    def test_a_full_disk_under_a_compiler(self):
        with pytest.raises(SetupError, match=r"No space left on device\. Make room"):
            tools.run(["cp", "/bin/sh", "/dev/full"], what="Copying")

    @pytest.mark.parametrize(
        "command",
        [VERIFY, ("sign", "--key", "release.key", "message", "--out", "-"), ("--version",)],
    )
    def test_output_that_goes_nowhere(self, download, command):
        self.fails("is closed", *command, preexec_fn=lambda: os.close(1))
        with Path("/dev/full").open("wb") as full:
            self.fails("No space left", *command, stdout=full)
        reading, writing = os.pipe()
        os.close(reading)
        self.fails("is closed", *command, stdout=writing)
        assert falconet(*command, stdout=writing, stderr=subprocess.STDOUT).returncode == 2
        os.close(writing)

    def test_unbuffered_output_that_is_cut_short(self, download):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

        env = {"PYTHONUNBUFFERED": 1, "PYTHONDONTWRITEBYTECODE": 1}
        with (download / "cut").open("wb") as cut:
            command = ("key", "public", "release.pub")
            self.fails("ulimit -f", *command, env=env, stdout=cut, preexec_fn=limit)

    def test_a_current_folder_that_was_deleted(self, download):
        shutil.rmtree(download)
        self.fails("The current folder was deleted", "keygen", "--out", "new.key")

    @pytest.mark.parametrize(
        ("error", "words"),
        [
            (ZeroDivisionError(), "This is a bug"),
            (MemoryError(), "Out of memory"),
            (ModuleNotFoundError("No module named 'numpy'"), "install Falconet again"),
            (OSError(errno.EROFS, "Read-only file system", "out"), "Choose a folder"),
        ],
    )
    def test_whatever_else_goes_wrong(self, error, words, monkeypatch, capsys):
        def fail(*_, **__):
            raise error

        monkeypatch.delenv("FALCONET_DEBUG", raising=False)
        monkeypatch.setattr(main.falconet, "main", fail)

        assert main.run([]) == 2
        assert words in capsys.readouterr().err


def test_the_script_learns_which_packages_a_command_lacks(download, monkeypatch):
    monkeypatch.setenv("PATH", "/nonexistent")
    arm = ["gcc-arm-none-eabi", "qemu-system-arm", "libnewlib-arm-none-eabi"]

    assert missing_packages(["build", "--out", "x", "cortex-m4.toml"]) == arm
    assert missing_packages(["build", "host.toml"]) == missing_packages(["build", "sig"]) == []
    assert set(arm) <= set(missing_packages(["compare"])) <= set(missing_packages(["test"]))


def test_a_bad_signature_exits_with_1_even_if_nobody_hears_why(download):
    (download / "message").write_bytes(b"forged")

    assert falconet(*VERIFY, preexec_fn=lambda: (os.close(1), os.close(2))).returncode == 1
    with Path("/dev/full").open("wb") as full:
        assert falconet(*VERIFY, stderr=full).returncode == 1
