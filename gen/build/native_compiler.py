"""Finds a C compiler whose programs run on this machine."""

import os
import shlex
import sys
from functools import cache
from pathlib import Path

from falconet.build import environment, tools
from falconet.errors import BuildError, InputError, SetupError

Driver = tuple[str, ...]

_USUAL: tuple[Driver, ...] = (("cc",), ("gcc",), ("clang",))
# How the names of one architecture start, in uname and in compilers' triples.
_ARCHITECTURES = (
    ("x86_64", "amd64"),
    ("aarch64", "arm64"),
    ("i386", "i486", "i586", "i686"),
    ("ppc", "powerpc"),
    ("arm",),
)


def split_words(option: str, text: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(text))
    except ValueError as error:
        raise InputError(f"{option}: cannot split {text!r} into words: {error}.") from error


def command_words(option: str, text: str) -> Driver:
    """A relative path becomes absolute, since the compiler runs in another folder."""
    words = split_words(option, text)
    return (str(Path(words[0]).absolute()), *words[1:]) if words and os.sep in words[0] else words


def native_compiler(*, prefer_cc: bool) -> Driver:
    """CC comes first only if it is preferred, and never counts if it is a cross compiler.

    Firmware Makefiles export a CC for their device, and then call Falconet.
    """
    return _first_native(prefer_cc, os.environ.get("CC", ""), environment.search_path())


@cache
def _first_native(prefer_cc: bool, cc: str, _search_path: str) -> Driver:
    named: list[Driver] = []
    try:
        if words := command_words("CC", cc):
            named.append((tools.require(words[0]), *words[1:]))
    except InputError:
        if prefer_cc:
            raise
    for driver in (*named, *_USUAL) if prefer_cc else (*_USUAL, *named):
        if _is_native(driver):
            return driver
    raise SetupError(
        "No C compiler for this machine is installed. On Debian, install gcc and libc6-dev."
    )


def _is_native(driver: Driver) -> bool:
    try:
        triple = tools.run([*driver, "-dumpmachine"], what="The compiler", timeout=60).strip()
    except (BuildError, SetupError):
        return False
    same_system = sys.platform.rstrip("0123456789") in triple and "android" not in triple
    return same_system and _architecture(triple) == _architecture(os.uname().machine)


def _architecture(name: str) -> str:
    known = (names[0] for names in _ARCHITECTURES if name.startswith(names))
    return next(known, name.partition("-")[0])
