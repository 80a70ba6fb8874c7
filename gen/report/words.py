"""How reports write numbers and names."""

from collections.abc import Sequence

from falconet.spec.cores import cores
from falconet.spec.scheme import SCHEME_NAMES, load_scheme


def scheme_title(scheme: str) -> str:
    return load_scheme(scheme).short_title if scheme in SCHEME_NAMES else scheme


def target_title(target: str) -> str:
    return cores()[target].title if target in cores() else target


def series_of(words: Sequence[str]) -> str:
    """Such as "keygen, sign and verify", or "verify alone"."""
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else f"{last} alone"


def short_count(value: float) -> str:
    """Four digits at most, for an axis."""
    for size, suffix in ((1e9, " G"), (1e6, " M"), (1e3, " k")):
        if value >= size:
            return f"{value / size:.4g}{suffix}"
    return f"{value:.4g}"


def milliseconds(seconds: float) -> str:
    value = 1000 * seconds
    return f"{value:,.{4 if value < 0.1 else 3 if value < 1 else 2 if value < 100 else 0}f}"
