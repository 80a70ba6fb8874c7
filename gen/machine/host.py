"""Calls into a host build, with the same methods as the emulated Machine."""

import ctypes
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

PROBED_WORDS = 10


@dataclass(frozen=True)
class HostCall:
    value: int
    seconds: float
    stack_bytes: int


class HostMachine:
    """With `repeats`, each call is made that often, and the shortest time is given."""

    def __init__(self, library: Path, *, repeats: int = 1) -> None:
        # Binding symbols lazily would put the dynamic linker's stack into the first call's.
        self._library = ctypes.CDLL(str(library), mode=os.RTLD_NOW)
        self._repeats = repeats
        self._buffers: list[object] = []

    def hide_avx2(self, hidden: bool) -> bool:
        """Force the portable path, for all users of this library. Says if the CPU has AVX2."""
        return bool(self._library.probe_hide_avx2(hidden))

    def allocate(self, data_or_size: bytes | int) -> int:
        data = bytes(data_or_size)
        buffer = (ctypes.c_uint64 * (len(data) // 8 + 1))()
        self._buffers.append(buffer)
        self.write(ctypes.addressof(buffer), data)
        return ctypes.addressof(buffer)

    def write(self, address: int, data: bytes) -> None:
        ctypes.memmove(address, data, len(data))

    def read(self, address: int, size: int) -> bytes:
        return ctypes.string_at(address, size)

    def read_size(self, address: int) -> int:
        """The size_t at this address."""
        return int.from_bytes(self.read(address, ctypes.sizeof(ctypes.c_size_t)), sys.byteorder)

    def call(self, name: str, *arguments: int) -> HostCall:
        words = (ctypes.c_size_t * PROBED_WORDS)(*arguments)
        results = (ctypes.c_uint64 * 2)()
        calls = []
        for _ in range(self._repeats):
            value = self._library.probe_call(self._library[name], words, results)
            calls.append(HostCall(value, results[0] / 1e9, results[1]))
        return min(calls, key=lambda call: call.seconds)


def host_code_bytes(program: Path) -> int:
    """Code and constants of a host program, without the tables for unwinding its stack."""
    with program.open("rb") as file:
        return sum(
            int(section["sh_size"])
            for section in ELFFile(file).iter_sections()
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC
            and section.name.startswith((".text", ".rodata", ".data"))
        )
