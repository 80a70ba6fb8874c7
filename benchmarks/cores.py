"""Measures the builds of docs/cores.md, or those of the cores named, and prints its tables."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from falconet.build.objects import Objects
from falconet.export.c_only import in_plain_c, with_plain_primitives
from falconet.machine.elf import flash_bytes
from falconet.measure.operations import measure_calls
from falconet.measure.results import SAMPLES
from falconet.plan.planner import plan_library
from falconet.spec.files import parse_spec
from falconet.workers import cores, workers

FNDSA = {"scheme": "fndsa-2026-07"}
CORES: dict[str, dict[str, object]] = {
    "Cortex-M0+": {"target": "cortex-m0plus"},
    "Cortex-M3": {"target": "cortex-m3"},
    "Cortex-M4": {"target": "cortex-m4"},
    "Cortex-M33": {"target": "cortex-m33"},
    "Cortex-M33, no DSP": {"target": "cortex-m33", "dsp": False, "fpu": "none"},
    "Cortex-M55": {"target": "cortex-m55"},
    "Cortex-M7": {"target": "cortex-m7-fpu"},
    "RV32IMC, Ibex": {"target": "rv32imc", "pipeline": "ibex"},
    "RV32IMC, Hazard3": {"target": "rv32imc", "pipeline": "hazard3"},
}


class Build(NamedTuple):
    """A library with just this operation."""

    operation: str
    keys: dict[str, object]
    c_only: bool = False


class Figures(NamedTuple):
    speed: str
    ram: str
    flash: str


BUILDS = {
    "verify": Build("verify", {}),
    "sign": Build("sign", {"signer": "fixed"}),
    "FN-DSA verify": Build("verify", FNDSA),
    "small verify": Build("verify", {"optimize": "size"}),
    "C-only FN-DSA verify": Build("verify", FNDSA, c_only=True),
}
# Each table's columns: a build, and one of its figures.
TABLES = (
    [(build, figure) for build in ("verify", "sign") for figure in Figures._fields],
    [
        ("FN-DSA verify", "speed"),
        ("small verify", "speed"),
        ("small verify", "flash"),
        ("C-only FN-DSA verify", "speed"),
        ("C-only FN-DSA verify", "flash"),
    ],
)


def measure(core: str, name: str) -> Figures:
    build = BUILDS[name]
    keys = {"scheme": "falcon", "operations": [build.operation]}
    spec = parse_spec(keys | CORES[core] | build.keys)
    plan = plan_library(in_plain_c(spec) if build.c_only else spec)
    plan = with_plain_primitives(plan) if build.c_only else plan
    with TemporaryDirectory() as folder:
        image = Objects(plan, Path(folder)).link("operations", spec.operations)
        cost = measure_calls(plan, image, spec.operations, SAMPLES)[build.operation]
        flash = flash_bytes(image)
    count = cost.cycles or cost.instructions or 0
    speed = f"{count / 1e6:.2f} M" if count >= 1e6 else f"{count / 1e3:.0f} k"
    unit = "" if cost.cycles else " instructions"
    return Figures(speed + unit, f"{cost.ram_bytes:,}", f"{flash:,}")


def main() -> None:
    chosen = sys.argv[1:] or list(CORES)
    if unknown := set(chosen) - CORES.keys():
        sys.exit(f"There is no {unknown.pop()}. Allowed: {'; '.join(CORES)}.")
    with workers(cores()) as pool:
        jobs = {
            (core, name): pool.submit(measure, core, name) for core in chosen for name in BUILDS
        }
        for columns in TABLES:
            print(f"| Core | {' | '.join(f'{build}: {figure}' for build, figure in columns)} |")
            print("|---|" + "--:|" * len(columns))
            for core in chosen:
                cells = (getattr(jobs[core, build].result(), figure) for build, figure in columns)
                print(f"| {core} | {' | '.join(cells)} |", flush=True)
            print()


if __name__ == "__main__":
    main()
