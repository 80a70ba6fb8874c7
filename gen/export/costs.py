"""The costs that an export's README states. Only figures that repeat exactly are among them."""

from dataclasses import dataclass
from pathlib import Path

from falconet.build.delivery import locked
from falconet.cache import Store
from falconet.export.benchmark import Estimates, benchmark_estimates
from falconet.measure.costs import measure_library
from falconet.measure.results import SAMPLES, Measurement
from falconet.plan.planner import Plan
from falconet.plan.stack import stack_bounds
from falconet.spec.files import spec_text


@dataclass(frozen=True)
class CallCost:
    """Bytes, but for the last two."""

    name: str
    work: int
    stack_bound: int
    unoptimized_stack_bound: int
    instructions: int | None
    cycles: int | None


def measure_costs(plan: Plan) -> Measurement:
    """Builds in the cache. Raises CheckError if that build fails its known answers."""
    # The host's times are not stated, so one call of each is enough.
    samples = dict.fromkeys(SAMPLES, 1) if plan.spec.core.is_host else SAMPLES
    return measure_library(plan, "export", _out(plan), samples)


def measure_benchmark(plan: Plan, measured: Measurement) -> Estimates:
    """Uses the build that measure_costs left."""
    with locked(plan, _out(plan)) as folder:
        return benchmark_estimates(plan, measured.operations, folder.program("operations"))


def _out(plan: Plan) -> Path:
    return Store("builds").workspace(spec_text(plan.spec))


def call_costs(plan: Plan, measured: Measurement | None) -> list[CallCost]:
    bounds, unoptimized = (stack_bounds(plan.spec, optimized=on) for on in (True, False))
    costs = []
    for name in plan.spec.operations:
        cost = measured.operations[name] if measured else None
        costs.append(
            CallCost(
                name,
                getattr(plan.sizes, f"{name}_work"),
                getattr(bounds, name),
                getattr(unoptimized, name),
                cost.instructions if cost else None,
                cost.cycles if cost else None,
            )
        )
    return costs
