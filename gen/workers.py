"""Worker processes for the jobs of one command."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager

from falconet.errors import SetupError


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def workers(count: int) -> Iterator[ProcessPoolExecutor]:
    """They are forked at the first job: submit it before a progress display starts its thread.

    Jobs that have not begun when the block ends are dropped. If this process is killed, its
    workers end at once.
    """
    pool = ProcessPoolExecutor(max(1, count), multiprocessing.get_context("fork"), _start)
    try:
        yield pool
    except BrokenProcessPool:
        raise SetupError(
            "A worker was killed, perhaps for want of memory. What was finished is kept, so "
            "free some memory and run the command again."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start() -> None:
    # The parent gets the interrupt too, and reports it.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, lambda *_: os._exit(1))
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The programs that a worker has started end with it in turn: see build/tools.py."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
