"""One spec on other chips than its own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from falconet.errors import InputError
from falconet.plan.kernels import has_layouts
from falconet.plan.planner import library_kernels, with_one_signer
from falconet.spec.devices import Device, find_device
from falconet.spec.files import parse_spec, spec_name
from falconet.spec.model import Spec
from falconet.spec.reading import read_table
from falconet.spec.values import quoted

# The new chip's profile takes the place of these.
_THE_CHIP = ("device", "target")
# These are true of one chip or board, and say nothing of another.
_OF_ONE_CHIP = ("clock", "dsp", "fpu", "pipeline", "multiplier_cycles", "ram_bus")


@dataclass(frozen=True)
class Placement:
    """`left_out` are the keys that the spec sets, and that do not carry over to this chip."""

    spec: Spec
    spec_name: str
    device: Device
    left_out: tuple[str, ...] = ()
    # Whether it has knobs that were pinned for another chip with the same core.
    keeps_tuning: bool = False


def placements(paths: Sequence[Path], typed: Sequence[str]) -> dict[str, Placement]:
    """Each spec on each chip, by the name of its build. A chip that is named twice comes once."""
    devices = [_device(argument) for argument in typed]
    placed: dict[str, Placement] = {}
    for path in paths:
        table = read_table(path, "spec")
        for device in devices:
            one = _place(table, path, device)
            name = f"{one.spec_name}-{re.sub(r'[^a-z0-9_.]+', '-', device.name.lower())}"
            if placed.setdefault(name, one) != one:
                raise InputError(f"Two builds would both be named {quoted(name)}. Rename one.")
    return placed


def _device(argument: str) -> Device:
    try:
        return find_device(argument)
    except InputError as error:
        raise InputError(f"--device: {error}") from None


def _place(table: Mapping[str, Any], path: Path, device: Device) -> Placement:
    def spec_of(keys: Mapping[str, Any]) -> Spec:
        spec = parse_spec(keys, str(path), path.parent)
        library_kernels(with_one_signer(spec))
        return spec

    chip = {"device": device.model_dump(exclude_none=True)}
    if table.keys().isdisjoint(_THE_CHIP):
        # Written for no chip, all its keys are meant for each.
        return Placement(spec_of({**table, **chip}), spec_name(path), device)
    # A mistake in the spec must not pass for a key that does not carry over.
    own = spec_of(table)
    if own.device == device:
        return Placement(own, spec_name(path), device)

    apart = (*_THE_CHIP, *_OF_ONE_CHIP, "float_abi", "execute_only", "kernels", "code_in_ram")
    keys = {key: value for key, value in table.items() if key not in apart} | chip
    left_out = [key for key in _OF_ONE_CHIP if key in table]

    def keep_if_allowed(label: str, change: Mapping[str, Any]) -> None:
        try:
            spec_of({**keys, **change})
        except InputError:
            left_out.append(label)
        else:
            keys.update(change)

    # A core without an FPU has no choice, so its float ABI is no wish.
    if "float_abi" in table and own.core.fpu != "none":
        keep_if_allowed("float_abi", {"float_abi": own.float_abi})
    if own.execute_only:
        keep_if_allowed("execute_only", {"execute_only": True})
    core = spec_of(keys).core
    is_alike = (core.name, core.features) == (own.core.name, own.core.features)
    for kernel, pin in own.kernels.items():
        # Assembly is tuned to one core, and another does better with its own presets. A layout
        # saves the same RAM on each.
        if kernel in _tuned_assembly(own) and not is_alike:
            left_out.append(f"kernels.{kernel}")
        else:
            pins = {**keys.get("kernels", {}), kernel: pin}
            keep_if_allowed(f"kernels.{kernel}", {"kernels": pins})
    if own.code_in_ram:
        keep_if_allowed("code_in_ram", {"code_in_ram": table["code_in_ram"]})
    spec = spec_of(keys)
    keeps_tuning = bool(_tuned_assembly(spec))
    return Placement(spec, spec_name(path), device, tuple(left_out), keeps_tuning)


def _tuned_assembly(spec: Spec) -> set[str]:
    pins = spec.kernels.items()
    return {name for name, pin in pins if isinstance(pin, dict) and not has_layouts(name)}
