"""The NTT kernels for the Cortex-M0+; see docs/kernels/ntt.md."""

from falconet.isa.thumb.builder.armv6m import Kernel, Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.ntt import plain
from falconet.kernels.ntt.comments import OVERVIEW
from falconet.kernels.ntt.plain.arithmetic import Narrow


class Armv6M(Narrow[Kernel]):
    REGISTERS = 8
    REACH = 62
    SIDE_BY_SIDE = 1
    SIGNED = False


def add_transforms(module: Module, q: int, logn: int, knobs: Knobs, stem: str) -> None:
    plain.add_transforms(module, Armv6M, q, logn, knobs, stem)


def describe(setting: Setting, knobs: Knobs) -> Module:
    q, logn = setting.scheme.q, setting.logn
    module = Module(
        OVERVIEW.format(q=q, n=1 << logn), optimize="size", execute_only=setting.execute_only
    )
    plain.add_kernels(module, Armv6M, q, logn, knobs)
    return module


IMPLEMENTATION = Implementation(
    avoids=("thumb2",),
    knobs=plain.KNOBS,
    presets=plain.PRESETS | {"unrolled": {"twiddles": "words", "layers": 3, "unroll": 1}},
    describe=describe,
    min_logn=plain.MIN_LOGN,
)
