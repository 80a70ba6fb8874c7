"""The memory around a core, as hooks/memory.h needs to know it."""

from dataclasses import dataclass

from falconet.spec.devices import Cache, Device


@dataclass(frozen=True)
class Memory:
    """The fields of `struct layout`, in order. A cache with no lines is absent."""

    wait_states: int = 0
    read_bytes: int = 4
    prefetch: bool = False
    ram_on_system_bus: bool = False
    shares_cache: bool = False
    code_lines: int = 0
    code_line_bytes: int = 0
    code_ways: int = 0
    data_lines: int = 0
    data_line_bytes: int = 0
    data_ways: int = 0


IDEAL_MEMORY = Memory()


def memory_of(device: Device | None, clock_hz: int | None, *, ram_bus: str = "system") -> Memory:
    """At `clock_hz`, or else the device's top clock. Flash of unknown timing has no wait states."""
    if device is None or not device.gives_flash_timing:
        return Memory(ram_on_system_bus=ram_bus == "system")
    return Memory(
        device.wait_states_at(clock_hz or device.clock) or 0,
        device.flash_read_bytes or IDEAL_MEMORY.read_bytes,
        device.prefetch,
        ram_bus == "system",
        device.shared_cache is not None,
        *_geometry(device.shared_cache or device.code_cache),
        *_geometry(device.data_cache),
    )


def _geometry(cache: Cache | None) -> tuple[int, int, int]:
    return (cache.lines, cache.line_bytes, cache.ways or cache.lines) if cache else (0, 0, 0)
