"""A Cortex-M4 library under emulation, with the simulated wrapper in its memory map."""

from ctypes import c_uint32

from hardware.simulation import AT, built

from falconet.emit.library_files import library_sources, public_headers
from falconet.emit.verilog import driver_sources
from falconet.locations import TARGETS
from falconet.measure.machine import Machine
from falconet.plan.planner import plan_library
from support.images import FLOAT_ABI

BASE = 0x43C00000
AMPLE_CYCLES = 2000


class Signer:
    """With a wrapper, the core has always finished by the time that it is asked."""

    def __init__(self, spec, wrapper=None):
        self.plan = plan_library(spec, self_test=False)
        files = public_headers(self.plan) | library_sources(self.plan)
        files |= driver_sources(spec) if wrapper else {}
        command = (
            *("arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", *FLOAT_ABI["hard"], "-std=c99"),
            *(f"-O{self.plan.optimization}", "-nostartfiles", "-Wl,--entry=0", "-omade"),
            f"-T{TARGETS / 'thumb/mps2.ld'}",
            f"-Wl,--defsym=falconet_sampler_registers={BASE}",
            *(name for name in files if not name.endswith(".h")),
        )
        self.machine, self.wrapper = Machine(built("m4", files, command)), wrapper
        if wrapper:
            self.machine.engine.mmio_map(BASE, 0x1000, self._read, None, self._write, None)

    def _read(self, engine, offset, size, data):
        if offset in (AT["RESULT"], AT["STATUS"]):
            self.wrapper.idle(AMPLE_CYCLES)
        return self.wrapper.native.falconet_sampler_read(offset)

    def _write(self, engine, offset, size, value, data):
        self.wrapper.native.falconet_sampler_write(offset, c_uint32(value))

    def sign(self, message, sk, seed):
        """The signature, and the call's cost."""
        machine, sizes = self.machine, self.plan.sizes
        sig, length, work = map(machine.allocate, (sizes.signature, 4, sizes.sign_work))
        inputs = [
            word for data in (message, sk, seed) for word in (machine.allocate(data), len(data))
        ]
        call = machine.call("falconet_sign", sig, length, *inputs, work)
        assert call.value == 0
        return machine.read(sig, sizes.signature), call
