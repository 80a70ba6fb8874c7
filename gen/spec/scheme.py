"""The constants that define a scheme, read from spec/schemes/."""

import tomllib
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any, Literal

from falconet.errors import InputError, suggestion
from falconet.locations import SPECS
from falconet.spec.values import merged

FORMAT_VERSION = 1
MIN_LOGN = 2
MAX_LOGN = 10

_FOLDER = SPECS / "schemes"
SCHEME_NAMES = tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))

Rounding = Literal["truncate", "nearest"]


def degree_index(logn: int) -> int:
    """The position of degree 2^logn in a list by degree."""
    if not MIN_LOGN <= logn <= MAX_LOGN:
        raise ValueError(f"logn must be from {MIN_LOGN} to {MAX_LOGN}, not {logn}")
    return logn - MIN_LOGN


@dataclass(frozen=True)
class ReferenceSolver:
    """Sizes for the binary64 NTRU solver, by depth. A word holds 31 bits."""

    small_words: tuple[int, ...]  # f, g, and F, G after reduction
    large_words: tuple[int, ...]  # F, G before reduction
    typical_bits: tuple[int, ...]  # of a coefficient of f or g
    spread_bits: tuple[int, ...]  # the standard deviation of that size
    step_bits: int  # removed by one round of reduction


@dataclass(frozen=True)
class LeanSolver:
    """Sizes for the fixed-point NTRU solver, by depth. A word holds 31 bits."""

    small_words: tuple[int, ...]  # f, g, and F after reduction
    large_words: tuple[int, ...]  # F before reduction
    top_words: tuple[int, ...]  # of f, from which the quotient is estimated
    step_bits_by_degree: tuple[int, ...]

    def step_bits(self, logn: int) -> int:
        """Bits removed by one round of reduction, at every depth of a key of this degree."""
        return self.step_bits_by_degree[degree_index(logn)]


@dataclass(frozen=True)
class Solvers:
    reference: ReferenceSolver
    lean: LeanSolver


@dataclass(frozen=True)
class Scheme:
    """One scheme's choices. spec/schemes/falcon.toml explains each."""

    name: str
    title: str
    short_title: str
    c_folder: str
    provisional: bool
    q: int

    formats: tuple[str, ...]
    bit_order: Literal["msb", "lsb"]
    coefficient_limit: int
    nonce_bytes: int
    key_hash_bytes: int
    fg_bits: tuple[int, ...]
    ct_bits: tuple[int, ...]
    padded_signature_bytes: tuple[int, ...]

    queries_log2: int
    quality: Fraction
    tail_cut: Fraction
    hash_failure_log2: int

    byte_source: Literal["chacha", "shake"]
    sigma_max: Fraction
    base_table_bits: int
    base_table_rounding: Rounding
    tau_offset: int
    exp_coefficients: tuple[int, ...]

    keygen_methods: tuple[str, ...]
    reference_table_bits: int
    lean_table_bits: int
    lean_margin: Fraction

    solver: Solvers

    @property
    def has_modes(self) -> bool:
        """Whether it is of FN-DSA's kind: it signs a representative mu, and so has contexts and
        pre-hashing; and its public keys are in NTT form.
        """
        return self.key_hash_bytes > 0

    @property
    def has_chacha(self) -> bool:
        return self.byte_source == "chacha"


@cache
def load_scheme(name: str) -> Scheme:
    if name not in SCHEME_NAMES:
        raise InputError(
            f'There is no scheme "{name}". Allowed: {", ".join(SCHEME_NAMES)}.'
            + suggestion(name, SCHEME_NAMES)
        )
    return read_scheme(_FOLDER / f"{name}.toml")


def read_scheme(path: Path) -> Scheme:
    """The scheme in this file. The one it is based on must lie in the same folder."""
    try:
        data = _read_with_base(path)
        sampler, keygen, solver = data.pop("sampler"), data.pop("keygen"), data.pop("solver")
        sections = data.pop("encoding") | data.pop("security")
        return Scheme(
            name=path.stem,
            exp_coefficients=tuple(int(word, 16) for word in sampler.pop("exp_coefficients")),
            keygen_methods=tuple(keygen.pop("methods")),
            solver=Solvers(
                reference=ReferenceSolver(**_frozen(solver["reference"])),
                lean=LeanSolver(**_frozen(solver["lean"])),
            ),
            **_frozen(data | sections | sampler | keygen),
        )
    except KeyError as error:
        raise InputError(f"{path}: the key {error} is missing.") from error
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"{path} does not describe a scheme: {error}") from error


def _read_with_base(path: Path) -> dict[str, Any]:
    data = tomllib.loads(path.read_text(encoding="utf-8"), parse_float=Fraction)
    version = data.pop("format_version")
    if version != FORMAT_VERSION:
        raise InputError(
            f"{path} has format_version {version}; this Falconet reads version {FORMAT_VERSION}."
        )
    if "based_on" not in data:
        return data
    return merged(_read_with_base(path.with_stem(data.pop("based_on"))), data)


def _frozen(table: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in table.items()}
