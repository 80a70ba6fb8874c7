"""Builds a library, checks it, and measures it."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from falconet.build import tools
from falconet.build.folder import BuildFolder, digest
from falconet.build.library import built
from falconet.files import write_atomically
from falconet.measure.results import SAMPLES, Measurement, OperationCost
from falconet.plan.library import Plan

PROGRAMS = ("operations", "whole")
# The packages whose code decides a figure.
MEASURING = ("measure", "machine", "isa")


def measure_library(
    plan: Plan, name: str, out: Path, samples: Mapping[str, int] = SAMPLES
) -> Measurement:
    """Raises CheckError, and reports nothing, if the build fails its known answers."""
    with built(plan, out, *PROGRAMS) as folder:
        if plan.spec.core.is_host:
            return _measure(folder, name, samples)
        # Emulated figures repeat exactly, so the same images need not run again.
        record = folder.home / f"measured-{_fingerprint(folder, name, samples)}.json"
        try:
            return Measurement.model_validate_json(record.read_bytes())
        except (OSError, ValidationError):
            pass
        measurement = _measure(folder, name, samples)
        for stale in folder.home.glob("measured-*.json"):
            stale.unlink()
        write_atomically(record, measurement.model_dump_json().encode())
        return measurement


def _fingerprint(folder: BuildFolder, name: str, samples: Mapping[str, int]) -> str:
    """Changes with the images, the spec, its device, and the code that measures."""
    files = (path for part in MEASURING for path in (Path(__file__).parents[1] / part).rglob("*.*"))
    own_code = sorted(path for path in files if path.suffix != ".pyc")
    inputs = [*map(folder.program, PROGRAMS), folder.home / "spec.toml", *own_code]
    facts = [
        name,
        samples,
        folder.plan.spec.profile,
        folder.plan.spec.core.emulated_as,
        *map(digest, inputs),
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _measure(folder: BuildFolder, name: str, samples: Mapping[str, int]) -> Measurement:
    # The emulator is slow to import, and a repeated run does not need it.
    from falconet.measure.operations import measure_hashing, measure_operations

    return measurement_of(
        folder.plan,
        folder.program("operations"),
        measure_operations(folder, samples),
        name=name,
        compiler=tools.version_of(folder.compiler),
        hash_cycles_per_byte=measure_hashing(folder),
    )


def measurement_of(
    plan: Plan,
    image: Path,
    costs: Mapping[str, OperationCost],
    *,
    name: str,
    compiler: str,
    hash_cycles_per_byte: float | None = None,
) -> Measurement:
    """`image` holds just the spec's operations. `compiler` is its version, as it is reported."""
    from falconet.machine.elf import code_ram_bytes, flash_bytes
    from falconet.machine.host import host_code_bytes

    spec, device = plan.spec, plan.spec.profile
    return Measurement(
        name=name,
        scheme=spec.scheme,
        degree=spec.degree,
        target=spec.target,
        device=device.name if device else None,
        device_flash_bytes=device.flash_bytes if device else None,
        device_ram_bytes=device.ram_bytes if device else None,
        signer=spec.signer,
        kernels={kernel: choice.variant for kernel, choice in plan.kernels.items()},
        compiler=compiler,
        clock_hz=spec.clock_hz if spec.counts_cycles else None,
        wait_states=spec.wait_states,
        cycles_are_estimates=spec.counts_cycles,
        known_exposure=plan.exposes_secrets_to_fpu,
        flash_bytes=host_code_bytes(image) if spec.core.is_host else flash_bytes(image),
        code_ram_bytes=code_ram_bytes(image) if spec.code_in_ram else 0,
        hash_cycles_per_byte=hash_cycles_per_byte,
        operations=dict(costs),
    )
