"""Digests of Falconet's own files, which outdate a kept result when those files change.

No caller lists folders, so nothing is left out when code moves. The digests depend on names and
content alone, so two equal installations share their results.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from falconet import locations

_MENTION = re.compile(rb"\bfalconet\.(\w+)|\bfrom falconet import (\([^)]*\)|.*)")
_TOP = str(locations.PACKAGE.parent)


@cache
def of_installation() -> str:
    """Covers all code, templates, C sources and data."""
    return _digest([*_files_in(locations.PACKAGE), *_data_files()])


def of_module(name: str) -> str:
    """Covers what this module computes from its arguments and from Falconet's TOML files.

    That is the whole of the module's top-level package, and of every package which that mentions,
    directly or through others. Edits elsewhere leave the digest alone.
    """
    top, _, inner = name.partition(".")
    if top != "falconet":
        raise ValueError(f"{name} is not one of Falconet's modules")
    return of_package(inner.partition(".")[0])


@cache
def of_package(name: str) -> str:
    """The same, for a package or module directly under falconet."""
    units = {path.stem: path for path in locations.PACKAGE.iterdir() if path != locations.ROOT}
    files: list[Path] = []
    waiting = [units.pop(name)]
    while waiting:
        for file in _files_in(waiting.pop()):
            files.append(file)
            waiting += (units.pop(word) for word in _mentions(file) if word in units)
    return _digest([*files, *(file for file in _data_files() if file.suffix == ".toml")])


def _mentions(file: Path) -> list[str]:
    found = _MENTION.findall(file.read_bytes()) if file.suffix == ".py" else []
    return re.findall(r"\w+", b" ".join(word for pair in found for word in pair).decode())


def _data_files() -> Iterator[Path]:
    yield from locations.ROOT.glob("meson.*")
    yield from _files_in(locations.SPECS)
    yield from _files_in(locations.TARGETS)


def _files_in(top: Path) -> Iterator[Path]:
    """Without bytecode and hidden files. A missing folder is an error."""
    if top.is_file():
        yield top
        return
    for entry in os.scandir(top):
        if not entry.name.startswith((".", "__pycache__")):
            yield from _files_in(top / entry.name)


def _digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for file in sorted(set(map(str, files))):
        content = hashlib.sha256(Path(file).read_bytes()).digest()
        digest.update(os.fsencode(file.removeprefix(_TOP)) + content)
    return digest.hexdigest()
