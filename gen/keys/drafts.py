"""A file's whole content, on the disk before the file gets its name.

On Linux a draft has no name at all, so it vanishes with a process that is killed. Other systems,
and file systems such as FAT, give it a hidden name beside its target.
"""

import errno
import hashlib
import os
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

from falconet.files import draft_path

_NO_HARD_LINKS = (errno.EPERM, errno.EOPNOTSUPP, errno.ENOSYS)
_OPEN_FILES = Path("/proc/self/fd")


class Draft:
    """`target` is an absolute path."""

    def __init__(self, target: Path, data: bytes, mode: int) -> None:
        self._target, self._data, self._mode = target, data, mode
        self._name: Path | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        with self._cleanup:
            self._handle = self._fill(_unnamed(self._target.parent, self._mode))
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def create(self) -> None:
        """Fails if the name is taken, also if that happened a moment ago."""
        if not self._link(self._target):
            # As on a FAT memory stick: claim the name, then fill it.
            self._target.touch(self._mode, exist_ok=False)
            with ExitStack() as undo:
                undo.callback(self._target.unlink)
                self.replace()
                undo.pop_all()

    def replace(self) -> None:
        """Only a rename replaces a file in one step, so the draft has a name for that moment."""
        if self._name is None:
            name = self._hidden_name()
            if self._link(name):
                self._name = name
            else:
                self._fill(None)
        assert self._name is not None
        self._name.replace(self._target)

    def _fill(self, handle: int | None) -> int:
        """Without a handle, a file with a hidden name is made."""
        if handle is None:
            self._name = self._hidden_name()
            handle = os.open(self._name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, self._mode)
        self._cleanup.callback(os.close, handle)
        with os.fdopen(handle, "wb", closefd=False) as file:
            file.write(self._data)
        os.fsync(handle)
        return handle

    def _link(self, name: Path) -> bool:
        """False if the file system has no hard links."""
        try:
            # Python follows the link in /proc only if it is given a folder, which it then ignores.
            os.link(self._name or _OPEN_FILES / str(self._handle), name, src_dir_fd=self._handle)
        except OSError as error:
            if error.errno not in _NO_HARD_LINKS:
                raise
            return False
        return True

    def _hidden_name(self) -> Path:
        draft = draft_path(self._target)
        name = draft.with_name(f"{draft.name}.{_mark(self._target)}")
        self._cleanup.callback(_remove, name)
        return name


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def remove_leftover(target: Path) -> None:
    """Remove the named drafts of `target` that a crash left behind."""
    with suppress(OSError):
        for leftover in target.parent.glob(f"*.{_mark(target)}"):
            leftover.unlink()


def _mark(target: Path) -> str:
    return "draft-" + hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]


def _unnamed(folder: Path, mode: int) -> int | None:
    if hasattr(os, "O_TMPFILE") and _OPEN_FILES.is_dir():
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode)
    return None
