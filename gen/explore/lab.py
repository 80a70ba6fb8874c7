"""Runs a search's jobs on all cores, and never runs one twice."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TypeVar

from falconet import fingerprint
from falconet.build.toolchain import Toolchain
from falconet.cache import Store
from falconet.errors import CheckError, SetupError
from falconet.spec.files import spec_text
from falconet.spec.model import Spec
from falconet.workers import cores, workers

Result = TypeVar("Result")
Progress = Callable[[str, int], AbstractContextManager[Callable[[str], None]]]

_RESULTS = Store("explore")


def _silent(_title: str, _total: int) -> AbstractContextManager[Callable[[str], None]]:
    return nullcontext(lambda _: None)


class Lab:
    """Each result is kept as soon as it is known, so an interrupted search resumes."""

    def __init__(self, pool: Executor, progress: Progress = _silent) -> None:
        self._pool, self.progress = pool, progress

    def run(
        self, title: str, job: Callable[[Spec, str], Result], cases: Sequence[tuple[Spec, str]]
    ) -> list[Result | CheckError]:
        """The result of each case, or why it has none. Failures are tried again next time."""
        keys = [(_origin(spec), job.__name__, spec_text(spec), word) for spec, word in cases]
        kept = {key: _RESULTS.get(key) for key in keys}
        results = {key: pickle.loads(body) for key, body in kept.items() if body is not None}
        missing = {key: case for key, case in zip(keys, cases, strict=True) if key not in results}
        if missing:
            running = {
                self._pool.submit(_run_and_keep, key, job, spec, word): key
                for key, (spec, word) in missing.items()
            }
            with self.progress(title, len(running)) as step:
                for future in as_completed(running):
                    results[running.pop(future)] = future.result()
                    step("")
        return [results[key] for key in keys]


@contextmanager
def laboratory(progress: Progress = _silent, jobs: int | None = None) -> Iterator[Lab]:
    with workers(jobs or cores()) as pool:
        yield Lab(pool, progress)


def _run_and_keep(
    key: object, job: Callable[[Spec, str], Result], spec: Spec, word: str
) -> Result | CheckError:
    try:
        result = job(spec, word)
    except SetupError:
        raise
    except CheckError as error:
        return error
    _RESULTS.put(key, pickle.dumps(result))
    return result


def _origin(spec: Spec) -> tuple[str, str]:
    return fingerprint.of_installation(), Toolchain(spec=spec).version
