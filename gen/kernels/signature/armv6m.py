"""The signature kernels for the Cortex-M0+. See docs/kernels/signature.md."""

from falconet.isa.thumb.builder.armv6m import Kernel, Module, Reg
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.signature import plain
from falconet.kernels.signature.idioms import Idioms


class Armv6M(Idioms[Kernel]):
    REVERSES_BYTES = True

    def reversed_bytes(self, word: Reg) -> Reg:
        return self.k.rev(word)

    def big_endian_halfword(self, base: Reg, offset: int) -> Reg:
        return self.k.rev16(self.k.ldrh(base, offset))


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(
        plain.DOC,
        optimize="size" if knobs["unroll"] == 1 else "speed",
        execute_only=setting.execute_only,
    )
    plain.add_kernels(module, Armv6M, setting, knobs)
    return module


IMPLEMENTATION = Implementation(
    avoids=("thumb2",),
    knobs=plain.KNOBS,
    presets=plain.presets(centring="multiply"),
    describe=describe,
)
