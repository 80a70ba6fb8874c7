"""The NTT kernels for Thumb-2 without the DSP extension; see docs/kernels/ntt.md."""

from collections.abc import Sequence

from falconet.isa.thumb.builder import USABLE, Kernel, Module, Reg
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.ntt import plain
from falconet.kernels.ntt.arithmetic import Fractional, Integer, Value
from falconet.kernels.ntt.comments import OVERVIEW
from falconet.kernels.ntt.plain.arithmetic import Long, Narrow, Plain
from falconet.kernels.ntt.ranges import FACTOR_ERROR, Modulus


class Shifting(Narrow[Kernel]):
    """Both shifts of a reduction ride on the second operand of an addition."""

    REGISTERS = len(USABLE) - 1
    POST_INDEXED = True

    def __init__(self, k: Kernel, modulus: Modulus) -> None:
        super().__init__(k, modulus)
        self._short_bias = k.constant(self.SHORT_BIAS, comment="keeps errors positive")

    def _cut_and_biased(self, fraction: Reg) -> Reg:
        return self.k.add(self._short_bias, fraction, asr=self.CUT)

    def butterfly(self, x: Value, y: Integer, factor: Reg) -> tuple[Value, Value]:
        if isinstance(x, Fractional):
            return super().butterfly(x, y, factor)
        k, shift = self.k, 32 - self.CUT
        scaled, grown = self._scaled_integer(self.times(y, factor)), x.range + self.modulus.centred
        plus, minus = k.add(x.reg, scaled, asr=shift), k.sub(x.reg, scaled, asr=shift)
        return Integer(plus, grown), Integer(minus, grown)

    @classmethod
    def _q_if_negative(cls, k: Kernel, value: Reg, q: Reg) -> Reg:
        return k.and_(q, value, asr=31)


class Multiplying(Long[Kernel]):
    # One more holds the low word, which nothing reads.
    REGISTERS = len(USABLE) - 1
    POST_INDEXED = True

    @classmethod
    def high_word(cls, k: Kernel, a: Reg, b: Reg, *, signed: bool) -> Reg:
        return (k.smull if signed else k.umull)(a, b)[1]

    @classmethod
    def _less_product(cls, k: Kernel, value: Reg, a: Reg, b: Reg) -> Reg:
        return k.mls(a, b, value)

    def butterfly(self, x: Value, y: Integer, factor: Reg) -> tuple[Value, Value]:
        if isinstance(x, Integer):
            return super().butterfly(x, y, factor)
        k, x, error = self.k, self._towards_middle(x), y.range * FACTOR_ERROR
        plus, minus = k.mla(y.reg, factor, x.reg), k.mls(y.reg, factor, x.reg)
        return Fractional(plus, x.error + error), Fractional(minus, x.error - error)


def _arithmetic(knobs: Knobs, features: Sequence[str]) -> type[Plain[Kernel]]:
    return Multiplying if knobs["long_multiply"] and "long-multiply" in features else Shifting


def add_transforms(
    module: Module, q: int, logn: int, knobs: Knobs, stem: str, features: Sequence[str] = ()
) -> None:
    """`features` are those of the build's setting. Without them, no long multiply is used."""
    plain.add_transforms(module, _arithmetic(knobs, features), q, logn, knobs, stem)


def describe(setting: Setting, knobs: Knobs) -> Module:
    q, logn = setting.scheme.q, setting.logn
    module = Module(
        OVERVIEW.format(q=q, n=1 << logn),
        setting.fpu_registers,
        optimize="size",
        pipeline=setting.pipeline,
    )
    plain.add_kernels(module, _arithmetic(knobs, setting.features), q, logn, knobs)
    return module


IMPLEMENTATION = Implementation(
    requires=("thumb2",),
    avoids=("dsp",),
    knobs=plain.KNOBS | {"long_multiply": (False, True)},
    presets={name: knobs | {"long_multiply": True} for name, knobs in plain.PRESETS.items()},
    describe=describe,
    min_logn=plain.MIN_LOGN,
)
