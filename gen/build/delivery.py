"""From a plan to a checked library in the user's folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from falconet.build.folder import BuildFolder
from falconet.build.install import install
from falconet.build.toolchain import Toolchain
from falconet.emit.library_files import public_headers
from falconet.errors import InputError, SetupError
from falconet.plan.planner import Plan

HOME = ".falconet"
# What `tune` leaves beside its library, and its manifest in HOME.
PINNED, PINNED_MANIFEST = "spec.toml", "pinned.json"
# Meson and Ninja cannot carry these through their own files.
_UNUSABLE_IN_PATHS = "\n\r|\\"


@contextmanager
def locked(plan: Plan, out: Path, toolchain: Toolchain | None = None) -> Iterator[BuildFolder]:
    """The build folder under `out`, for this process alone. Each custom toolchain has its own."""
    home = out / HOME
    if toolchain is not None and toolchain.is_custom:
        home = home / "toolchains" / toolchain.name
    if any(mark in str(home.resolve()) for mark in _UNUSABLE_IN_PATHS):
        raise InputError(f"Cannot build in {out}: the path has a line break, a backslash or a |.")
    try:
        home.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(
            f"Cannot build in {out}: {error.strerror}. Choose a folder that you can write."
        ) from error
    with FileLock(home / "lock"):
        yield BuildFolder(plan, home, toolchain)


@contextmanager
def built(plan: Plan, out: Path, *programs: str) -> Iterator[BuildFolder]:
    """Build, run the known answers, and only then write out/include and out/lib.

    A tuned library there stays. `programs` are further targets of meson.build. Until the block
    ends, no other process builds in this folder.
    """
    with locked(plan, out) as folder:
        folder.compile(*programs)
        folder.run_known_answers()
        if not was_tuned(out):
            _hand_over(folder, out)
        yield folder


def build_library(plan: Plan, out: Path, *programs: str) -> BuildFolder:
    """The same, but it replaces a tuned library too."""
    with built(plan, out, *programs) as folder:
        if was_tuned(out):
            _hand_over(folder, out)
        return folder


def was_tuned(out: Path) -> bool:
    return (out / HOME / PINNED_MANIFEST).is_file() and (out / PINNED).is_file()


def _hand_over(folder: BuildFolder, out: Path) -> None:
    headers = public_headers(folder.plan)
    files = {f"include/{name}": text.encode() for name, text in headers.items()}
    files[f"lib/{folder.archive.name}"] = folder.archive.read_bytes()
    install(files, out, folder.home / "installed.json")
