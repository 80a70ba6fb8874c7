"""What the commands that take specs have in common."""

from dataclasses import dataclass
from pathlib import Path

from falconet.plan.planner import Plan, plan_library
from falconet.spec.files import find_spec, load_spec, spec_name

DEFAULT_OUT = Path("out")


@dataclass(frozen=True)
class Job:
    name: str
    plan: Plan
    out: Path


def job_for(argument: str | Path, out: Path | None = None) -> Job:
    """From a spec's path or ready-made name. Raises InputError before anything is written."""
    path = find_spec(argument)
    plan = plan_library(load_spec(path))
    name = spec_name(path)
    return Job(name, plan, out or DEFAULT_OUT / name)
