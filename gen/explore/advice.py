"""Advice on what a spec forbids but could gain from: the fixed-point signer, or the FPU."""

from collections.abc import Iterator
from dataclasses import dataclass

from falconet.errors import InputError
from falconet.explore.budget import Limits
from falconet.explore.lab import Lab
from falconet.explore.space import uses_fpu
from falconet.explore.trials import Trial, trial
from falconet.plan.kernels import PRESET_FOR_GOAL
from falconet.plan.planner import plan_library
from falconet.spec.model import Spec

# A smaller gain is not worth a change of signer, or the FPU's variable timing.
WORTHWHILE = 0.02


@dataclass(frozen=True)
class Advice:
    """Writing `line` in the spec would allow the build `example`, at the price of `caveat`."""

    line: str
    caveat: str
    example: Trial


def advice(lab: Lab, spec: Spec, operation: str, limits: Limits, best: Trial) -> list[Advice]:
    """Try a few builds with each setting that the spec forbids. A full search may do better."""
    found = []
    for line, caveat, change in _permissions(spec):
        allowed = spec.model_copy(update=change | {"budget": spec.budget.lifted()})
        shared = {name: pin for name, pin in best.spec.kernels.items() if name != "binary64"}
        like_best = {"kernels": spec.kernels | shared, "compiler_level": best.spec.compiler_level}
        builds = [
            allowed.model_copy(update={"optimize": goal} | keys)
            for goal in PRESET_FOR_GOAL
            for keys in ({}, like_best)
        ]
        results = lab.run(
            f"Trying {line}",
            trial,
            [(build, operation) for build in builds if _can_be_built(build)],
        )
        passed = (result for result in results if isinstance(result, Trial))
        example = min(passed, key=limits.rank, default=None)
        if example is not None and _helps(limits.rank(example), limits.rank(best)):
            found.append(Advice(line, caveat, example))
    return found


def _permissions(spec: Spec) -> Iterator[tuple[str, str, dict[str, object]]]:
    if "sign" in spec.operations and spec.signer == "binary64":
        caveat = "The fixed-point signer's precision is measured, not independently reviewed."
        yield 'signer = "any"', caveat, {"signer": "fixed"}
    with_fpu: dict[str, object] = {"variable_time_fpu": True}
    if not uses_fpu(spec) and uses_fpu(spec.model_copy(update=with_fpu)):
        yield "variable_time_fpu = true", "The Cortex-M7's FPU is not constant time.", with_fpu


def _can_be_built(spec: Spec) -> bool:
    """False if the user's pinned knobs conflict with this build's presets."""
    try:
        plan_library(spec)
    except InputError:
        return False
    return True


def _helps(new: tuple[float, ...], old: tuple[float, ...]) -> bool:
    """Ranks start with the excess over the budget; then comes what is minimised."""
    if old[0] > 0:
        return new[0] == 0 or new[0] < old[0] - WORTHWHILE
    return new[0] == 0 and new[1] < old[1] * (1 - WORTHWHILE)
