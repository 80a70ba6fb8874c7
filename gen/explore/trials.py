"""The three jobs of a search, from the cheapest to the dearest. Each runs in a worker."""

import hashlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from falconet.build.objects import Objects
from falconet.build.toolchain import Toolchain
from falconet.emit.prefix import with_prefix
from falconet.emit.sources import render_parts
from falconet.errors import CheckError, InputError
from falconet.machine.elf import symbol_sizes
from falconet.measure.costs import measurement_of
from falconet.measure.machine import machine_for
from falconet.measure.operations import Bench
from falconet.measure.results import SAMPLES, Measurement, OperationCost
from falconet.measure.workload import work_bytes
from falconet.plan.kernels import choose_kernels, has_layouts, kernel_parts
from falconet.plan.planner import Plan, plan_library
from falconet.plan.stack import stack_bounds
from falconet.spec.model import Spec

PROBE_SAMPLES = {"keygen": 1, "sign": 1, "verify": SAMPLES["verify"]}
ONE_SAMPLE = dict.fromkeys(SAMPLES, 1)


@dataclass(frozen=True)
class Outline:
    """One option of a kernel. `frame` is the largest of its functions'; None for compiled code."""

    digest: str
    frame: int | None


@dataclass(frozen=True)
class Costs:
    """`speed` is the mean or the budget's tail, in the spec's `speed_unit`.

    `ram` is the timed operation's work area and stack, and `peak_ram` the largest of any
    operation's. Code that runs from RAM comes on top of either.

    Only a probe has the last two: the bound on each other operation's RAM, and the time that the
    timed one spends in each kernel's assembly.
    """

    flash: int
    speed: int
    code_ram: int
    ram: int
    peak_ram: int
    other_ram: Mapping[str, int] = field(default_factory=dict, compare=False)
    kernel_time: Mapping[str, int] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Trial:
    """A build that passed its known answers, and was measured as `falconet measure` does."""

    spec: Spec
    costs: Costs
    measurement: Measurement
    flash_by_symbol: dict[str, int]


def outline(spec: Spec, kernel: str) -> Outline | None:
    """None if the kernel cannot be built with these knobs."""
    try:
        if has_layouts(kernel):
            return _layout_outline(plan_library(spec))
        parts = kernel_parts(spec, {kernel: choose_kernels(spec)[kernel]})
    except InputError:
        return None
    # The portable C is the same for all knobs, and may have headers that the assembly replaces.
    parts = [part for part in parts if not part.only_portable_c]
    frames = [f.stack_bytes for part in parts if part.assembly for f in part.assembly.functions]
    digest = hashlib.sha256(repr(render_parts(parts)).encode()).hexdigest()
    return Outline(digest, max(frames, default=None))


def _layout_outline(plan: Plan) -> Outline:
    """A layout may change any part of the plan but its assembly."""
    parts = [(part.name, part.files, part.constants, part.tables) for part in plan.parts]
    return Outline(hashlib.sha256(repr((parts, plan.sizes)).encode()).hexdigest(), None)


def probe(spec: Spec, operation: str) -> Costs:
    """Quick costs, used only to predict. Other operations' RAM uses their published stack bound."""
    with _linked(spec) as (plan, _, image):
        bench = Bench(plan, image, tails=spec.budget.tail is not None)
        costs = {operation: bench.cost(operation, PROBE_SAMPLES)}
        others = _ram_bounds(plan, but=operation)
        found = _costs(spec, _measurement(plan, image, costs, {}), operation, *others.values())
        return replace(found, other_ram=others, kernel_time=_kernel_time(plan, costs[operation]))


def _kernel_time(plan: Plan, cost: OperationCost) -> dict[str, int]:
    spec, found = plan.spec, {}
    for kernel, choice in plan.kernels.items():
        if choice.is_assembly:
            modules = (part.assembly for part in kernel_parts(spec, {kernel: choice}))
            names = (f.name for module in modules if module for f in module.functions)
            rows = (cost.profile.get(with_prefix(name, spec.prefix)) for name in names)
            found[kernel] = sum(getattr(row, spec.speed_unit) for row in rows if row)
    return found


def trial(spec: Spec, operation: str) -> Trial:
    with _linked(spec) as (plan, objects, image):
        _run_known_answers(plan, objects)
        bench = Bench(plan, image)
        costs = {operation: bench.cost(operation, SAMPLES)}
        peak = costs[operation].ram_bytes
        for other, bound in _ram_bounds(plan, but=operation).items():
            if bound > peak:
                peak = max(peak, bench.cost(other, ONE_SAMPLE).ram_bytes)
        measurement = _measurement(plan, image, costs, bench.per_byte(objects.link_whole))
        return Trial(
            spec, _costs(spec, measurement, operation, peak), measurement, symbol_sizes(image)
        )


@contextmanager
def _linked(spec: Spec) -> Iterator[tuple[Plan, Objects, Path]]:
    plan = plan_library(spec)
    with TemporaryDirectory(prefix="falconet-") as scratch:
        objects = Objects(plan, Path(scratch))
        yield plan, objects, objects.link("operations", spec.calls.values())


def _measurement(
    plan: Plan, image: Path, costs: dict[str, OperationCost], per_byte: dict[str, float]
) -> Measurement:
    compiler = Toolchain(spec=plan.spec).version
    return measurement_of(plan, image, costs, name="", compiler=compiler, per_byte=per_byte)


def _run_known_answers(plan: Plan, objects: Objects) -> None:
    machine = machine_for(plan.spec, objects.link("self_test", ["self_test"]), timed=False)
    # The self-test's work area holds each of these sizes at most once, so their sum is enough.
    work = machine.allocate(sum(astuple(plan.sizes)))
    if machine.call(plan.symbol("self_test"), work).value != 0:
        raise CheckError("A known answer came out wrong.")


def _ram_bounds(plan: Plan, *, but: str) -> dict[str, int]:
    work, stack = work_bytes(plan), vars(stack_bounds(plan.spec))
    return {name: work[name] + stack[name] for name in plan.spec.operations if name != but}


def _costs(spec: Spec, measurement: Measurement, operation: str, *other_ram: int) -> Costs:
    cost = measurement.operations[operation]
    speed = measurement.speed(operation, spec.speed_unit)
    if speed is None:
        raise CheckError(f"The tail of {operation} cannot be derived for this build.")
    return Costs(
        flash=measurement.flash_bytes,
        speed=speed,
        code_ram=measurement.code_ram_bytes,
        ram=cost.ram_bytes,
        peak_ram=max((cost.ram_bytes, *other_ram)),
    )
