"""Finds the host library for a job, and has it made if there is none.

A library is loaded only if its checksum holds, and used only if the loaded file then passes its
known answers. Otherwise it is built again from nothing.
"""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import astuple, dataclass
from pathlib import Path

from falconet import fingerprint, forks
from falconet.cache import Store
from falconet.errors import BuildError, CheckError, SetupError
from falconet.keys.errors import chosen
from falconet.keys.native import NativeLibrary
from falconet.keys.shapes import DEFAULT_SIGNER
from falconet.locations import CACHE_REMEDY
from falconet.spec.scheme import load_scheme

_log = logging.getLogger("falconet.keys")
_STORE, _FILE = Store("keys"), "whole.so"


class NoLibraryError(SetupError, CheckError):
    """The host library could not be built. The Python API documents that as a CheckError."""

    exit_status = SetupError.exit_status


@dataclass(frozen=True)
class _Variant:
    """A library with one operation of the spec. `level` is the compiler's, as after -O."""

    operation: str
    scheme: str
    degree: int
    format: str = "padded"
    keygen: str = "reference"
    signer: str = DEFAULT_SIGNER
    level: str = "2"

    @property
    def key(self) -> object:
        return fingerprint.of_installation(), os.uname().machine, astuple(self)


_loaded: dict[_Variant, NativeLibrary] = {}
_loading = threading.Lock()
_wanted_signer: ContextVar[tuple[str, str] | None] = ContextVar("wanted_signer", default=None)


def _renew_lock() -> None:
    """The thread that may hold it does not exist in a forked child."""
    global _loading
    _loading = threading.Lock()


os.register_at_fork(after_in_child=_renew_lock)


def verifier(scheme: str, degree: int, format: str | None = None) -> NativeLibrary:
    """Verifies, prepares keys and computes mu. Without a format, any library at hand serves."""
    formats = [format] if format else load_scheme(scheme).formats
    return _library([_Variant("verify", scheme, degree, name) for name in formats])


def signer(
    scheme: str, degree: int, format: str | None = None, signer: str = DEFAULT_SIGNER
) -> NativeLibrary:
    """Signs, and checks and expands keys. Without a format, any library at hand serves."""
    signer = _signer_named(signer)
    formats = [format] if format else load_scheme(scheme).formats
    return _library([_Variant("sign", scheme, degree, name, signer=signer) for name in formats])


def key_generator(scheme: str, degree: int, method: str) -> NativeLibrary:
    own = method == load_scheme(scheme).keygen_methods[0]
    return _library([_Variant("keygen", scheme, degree, keygen="reference" if own else method)])


def key_reader(scheme: str, degree: int) -> NativeLibrary:
    """Derives public keys, which every library for secret keys can do.

    Unless the caller is `about_to_sign`, it is not yet known which signer will be wanted. So if no
    library is at hand, this one is built without optimisation, in a fraction of the time.
    """
    formats, wanted = load_scheme(scheme).formats, _wanted_signer.get()
    if wanted and wanted[0] in formats:
        return signer(scheme, degree, *wanted)
    at_hand = [
        *(_Variant("sign", scheme, degree, name) for name in formats),
        *(_Variant("keygen", scheme, degree, keygen=name) for name in ("reference", "lean")),
    ]
    quick = _Variant("sign", scheme, degree, level="0")
    return _library([*at_hand, quick], to_build=quick)


@contextmanager
def about_to_sign(format: str, signer: str) -> Iterator[None]:
    """Keys that are read in this block use the library that will sign, which saves a build."""
    token = _wanted_signer.set((format, _signer_named(signer)))
    try:
        yield
    finally:
        _wanted_signer.reset(token)


def _signer_named(name: str) -> str:
    if name == DEFAULT_SIGNER:
        return name
    # The spec's model is slow to import.
    from falconet.spec.model import SIGNERS

    return chosen("signer", name, SIGNERS)


def _library(fitting: list[_Variant], to_build: _Variant | None = None) -> NativeLibrary:
    """The first that is at hand. Otherwise `to_build`, which is by default the first."""
    # Without the lock, so that one thread's build holds up no thread that has its library.
    for variant in fitting:
        if variant in _loaded:
            return _loaded[variant]
    with _loading:
        for variant in fitting:
            if library := _loaded.get(variant) or _kept(variant):
                return _loaded.setdefault(variant, library)
        variant = to_build or fitting[0]
        try:
            return _loaded.setdefault(variant, _built(variant))
        except (SetupError, BuildError) as error:
            raise NoLibraryError(str(error)) from None


def _kept(variant: _Variant) -> NativeLibrary | None:
    with suppress(OSError, CheckError, SetupError):
        if path := _STORE.find_program(variant.key, _FILE):
            return NativeLibrary(path)
    return None


def _built(variant: _Variant) -> NativeLibrary:
    loaded = []

    def make(draft: Path) -> None:
        _build(variant, draft)
        # Under the draft's name: for the final one, dlopen might give a rejected library again.
        try:
            loaded.append(NativeLibrary(draft))
        except (OSError, CheckError) as error:
            raise SetupError(f"Cannot use the new library ({error}). {CACHE_REMEDY}") from None

    _STORE.make_program(variant.key, _FILE, make)
    return loaded[0]


def _build(variant: _Variant, library: Path) -> None:
    purpose = {"keygen": "make keys", "sign": f"sign in the {variant.format} format"}.get(
        variant.operation, f"verify the {variant.format} format"
    )
    _log.warning(
        "Building the host library for %s, degree %d, to %s, on its first use ...",
        variant.scheme,
        variant.degree,
        "read secret keys" if variant.level == "0" else purpose,
    )
    choices = vars(variant) | {"operations": [variant.operation]}
    del choices["operation"], choices["level"]
    # The generator is imported only now, and imports more as it goes.
    with forks.postponed:
        from falconet.build import host

        files = host.host_sources(choices)
    host.build_host_library(files, variant.level, library)
