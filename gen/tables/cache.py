"""Keeps computed tables in memory and on disk. Any trouble with the disk only costs time."""

import json
from collections.abc import Callable
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

from falconet import fingerprint
from falconet.cache import Store

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def cached(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Cache a pure function whose result is a number or nested tuples of numbers.

    The key is the arguments' repr and the code behind this package.
    """

    @cache
    def look_up(*args: Any, **kwargs: Any) -> Any:
        code = fingerprint.of_module(__name__)
        key = (code, function.__module__, function.__name__, args, kwargs)
        kept = Store("tables").remember(key, lambda: json.dumps(function(*args, **kwargs)).encode())
        return _with_tuples(json.loads(kept))

    return cast(Callable[Arguments, Result], wraps(function)(look_up))


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
