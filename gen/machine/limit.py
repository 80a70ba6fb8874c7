"""The cheapest way to bound a run: see hooks/limit.c."""

import ctypes
from pathlib import Path

from falconet.machine.emulator import Emulator, Return
from falconet.machine.native import HEARTBEAT, HOOKS, Heartbeat, load_hooks
from falconet.spec.cores import Core

DEFAULT_LIMIT = 4_000_000_000


class Counter(ctypes.Structure):
    """Stops the core once `executed` exceeds `limit`. Keep it as long as the emulator."""

    limit: int
    executed: int
    _fields_ = (
        ("limit", ctypes.c_uint64),
        ("executed", ctypes.c_uint64),
        ("beat", Heartbeat),
        ("next_beat", ctypes.c_uint64),
        ("size_byte", ctypes.c_uint64),
        ("sizes", ctypes.c_uint8 * 256),
        ("seen", ctypes.c_uint64 * 4096),
    )

    def __init__(self, emulator: Emulator) -> None:
        super().__init__(
            beat=HEARTBEAT, size_byte=emulator.isa.size_byte, sizes=tuple(emulator.isa.sizes)
        )
        if load_hooks(HOOKS / "limit.c").counter_attach(emulator.handle, ctypes.byref(self)):
            raise MemoryError

    def run(self, emulator: Emulator, name: str, limit: int) -> Return:
        """Run the call that `begin_call` has set up. Raises CheckError unless it returns."""
        self.limit, self.executed, self.next_beat = limit, 0, 0
        fault = emulator.run(emulator.function(name).address)
        if self.executed > limit:
            raise emulator.over_limit(name, limit)
        return emulator.end_call(name, fault)


class Runner(Emulator):
    """Calls functions for their results alone."""

    def __init__(self, elf_path: Path | str, core: Core) -> None:
        super().__init__(elf_path, core)
        self._counter = Counter(self)

    def call(self, name: str, *arguments: int, limit: int = DEFAULT_LIMIT) -> Return:
        self.begin_call(arguments)
        return self._counter.run(self, name, limit)
