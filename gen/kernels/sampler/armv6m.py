"""BaseSampler and ApproxExp for Armv6-M."""

from collections.abc import Iterator

from falconet.isa.thumb.builder.armv6m import Module
from falconet.kernels.contract import Demand, Implementation, Knobs, Setting
from falconet.kernels.sampler.functions import DOC, KNOBS, add_functions, is_for_speed, presets
from falconet.kernels.wide.armv6m import Armv6m
from falconet.kernels.wide.steps import Target
from falconet.spec.model import Spec


def describe(setting: Setting, knobs: Knobs) -> Module:
    module = Module(
        DOC, optimize="speed" if is_for_speed(knobs) else "size", execute_only=setting.execute_only
    )
    add_functions(Target(module, Armv6m), setting, knobs)
    return module


def demands(spec: Spec, _pins: Knobs) -> Iterator[Demand]:
    if spec.execute_only:
        reason = "execute-only code cannot build a constant in the middle of a carry chain"
        yield Demand("load_constants", True, reason)


IMPLEMENTATION = Implementation(
    avoids=("thumb2",),
    knobs=KNOBS,
    presets=presets(load_constants=True),
    describe=describe,
    demands=demands,
)
