"""Chooses a variant of each kernel, from the spec's goal and its pins."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Literal

from falconet.asm import Module
from falconet.kernels.family import Family, Knobs, Setting
from falconet.plan.avx2 import SIMD
from falconet.plan.binary64 import binary64_part
from falconet.plan.fpu import fpu_part
from falconet.plan.kernel_cache import describe
from falconet.plan.parts import Part
from falconet.plan.twins import KECCAK_LANES, twin_part
from falconet.spec.model import Spec
from falconet.spec.values import choose, listing, unknown_key

KERNELS = ("keccak", "ntt", "signature", "binary64", "sampler", "fixed", "chacha", "fpu")
PRESET_FOR_GOAL = {"speed": "unrolled", "balanced": "balanced", "size": "compact"}
# Variants that are not generated assembly, beside the C twin that every kernel has.
OTHER_VARIANTS = {"binary64": ("native",), "keccak": ("external",)}


@dataclass(frozen=True)
class Choice:
    """`knobs` is set for assembly, and is complete."""

    variant: str
    knobs: Knobs = field(default_factory=dict)

    @property
    def is_assembly(self) -> bool:
        return self.variant in PRESET_FOR_GOAL.values()


def family(name: str) -> Family:
    found: Family = import_module(f"falconet.kernels.{name}").FAMILY
    return found


def setting_of(spec: Spec) -> Setting:
    return Setting(
        spec.definition,
        spec.logn,
        fpu_registers=spec.float_abi != "soft",
        external_sampler=spec.sampler == "external",
    )


def choose_kernels(spec: Spec) -> dict[str, Choice]:
    """A choice for every kernel. Pins are checked even for kernels that the build leaves out."""
    for name in spec.kernels:
        if name in Spec.model_fields and name not in KERNELS:
            raise spec.error(f"kernels.{name}", "this key belongs above the first table.")
        if name not in (keys := (*KERNELS, SIMD)):
            raise spec.error(f"kernels.{name!r:.60}".replace("'", ""), unknown_key(name, keys))
    for name in () if isinstance(spec.code_in_ram, bool) else spec.code_in_ram:
        try:
            choose(name, KERNELS)
        except ValueError as error:
            raise spec.error("code_in_ram", str(error)) from None
    return {name: _choose(spec, name) for name in KERNELS}


def _choose(spec: Spec, name: str) -> Choice:
    pin = spec.kernels.get(name, {})
    knobs = {} if isinstance(pin, str) else dict(pin)
    pinned = pin if isinstance(pin, str) else knobs.pop("variant", None)
    key = f"kernels.{name}"
    obstacles = _obstacles(spec, name)
    possible = [variant for variant, obstacle in obstacles.items() if obstacle is None]
    if pinned is None:
        preferred = ("assembly",) if knobs else ("native", "assembly", "c")
        variant = next((variant for variant in preferred if variant in possible), "assembly")
    else:
        try:
            variant = choose(pinned, list(obstacles))
        except ValueError as error:
            raise spec.error(key, str(error)) from None
    if obstacles[variant] is not None:
        raise spec.error(key, f'"{variant}" {obstacles[variant]}. Allowed: {listing(possible)}.')
    if variant == "assembly":
        variant = PRESET_FOR_GOAL[spec.optimize]
    if Choice(variant).is_assembly:
        return Choice(variant, _with_knobs(spec, name, variant, knobs))
    if knobs:
        raise spec.error(key, f'"{variant}" has no knobs. Allowed here: only the key variant.')
    return Choice(variant)


def _obstacles(spec: Spec, name: str) -> dict[str, str | None]:
    """Each variant of the kernel, with what rules it out in this build."""
    assembly = None
    if spec.core.is_host:
        assembly = "is Cortex-M assembly, which the host cannot run"
    elif spec.logn < family(name).min_logn:
        assembly = f"needs a degree of {1 << family(name).min_logn} or more"
    obstacles = dict.fromkeys(("assembly", *PRESET_FOR_GOAL.values()), assembly)
    obstacles |= dict.fromkeys(("c", *OTHER_VARIANTS.get(name, ())))
    if "native" in obstacles and "binary64" not in spec.core.chip_features:
        chip = spec.profile.name if spec.profile else spec.target
        obstacles["native"] = f'needs a double-precision FPU, and "{chip}" has none'
    elif "native" in obstacles and spec.float_abi == "soft":
        obstacles["native"] = 'needs the FPU, which float_abi = "soft" rules out'
    elif "native" in obstacles and not spec.allows_variable_time_fpu:
        obstacles["native"] = "is not constant time, and needs variable_time_fpu = true"
    return obstacles


def _with_knobs(spec: Spec, name: str, preset: str, pins: Knobs) -> Knobs:
    kernel = family(name)
    knobs = dict(kernel.presets.get(preset) or kernel.presets["compact"])
    knobs |= spec.core.knobs.get(name, {})
    for knob, value in pins.items():
        key = f"kernels.{name}.{knob}"
        if knob not in kernel.knobs:
            raise spec.error(key, unknown_key(knob, ("variant", *kernel.knobs)))
        try:
            knobs[knob] = choose(value, kernel.knobs[knob])
        except ValueError as error:
            raise spec.error(key, str(error)) from None
    return knobs


def require_movable(spec: Spec, choices: Mapping[str, Choice]) -> None:
    """Whether code_in_ram suits the kernels of a whole build."""
    in_ram = [name for name in choices if spec.ram_section_of(name)]
    in_c = [name for name in in_ram if not choices[name].is_assembly]
    # `true` moves all that can move, and a list all that it names.
    if in_c and (spec.code_in_ram is not True or in_c == in_ram):
        raise spec.error(
            "code_in_ram",
            f'only assembly can be placed in RAM, and {in_c[0]} is "{choices[in_c[0]].variant}".',
        )


def kernel_parts(spec: Spec, choices: Mapping[str, Choice]) -> list[Part]:
    return [
        replace(_part(spec, name, choice), ram_section=spec.ram_section_of(name))
        for name, choice in choices.items()
        if name != SIMD
    ]


def _part(spec: Spec, name: str, choice: Choice) -> Part:
    module = _describe(spec, name, choice.knobs) if choice.is_assembly else None
    if name == "binary64":
        way: Literal["c", "native"] = "native" if choice.variant == "native" else "c"
        return binary64_part("assembly" if module else way, spec.core.name, module)
    if name == "fpu":
        return fpu_part(spec, module)
    twin = twin_part(name, setting_of(spec))
    if choice.variant == "c":
        return twin
    headers = [file for file in twin.files if file.endswith(".h")]
    if choice.variant == "external":
        return Part(twin.name, [*headers, KECCAK_LANES])
    return Part(twin.name, headers, assembly=module)


def _describe(spec: Spec, name: str, knobs: Knobs) -> Module:
    try:
        return describe(family(name), setting_of(spec), knobs)
    except ValueError as error:
        raise spec.error(f"kernels.{name}", str(error)) from None
