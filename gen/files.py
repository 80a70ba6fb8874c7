"""Writing files so that a reader never sees half of one."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path


def draft_path(path: Path) -> Path:
    """An unused name beside `path`, from which a rename reaches it in one step."""
    return path.with_name(f".falconet-{secrets.token_hex(8)}.tmp")


def write_atomically(path: Path, data: bytes) -> None:
    """Give `path` this content, or leave it as it was."""
    draft = draft_path(path)
    try:
        draft.write_bytes(data)
        draft.replace(path)
    except OSError as error:
        # A failed write names no file, and the draft's name would mean nothing to the user.
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_if_changed(path: Path, data: bytes) -> None:
    """Leave an up-to-date file untouched, so that build tools see no reason to rebuild."""
    if not (path.is_file() and path.read_bytes() == data):
        write_atomically(path, data)


def write_texts(folder: Path, files: Mapping[str, str]) -> None:
    """For a folder that nobody else reads yet."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """An empty folder. Unlike a TemporaryDirectory, it survives the exit of a forked child."""
    folder, owner = draft_path(parent / "scratch"), os.getpid()
    folder.mkdir()
    try:
        yield folder
    finally:
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)
