"""Measures one function of any firmware, as it runs from reset or called directly."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import unicorn

from falconet.errors import CheckError, InputError
from falconet.machine.emulator import WORD_MASK, Emulator, Fault
from falconet.measure.memory import IDEAL_MEMORY, Memory
from falconet.measure.timing import UNALIGNED_FAULT, Cost, Meter, Spread, Stop
from falconet.spec.cores import Core

BANK_BYTES = 16 << 20
NO_FUNCTION = 1  # No instruction has an odd address.

SYS_OPEN, SYS_EXIT, SYS_EXIT_EXTENDED = 0x01, 0x18, 0x20
SYS_OUTPUT = (0x02, 0x03, 0x04, 0x05)  # Close, and the three ways to write.
APPLICATION_EXIT = 0x20026


@dataclass(frozen=True)
class Statistics:
    """One quantity, per call."""

    mean: float
    min: int
    max: int


@dataclass(frozen=True)
class Measurement:
    """All calls of one function. The profile holds totals; `stack_bytes` is the deepest call's."""

    function: str
    core: str
    calls: int
    ending: str
    cycles: Statistics | None
    instructions: Statistics
    stack_bytes: int
    profile: dict[str, Cost]


class Firmware(Emulator):
    """A device without peripherals or interrupts. Each run needs an instance of its own.

    An ELF file does not say how much RAM there is, so every 16 MiB bank that holds a variable or
    the stack is filled with it. The core's own memory-mapped registers are plain memory.
    """

    def __init__(self, elf_path: Path | str, core: Core, memory: Memory = IDEAL_MEMORY) -> None:
        super().__init__(elf_path, core)
        self._meter = Meter(self, memory)
        self._system = system = self.isa.system
        self._vectors = self._find_vectors() if system.has_vector_table else None
        in_ram = [section.address for section in self.image.sections if section.writable]
        if self._vectors:
            in_ram.append(self._vectors[0] - 1)
        for bank in {address & -BANK_BYTES for address in (*system.sram[:1], *in_ram)}:
            if not any(bank in span for span in system.peripherals):
                self.map_missing(bank, bank + BANK_BYTES, unicorn.UC_PROT_ALL)
        self.map_missing(
            system.control.start, system.control.stop, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE
        )

    def measure_from_reset(self, name: str, *, calls: int | None, limit: int) -> Measurement:
        """Every call of `name`, until there are `calls` of them or the firmware comes to an end."""
        self._meter.start(self.function(name).address, calls=calls, limit=limit)
        self.begin_call(())
        if self._vectors:
            stack, start = self._vectors
            self.write_slot(self.isa.convention.sp, stack)
        elif self.image.entry and self.image.entry & 1 == self.isa.code_bit:
            start = self.image.entry
        else:
            raise InputError(
                f"{self.image.path} has neither a vector table nor an entry point. "
                f"Use --direct or --arg to call {name} without start-up code."
            )
        ending = self._run_to_end(start, limit)
        tally = self._meter.tally()
        if not tally.calls:
            problem = "never returned" if tally.inside else "was never called (is it inlined?)"
            raise CheckError(f"{name} {problem}: {ending}.")
        return self._measurement(name, ending)

    def measure_directly(
        self, name: str, arguments: Sequence[int], *, setup: Sequence[str], calls: int, limit: int
    ) -> Measurement:
        """Call each function of `setup` once, unmeasured, and then `name` `calls` times."""
        for function in (name, *setup):
            self.function(function)
        for function in setup:
            self._meter.start(NO_FUNCTION, limit=limit)
            self._call(function, (), limit)
        self._meter.start(self.function(name).address, limit=limit)
        for _ in range(calls):
            self._call(name, tuple(arguments), limit)
        return self._measurement(name, "called directly")

    def _call(self, name: str, arguments: tuple[int, ...], limit: int) -> None:
        self.begin_call(arguments)
        ending = self._run_to_end(self.function(name).address, limit)
        if self.pc != self.return_address:
            raise CheckError(f"{name} did not return: {ending}.")

    def _find_vectors(self) -> tuple[int, int] | None:
        """Stack pointer and reset handler, if a section begins like a vector table."""
        handlers = {function.address | 1 for function in self.image.functions} | {self.image.entry}
        for section in sorted(self.image.sections, key=lambda part: part.load_address):
            if len(section.data) >= 8 and (section.executable or section.name != ".data"):
                stack, reset = struct.unpack_from("<II", section.data)
                if stack and stack % 4 == 0 and reset & 1 and reset in handlers:
                    return stack, reset
        return None

    def _run_to_end(self, address: int, limit: int) -> str:
        """Why the run ended, in words. A fault or a failing exit status raises CheckError."""
        while True:
            fault = self.run(address)
            tally = self._meter.tally()
            place = self.image.describe(tally.address)
            if tally.stop == Stop.UNALIGNED:
                raise self._failure(UNALIGNED_FAULT, place, tally.calls)
            if tally.stop != Stop.RUNNING:
                return {
                    Stop.ENOUGH_CALLS: "stopped as asked",
                    Stop.LIMIT_REACHED: f"the limit of {limit:,} instructions came at {place}",
                    Stop.SPINNING: f"the firmware spins at {place}",
                }[Stop(tally.stop)]
            if fault is None and self.pc == self.return_address:
                self._meter.leave()
                return "the firmware returned"
            if fault is None or self.is_at(tally.address, self._system.waits):
                return f"the firmware sleeps at {place}"
            if fault.exception != self.isa.engine.breakpoint:
                raise self._failure(fault, place, tally.calls)
            if not self.is_at(tally.address, (self._system.semihosting_call,)):
                return f"the firmware halted at a breakpoint at {place}"
            if self._serve_semihosting(place):
                return "the firmware exited"
            address = tally.address + len(self._system.semihosting_call)

    def _serve_semihosting(self, place: str) -> bool:
        """Whether the request is to exit. Output is dropped, and no file of the host is opened."""
        slots = self.isa.convention.arguments[:2]
        request, argument = map(self.read_slot, slots)
        if request not in (SYS_EXIT, SYS_EXIT_EXTENDED):
            is_console = request == SYS_OPEN and self.is_at(self._word(argument), (b":tt\0",))
            answer = 1 if is_console else 0 if request in SYS_OUTPUT else WORD_MASK
            self.write_slot(slots[0], answer)
            return False
        reason, status = argument, 0
        if request == SYS_EXIT_EXTENDED:
            reason, status = self._word(argument), self._word(argument + 4)
        if status or reason != APPLICATION_EXIT:
            failure = f"status {status}" if status else f"the error code {reason:#x}"
            raise CheckError(f"The firmware exited with {failure} at {place}.")
        return True

    def _word(self, address: int) -> int:
        try:
            return int.from_bytes(self.read(address, 4), "little")
        except unicorn.UcError:
            raise CheckError(
                f"A semihosting request points to unmapped memory at {address:#010x}."
            ) from None

    def _failure(self, fault: Fault, place: str, calls: int) -> CheckError:
        message = f"The firmware stopped at {place}: {fault}."
        if fault.target is not None and any(
            fault.target in span for span in self._system.peripherals
        ):
            message += (
                " That is a peripheral, and none is emulated. Leave its use out of this build, or"
                " call the function without start-up code: --direct, --arg, --setup."
            )
        if calls:
            message += f" To measure the calls before this, add --calls {calls}."
        return CheckError(message)

    def _measurement(self, name: str, ending: str) -> Measurement:
        tally = self._meter.tally()

        def per_call(spread: Spread) -> Statistics:
            return Statistics(spread.total / tally.calls, spread.least, spread.most)

        return Measurement(
            function=name,
            core=self.core.cpu,
            calls=tally.calls,
            ending=ending,
            cycles=per_call(tally.cycles) if self._meter.counts_cycles else None,
            instructions=per_call(tally.instructions),
            stack_bytes=tally.stack_bytes,
            profile=self._meter.profile(),
        )
