"""One build of one implementation, behind Falconet's C interface."""

import ctypes
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from falconet.errors import CheckError
from falconet.machine.native import load_hooks
from falconet.plan.sizes import Sizes

CALL_WORDS = 10
CACHE_LINE = 64
NO_MODE = 0
# Room for any work area or key object of any contender.
ROOM_BYTES = 1 << 18


class Buffer:
    def __init__(self, data_or_size: bytes | int) -> None:
        data = bytes(data_or_size)
        self.size = len(data)
        self._memory = ctypes.create_string_buffer(self.size + CACHE_LINE)
        self.address = -(-ctypes.addressof(self._memory) // CACHE_LINE) * CACHE_LINE
        ctypes.memmove(self.address, data, self.size)

    def __bytes__(self) -> bytes:
        return ctypes.string_at(self.address, self.size)

    @property
    def span(self) -> tuple[int, int]:
        return self.address, self.size


@dataclass(frozen=True)
class KeyPair:
    pk: Buffer
    sk: Buffer


@dataclass(frozen=True)
class Case:
    """Signing writes `sig`, and verifying reads it."""

    key: KeyPair
    msg: Buffer
    seed: Buffer
    sig: Buffer


class Contender:
    """Each operation runs all its cases, gives the seconds of one, and raises if any fails."""

    def __init__(
        self, name: str, build: str, scheme: str, sizes: Sizes, library: Path, prefix: str
    ) -> None:
        self.name, self.build, self.scheme, self.sizes = name, build, scheme, sizes
        self._library = ctypes.CDLL(str(library), mode=os.RTLD_NOW)
        self._prefix = prefix
        self._timer = load_hooks(Path(__file__).with_name("timer.c")).time_calls
        self._timer.restype = ctypes.c_int64
        self._work, self._kept, self._length = Buffer(ROOM_BYTES), Buffer(ROOM_BYTES), Buffer(8)
        kept_key_bytes = getattr(self._library, f"{prefix}_kept_key_bytes", lambda: 0)
        assert max(kept_key_bytes(), *vars(sizes).values()) <= ROOM_BYTES

    def keygen(self, cases: Sequence[Case]) -> float:
        """Overwrites the cases' keys. Both schemes make a key from 32 bytes."""
        calls = [(c.key.pk.address, c.key.sk.address, c.seed.address, 32) for c in cases]
        return self._time("keygen", calls)

    def sign(self, cases: Sequence[Case]) -> float:
        return self._time("sign", [self._signing(c, *c.key.sk.span) for c in cases])

    def sign_expanded(self, cases: Sequence[Case]) -> float:
        """The cases share one key."""
        self._time("expand_key", [(self._kept.address, *cases[0].key.sk.span)])
        calls = [self._signing(c, NO_MODE, self._kept.address) for c in cases]
        return self._time("sign_expanded", calls)

    def verify(self, cases: Sequence[Case]) -> float:
        return self._time("verify", [(*c.sig.span, *c.msg.span, *c.key.pk.span) for c in cases])

    def verify_prepared(self, cases: Sequence[Case]) -> float:
        """The cases share one key."""
        self._time("prepare_key", [(self._kept.address, *cases[0].key.pk.span)])
        calls = [(*c.sig.span, *c.msg.span, NO_MODE, self._kept.address) for c in cases]
        return self._time("verify_prepared", calls)

    def verify_batch(self, cases: Sequence[Case]) -> float:
        """One by one, where there is no such call."""
        if not hasattr(self._library, f"{self._prefix}_verify_batch"):
            return self.verify(cases)
        fields = [(*c.sig.span, *c.msg.span, NO_MODE, *c.key.pk.span) for c in cases]
        items = Buffer(np.array(fields, np.uintp).tobytes())
        verdicts = Buffer(len(cases) * ctypes.sizeof(ctypes.c_int))
        call = (verdicts.address, items.address, len(cases))
        return self._time("verify_batch", [call]) / len(cases)

    def _signing(self, case: Case, *key: int) -> tuple[int, ...]:
        return (case.sig.address, self._length.address, *case.msg.span, *key, *case.seed.span)

    def _time(self, call: str, arguments: Sequence[tuple[int, ...]]) -> float:
        words = np.zeros((len(arguments), CALL_WORDS), np.uintp)
        words[:, : len(arguments[0]) + 1] = [(*given, self._work.address) for given in arguments]
        function = self._library[f"{self._prefix}_{call}"]
        nanoseconds = self._timer(
            function, ctypes.c_void_p(words.ctypes.data), ctypes.c_size_t(len(words))
        )
        if nanoseconds < 0:
            raise CheckError(f"{call} failed in {self.name} ({self.build}, {self.scheme}).")
        return float(nanoseconds) / 1e9 / len(arguments)
