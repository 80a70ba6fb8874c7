"""Finds and runs other programs. Falconet starts none by any other way.

No program is looked up in the current folder or runs in it, and none outlives Falconet.
"""

import errno
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import ninja

from falconet import forks
from falconet.build import environment
from falconet.errors import BuildError, FalconetError, SetupError
from falconet.secrecy import shown_path, shown_text
from falconet.spec.cores import cores

# The programs of a core have their packages in its description.
_DEBIAN_PACKAGES = {"ld.lld": "lld", "llvm-ar": "llvm", "objcopy": "binutils"}
SHOWN_LINES = 30

# Always the pinned pair: a build folder that another Ninja has touched is rebuilt in full.
MESON = (sys.executable, "-P", "-m", "mesonbuild.mesonmain")
NINJA = str(Path(ninja.BIN_DIR) / "ninja")

Command = Sequence[str | Path]

# Where a program runs unless it is given a folder of Falconet's own.
_NEUTRAL_FOLDER = Path(os.sep)
# Leads a program's process group, and ends the group when its own input ends. That happens however
# Falconet dies. The signal is SIGTERM, which Ninja passes on to the compilers that it has started.
_GUARD = ("/bin/sh", "-c", "read line; kill 0")
_NO_ROOM = (
    *map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)),
    "File size limit exceeded",
)


def find(program: str) -> str | None:
    return shutil.which(program, path=environment.search_path())


def packages_for(program: str) -> str:
    """What to install on Debian to have this program. A compiler comes with its C library."""
    for tools in (core.tools for core in cores().values()):
        if package := tools.packages.get(program):
            with_library = program == tools.gcc and tools.c_library
            return f"{package} and {tools.c_library}" if with_library else package
    return _DEBIAN_PACKAGES.get(program, Path(program).name)


def require(program: str) -> str:
    found = find(program)
    if found is None:
        package = shown_text(packages_for(program))
        raise SetupError(f"{shown_path(program)} is not installed. On Debian, install {package}.")
    return found


@cache
def version_of(program: str) -> str:
    return run([program, "--version"], what=f"Asking {program} for its version").split("\n")[0]


def build_environment() -> dict[str, str]:
    return environment.for_programs() | {"NINJA": NINJA}


@contextmanager
def started(
    command: Command,
    *,
    folder: Path = _NEUTRAL_FOLDER,
    env: Mapping[str, str] | None = None,
    stderr: int | None = None,
) -> Iterator["subprocess.Popen[bytes]"]:
    """Its input and output are pipes. With all its children, it ends no later than the block.

    `env` adds to `build_environment`. An argument that is a Path may be relative.
    """
    words = [str(word.absolute()) if isinstance(word, Path) else word for word in command]
    words[0] = words[0] if os.sep in words[0] else require(words[0])
    with ExitStack() as stack:
        try:
            with forks.postponed:
                guard = subprocess.Popen(
                    _GUARD,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    cwd=_NEUTRAL_FOLDER,
                    env={},
                    process_group=0,
                )
                stack.callback(guard.communicate, b"\n")
                process = subprocess.Popen(
                    words,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                    cwd=folder,
                    env=build_environment() | dict(env or {}),
                    process_group=guard.pid,
                )
        except OSError as error:
            raise SetupError(
                f"Cannot start {words[0]}: {error.strerror}. Check that it is a program for this "
                "machine, and that its file system is not mounted noexec."
            ) from None
        with process:
            try:
                yield process
            except BaseException:
                _stop(process, guard.pid)
                raise


def _stop(process: "subprocess.Popen[bytes]", group: int) -> None:
    os.killpg(group, signal.SIGTERM)
    with suppress(subprocess.TimeoutExpired):
        process.wait(5)
    process.kill()


def run(
    command: Command,
    *,
    what: str,
    folder: Path = _NEUTRAL_FOLDER,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
    given: bytes = b"",
    failure: type[FalconetError] = BuildError,
) -> str:
    """What the program printed. If it fails, the error is about `what`, with the end of that."""
    try:
        with started(command, folder=folder, env=env, stderr=subprocess.STDOUT) as process:
            output = process.communicate(given, timeout)[0].decode(errors="replace")
    except subprocess.TimeoutExpired:
        raise failure(f"{what} did not end within {timeout:.0f} seconds.") from None
    if process.returncode == 0:
        return output
    if process.returncode == -signal.SIGKILL:
        raise SetupError(f"{what} was killed, perhaps for want of memory. Free some, and retry.")
    if cause := next((words for words in _NO_ROOM if words in output), None):
        place = "" if folder == _NEUTRAL_FOLDER else f"in {folder} and "
        raise SetupError(f"{what} failed: {cause}. Make room {place}in the temporary folder.")
    ending = "\n".join(output.strip().splitlines()[-SHOWN_LINES:])
    raise failure(f"{what} failed:\n{ending or f'exit status {process.returncode}'}")
