"""Errors that reach the user as one message, never as a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class FalconetError(Exception):
    """Base of every expected failure. The message names the cause."""

    exit_status = 2


class InputError(FalconetError):
    """Bad usage or input: a spec, a key file, a flag."""


class SetupError(InputError):
    """This machine cannot do the job: a tool, a folder or space is missing. Names the remedy."""


class BuildError(FalconetError):
    """A compiler or another program that Falconet runs has failed. That is no verdict."""


class CheckError(FalconetError):
    """A signature, a check or a budget failed. Nothing else exits with status 1."""

    exit_status = 1


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest spelling, after a space; empty if nothing is near."""
    word, names = word.lower(), list(known)
    # A name cut short is nearer than one with a wrong letter: cortex-m7 is not cortex-m4.
    longer = [name for name in names if name.startswith(word)]
    nearest = get_close_matches(word, longer or names, n=1, cutoff=0.5)
    return f' Did you mean "{nearest[0]}"?' if nearest else ""
