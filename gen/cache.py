"""The one cache: results kept on disk under a description of all that they depend on."""

import errno
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from falconet.errors import SetupError
from falconet.files import scratch_folder, write_atomically
from falconet.locations import CACHE_REMEDY, cache_root
from falconet.secrecy import shown_path

CHECKSUM_BYTES = 32
_UNUSABLE = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class Store:
    """Entries appear in one step and end with a checksum, so any number of runs may share a store.

    Keys are compared by their repr. A result that Falconet's own files decide has one of the
    digests of falconet.fingerprint in its key. A damaged entry only costs time. So does a folder
    that cannot be written, except for programs and workspaces, which must be files.
    """

    topic: str

    def get(self, key: object) -> bytes | None:
        with suppress(SetupError):
            return _intact(key, self._path(key))
        return None

    def put(self, key: object, body: bytes) -> None:
        with suppress(OSError, SetupError):
            self._path(key).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self._path(key), body + _checksum(key, body))

    def remember(self, key: object, make: Callable[[], bytes]) -> bytes:
        body = self.get(key)
        if body is None:
            body = make()
            self.put(key, body)
        return body

    def find_program(self, key: object, name: str) -> Path | None:
        """An executable or a shared library, if it is kept and undamaged."""
        path = self._path(key) / name
        return None if _intact(key, path) is None else path

    def make_program(self, key: object, name: str, make: Callable[[Path], None]) -> Path:
        """`make` writes the file that it is given, which lies in an empty folder of its own.

        Loaders ignore the checksum after a program's end. Runs that race each make their own.
        """
        path = self.workspace(key) / name
        with _explained(), scratch_folder(path.parent) as scratch:
            make(draft := scratch / name)
            with draft.open("r+b") as file:
                file.write(_checksum(key, file.read()))
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            draft.replace(path)
        return path

    def workspace(self, key: object) -> Path:
        """A folder to build and run programs in. Its user looks after what is in it."""
        folder = self._path(key)
        try:
            if not folder.is_dir():
                # A file in its place is damage. Another run may have made the folder meanwhile.
                with suppress(OSError):
                    folder.unlink()
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise _unusable(error.strerror) from None
        if not os.access(folder, os.W_OK):
            raise _unusable("It is read-only")
        if forbids_programs(folder):
            raise _unusable("Its file system is mounted noexec")
        return folder

    def _path(self, key: object) -> Path:
        return cache_root() / self.topic / _name(key)


def forbids_programs(folder: Path) -> bool:
    return bool(os.statvfs(folder).f_flag & getattr(os, "ST_NOEXEC", 0))


def _unusable(reason: str | None) -> SetupError:
    place = shown_path(cache_root())
    return SetupError(f"Cannot build in the cache, {place}. {reason}. {CACHE_REMEDY}")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in _UNUSABLE:
            raise _unusable(error.strerror) from None
        raise


def _name(key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:32]


def _checksum(key: object, body: bytes) -> bytes:
    """Covers the key too, so that a whole entry in the wrong place counts as damaged."""
    return hashlib.sha256(_name(key).encode() + body).digest()


def _intact(key: object, path: Path) -> bytes | None:
    with suppress(OSError):
        entry = path.read_bytes() if path.is_file() else b""
        body = entry[:-CHECKSUM_BYTES]
        if entry[-CHECKSUM_BYTES:] == _checksum(key, body):
            return body
    return None
