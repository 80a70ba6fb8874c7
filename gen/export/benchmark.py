"""The benchmark that an export can bring to a board. docs/board-benchmark.md describes it.

It repeats the very calls that the estimates come from, so that only the machine differs.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from falconet import __version__
from falconet.errors import CheckError, InputError
from falconet.kernels.parts import Constant, Part, Table, common_files
from falconet.measure.results import SAMPLES, OperationCost
from falconet.measure.workload import seeded, signing_cases
from falconet.plan.answers import known_answers
from falconet.plan.planner import Plan
from falconet.spec.model import Spec

# Verification repeats the self-test's one signature: those of `measure` would fill a small flash.
RUNS = SAMPLES | {"verify": 8}
DOUBLES = "cortex-m7-fpu/falconet_benchmark_doubles.c"
NO_DOUBLES = "common/benchmark/falconet_benchmark_no_doubles.c"

# By operation: cycles where the spec has a model of them, else instructions.
Estimates = Mapping[str, int]


def with_benchmark(plan: Plan, estimates: Estimates | None = None) -> Plan:
    """The plan, with the benchmark among its sources. <prefix>_benchmark.h is for the user."""
    spec = plan.spec
    if spec.core.is_host:
        raise InputError(
            "--benchmark reads a device's cycle counter, and this spec is for the host. "
            "There, use falconet bench."
        )
    if not spec.core.files["counter"]:
        raise InputError(
            f"--benchmark reads the core's cycle counter, and the {spec.core.title} has none. "
            "Time the calls with one of your chip's timers."
        )
    names = ["benchmark.h", "benchmark.c", "benchmark_parts.h"]
    names += [f"benchmark_{name}.c" for name in ("line", *spec.operations)]
    files = common_files("benchmark", *names) + spec.core.files["counter"]
    files += [DOUBLES] * _has_doubles(spec)
    part = Part("benchmark", files, _constants(spec, estimates or {}), _tables(spec))
    return replace(plan, parts=[*plan.parts, part])


def benchmark_estimates(plan: Plan, costs: Mapping[str, OperationCost], image: Path) -> Estimates:
    """From the measured `costs` of `image`, which also verifies the benchmark's own signature."""
    # The emulator is slow to import, and an export without estimates does not need it.
    from falconet.measure.machine import machine_for

    spec = plan.spec
    estimates = {name: cost.cycles or cost.instructions or 0 for name, cost in costs.items()}
    if "verify" in spec.operations:
        machine, known = machine_for(spec, image), known_answers(spec)
        inputs = (known.signature, known.message, known.public_key)
        words = [word for data in inputs for word in (machine.allocate(data), len(data))]
        call = machine.call(plan.symbol("verify"), *words, machine.allocate(plan.sizes.verify_work))
        if call.value != 0:
            raise CheckError("The known signature does not verify.")
        estimates["verify"] = (call.cycles if spec.counts_cycles else call.instructions) or 0
    return estimates


def _has_doubles(spec: Spec) -> bool:
    return "binary64" in spec.core.chip_features


def _constants(spec: Spec, estimates: Estimates) -> list[Constant]:
    unit = "estimate" if spec.counts_cycles else "instructions"
    headings = f"{'operation':<9}{'runs':>6}{'mean cycles':>13}"
    headings += f"{unit:>15}{'ratio':>9}" if estimates else ""
    signer = f", {spec.signer} signer" if "sign" in spec.operations else ""
    title = f"Falconet {__version__}: {spec.scheme}, degree {spec.degree}{signer}"
    timed = ", ".join(f"&falconet_timed_{name}" for name in spec.operations)
    doubles = "falconet_time_doubles" if _has_doubles(spec) else "NULL"
    constants = [
        Constant("BENCHMARK_TITLE", _line(title), "The first line printed."),
        Constant("BENCHMARK_HEADINGS", _line(headings), "Above the operations."),
        Constant("BENCHMARK_NOTE", _line(_note(spec, estimates)), "Below them."),
        Constant("BENCHMARK_OPERATIONS", timed, "What is timed."),
        Constant("BENCHMARK_DOUBLES", doubles, "What times the FPU, if anything."),
    ]
    for name in spec.operations:
        stem, estimate = f"BENCHMARK_{name.upper()}", estimates.get(name, 0)
        constants += [
            Constant(f"{stem}_RUNS", RUNS[name], f"Timed calls of {name}."),
            Constant(f"{stem}_ESTIMATE", estimate, "Their mean under emulation; 0 if unknown."),
        ]
    return constants


def _note(spec: Spec, estimates: Estimates) -> str:
    if not estimates:
        return "This export was not measured, so it has no estimates."
    if not spec.counts_cycles:
        return "Instructions were counted under emulation: the ratio is cycles per instruction."
    waits = spec.wait_states or "no"
    return (
        f"Estimates are for {waits} flash wait state{'' if waits == 1 else 's'}, "
        "and for Falconet's compiler flags."
    )


def _line(text: str) -> str:
    return json.dumps(f"{text}\n")


def _tables(spec: Spec) -> list[Table]:
    messages, seeds = zip(*signing_cases(RUNS["sign"]), strict=True)
    inputs = {
        ("keygen", "seeds"): [seeded("keygen", index, 32) for index in range(RUNS["keygen"])],
        ("sign", "messages"): messages,
        ("sign", "seeds"): seeds,
    }
    return [
        Table(f"benchmark_{name}_{what}", "uint8_t", b"".join(data), f"Public {what}, run by run.")
        for (name, what), data in inputs.items()
        if name in spec.operations
    ]
