"""Writing files that cannot be made again: all of them, whole and on the disk, or none."""

import fcntl
import os
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from falconet.errors import InputError
from falconet.keys.drafts import Draft, remove_leftover
from falconet.secrecy import file_names_hidden, shown_path

_SECRET_MODE, _PUBLIC_MODE = 0o600, 0o666
_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
_LOCK_TRIES, _LOCK_PAUSE_SECONDS = 1000, 0.01


@dataclass(frozen=True)
class Output:
    path: Path
    data: bytes = field(repr=False)
    secret: bool


def check_places(paths: Sequence[Path], *, force: bool) -> None:
    """Refuse, before any work is done, what writing would refuse."""
    if len(set(map(_target, paths))) < len(paths):
        raise InputError(f"{shown_path(paths[0])} cannot hold both keys. Give each its own file.")
    for path in paths:
        with _writing(path):
            if path.exists() and not path.is_file():
                raise _cannot_write(path, "it is not a regular file")
            if os.path.lexists(path) and not force:
                raise _exists(path)
            if not _target(path).parent.is_dir():
                raise _cannot_write(path, "its folder does not exist")


def write_together(
    outputs: Sequence[Output], *, force: bool, check: Callable[[], None] = lambda: None
) -> None:
    """The first output is replaced in one step. If any step fails, the earlier ones are undone.

    The others must be derivable from the first, as a public key is. Their old files go before the
    first is replaced, so even a crash never leaves an old file beside a new one. `check` may
    refuse what the places hold; it runs while no other writer is at work there.
    """
    check_places([output.path for output in outputs], force=force)
    targets = [_target(output.path) for output in outputs]
    with _turn_in(targets[0].parent):
        check()
        _write(outputs, targets, force)


def _write(outputs: Sequence[Output], targets: Sequence[Path], force: bool) -> None:
    with _signals_held(), ExitStack() as drafts, ExitStack() as undo:
        staged = []
        for output, target in zip(outputs, targets, strict=True):
            with _writing(output.path):
                remove_leftover(target)
                mode = _SECRET_MODE if output.secret else _PUBLIC_MODE
                staged.append(drafts.enter_context(Draft(target, output.data, mode)))
        for output, target in zip(outputs[1:], targets[1:], strict=True):
            with _writing(output.path):
                if force and target.exists():
                    old = _content(target)
                    target.unlink()
                    undo.callback(_restore, target, *old)
                    _sync_folder(target.parent)
        for output, target, draft in zip(outputs, targets, staged, strict=True):
            with _writing(output.path):
                if not (force and target.exists()):
                    draft.create()
                    undo.callback(target.unlink)
                elif output is outputs[-1]:
                    draft.replace()
                else:
                    old = _content(target)
                    draft.replace()
                    undo.callback(_restore, target, *old)
                _sync_folder(target.parent)
        undo.pop_all()


def _target(path: Path) -> Path:
    """A symbolic link stays, and the file that it names is replaced."""
    return Path(os.path.realpath(path))


def _content(target: Path) -> tuple[bytes, int]:
    """Kept in memory, so that no second copy of an old secret reaches the disk."""
    return target.read_bytes(), target.stat().st_mode & 0o777


def _restore(target: Path, data: bytes, mode: int) -> None:
    with _writing(target), Draft(target, data, _SECRET_MODE) as draft:
        draft.replace()
        target.chmod(mode)


@contextmanager
def _signals_held() -> Iterator[None]:
    """Ctrl-C or a cancelled job takes effect once the files are in order."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _ENDING_SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _turn_in(folder: Path) -> Iterator[None]:
    """Two writers of one pair take turns. The lock is on the folder, so it leaves no file.

    The wait is bounded, since our own caller may hold that lock, as under `flock .`.
    """
    with ExitStack() as stack:
        with suppress(OSError):
            handle = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, handle)
            for _ in range(_LOCK_TRIES):
                with suppress(BlockingIOError):
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    stack.callback(fcntl.flock, handle, fcntl.LOCK_UN)
                    break
                time.sleep(_LOCK_PAUSE_SECONDS)
        yield


def _sync_folder(folder: Path) -> None:
    # Not every file system can, and the change is made by now.
    with suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def _exists(path: Path) -> InputError:
    return InputError(f"{path} exists. Choose another name, or replace it with --force.")


def _cannot_write(path: Path, cause: str | None) -> InputError:
    return InputError(f"Cannot write {shown_path(path)}: {cause}.")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        with file_names_hidden():
            yield
    except FileExistsError:
        raise _exists(path) from None
    except OSError as error:
        raise _cannot_write(path, error.strerror) from None
