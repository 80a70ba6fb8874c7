"""Measures the libraries of docs/cortex-m7.md, or just those named, and prints their figures."""

import sys
from pathlib import Path

from falconet.measure.costs import measure_library
from falconet.measure.results import SAMPLES, Measurement
from falconet.plan.planner import plan_library
from falconet.spec.files import parse_spec

OUT = Path(__file__).resolve().parent.parent / "out" / "benchmarks"
KEYGEN_SEEDS = 24
EMULATED = {"kernels": {"binary64": "assembly"}}
SIGNERS: dict[str, dict[str, object]] = {
    "native": {},
    "emulated": EMULATED,
    "fixed": {"signer": "fixed"},
}
BUILDS: dict[str, dict[str, object]] = {
    **{f"{name}-{n}": keys | {"degree": n} for n in (512, 1024) for name, keys in SIGNERS.items()},
    "native-keygen": {"operations": ["keygen"]},
    "emulated-keygen": {"operations": ["keygen"], **EMULATED},
    "native-fndsa": {"scheme": "fndsa-2026-07"},
    **{f"fpu-{variant}": {"kernels": {"fpu": variant}} for variant in ("compact", "c")},
    "fpu-no-accumulate": {"kernels": {"fpu": {"accumulate": False}}},
}


def measure(name: str) -> Measurement:
    keys = {"scheme": "falcon", "target": "cortex-m7-fpu", "operations": ["sign", "verify"]}
    plan = plan_library(parse_spec(keys | BUILDS[name]))
    return measure_library(plan, name, OUT / f"m7-{name}", {**SAMPLES, "keygen": KEYGEN_SEEDS})


def main() -> None:
    for name in sys.argv[1:] or BUILDS:
        result = measure(name)
        print(f"{name}: flash {result.flash_bytes:,} B")
        for call, cost in result.operations.items():
            ram = cost.work_bytes + (cost.stack_bytes or 0)
            print(f"    {call:16}{cost.cycles:>12,} cycles (est.){ram:>8,} B of RAM", flush=True)


if __name__ == "__main__":
    main()
