"""Chooses a variant of each kernel, from the spec's goal and its pins."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from falconet.kernels.contract import (
    ASSEMBLY,
    PORTABLE,
    Implementation,
    Knob,
    Knobs,
    Setting,
    contract_of,
    implementations_of,
)
from falconet.kernels.parts import Part
from falconet.plan.avx2 import SIMD
from falconet.plan.kernel_cache import describe
from falconet.plan.presets import changes_for_chip
from falconet.spec.cores import FEATURES
from falconet.spec.model import Spec
from falconet.spec.values import choose, listing, spelling, unknown_key

KERNELS = (
    "keccak",
    "ntt",
    "signature",
    "binary64",
    "sampler",
    "fixed",
    "chacha",
    "fpu",
    "signer",
    "verifier",
    "keygen",
)
PRESET_FOR_GOAL = {"speed": "unrolled", "balanced": "balanced", "size": "compact"}
# What a kernel's description may ask about. The FPU has a field of its own in the setting.
_INTEGER_FEATURES = frozenset(("thumb2", "dsp", "long-multiply"))


@dataclass(frozen=True)
class Choice:
    """`knobs` is set for assembly and for a layout, and is complete."""

    variant: str
    knobs: Knobs = field(default_factory=dict)

    @property
    def is_assembly(self) -> bool:
        return self.variant in PRESET_FOR_GOAL.values()

    @property
    def is_layout(self) -> bool:
        return self.variant == PORTABLE and bool(self.knobs)


def setting_of(spec: Spec) -> Setting:
    return Setting(
        spec.definition,
        spec.logn,
        fpu_registers="fpu" in spec.core.features,
        external_sampler=spec.sampler == "external",
        features=tuple(sorted(_usable_features(spec) & _INTEGER_FEATURES)),
        compact=spec.optimize == "size",
        pipeline=spec.core.scheduled_for or Setting.pipeline,
        host=spec.core.is_host,
        external_keccak=spelling(_pin(spec, "keccak")[0]) == "external",
        yield_hook=spec.yield_hook,
        execute_only=spec.execute_only,
        solver=spec.solver,
        signer=spec.signer,
        native_binary64=_has_native_binary64(spec),
    )


def _has_native_binary64(spec: Spec) -> bool:
    has_unit = "binary64" in spec.core.features and not spec.core.is_host
    return has_unit and _choose(spec, "binary64").variant == "native"


def _pin(spec: Spec, name: str) -> tuple[Knob | None, Knobs]:
    """The variant and the knobs that the spec asks for."""
    pin = spec.kernels.get(name, {})
    if isinstance(pin, str):
        return pin, {}
    return pin.get("variant"), {knob: value for knob, value in pin.items() if knob != "variant"}


def _usable_features(spec: Spec) -> frozenset[str]:
    """Only a build without secrets may use a multiplier whose time varies."""
    core = spec.core
    return core.features - (core.variable_time if spec.has_secrets else frozenset())


def implementation_for(spec: Spec, kernel: str, variant: str = ASSEMBLY) -> Implementation:
    """The one that this build gets, of a variant that nothing rules out."""
    return next(
        one
        for one in implementations_of(kernel, assembly=not spec.core.is_host)
        if one.variant == variant and _obstacle(spec, one) is None
    )


def has_layouts(kernel: str) -> bool:
    """Whether the kernel's portable C has knobs. Such a kernel has no other variant."""
    return any(one.variant == PORTABLE for one in implementations_of(kernel, assembly=False))


def layout_of(spec: Spec, kernel: str) -> Knobs:
    """Every knob of a kernel that has layouts, for the plan to pick files and sizes by."""
    return _choose(spec, kernel).knobs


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
    pinned, knobs = _pin(spec, name)
    key = f"kernels.{name}"
    obstacles = _obstacles(spec, name)
    possible = [variant for variant, obstacle in obstacles.items() if obstacle is None]
    tunable = PORTABLE if has_layouts(name) else ASSEMBLY
    if pinned is None:
        preferred = (tunable,) if knobs else ("native", ASSEMBLY, PORTABLE)
        variant = next((variant for variant in preferred if variant in possible), ASSEMBLY)
    else:
        try:
            variant = choose(pinned, list(obstacles))
        except ValueError as error:
            raise spec.error(key, str(error)) from None
    if obstacles[variant] is not None:
        raise spec.error(key, f'"{variant}" {obstacles[variant]}. Allowed: {listing(possible)}.')
    if variant == tunable == PORTABLE:
        return Choice(variant, _with_knobs(spec, name, PRESET_FOR_GOAL[spec.optimize], knobs))
    if variant == ASSEMBLY:
        variant = PRESET_FOR_GOAL[spec.optimize]
        if spec.optimize == "speed" and not knobs and (changes := changes_for_chip(spec, name)):
            suited = _with_knobs(spec, name, variant, changes)
            return Choice(implementation_for(spec, name).nearest_preset(suited), suited)
    if Choice(variant).is_assembly:
        return Choice(variant, _with_knobs(spec, name, variant, knobs))
    if knobs:
        raise spec.error(key, f'"{variant}" has no knobs. Allowed here: only the key variant.')
    return Choice(variant)


def _obstacles(spec: Spec, name: str) -> dict[str, str | None]:
    """Each variant of the kernel, with what rules it out in this build."""
    reasons: dict[str, list[str | None]] = {ASSEMBLY: [], PORTABLE: [None]}
    for one in implementations_of(name, assembly=not spec.core.is_host):
        if one.isa in (None, spec.core.isa) and _usable_features(spec).isdisjoint(one.avoids):
            reasons.setdefault(one.variant, []).append(_obstacle(spec, one))
    where = "host" if spec.core.is_host else spec.core.title
    # Of several implementations, the last requires the least.
    obstacles = {
        variant: None if None in found else (found or [f"does not exist for the {where}"])[-1]
        for variant, found in reasons.items()
    }
    return dict.fromkeys((ASSEMBLY, *PRESET_FOR_GOAL.values()), obstacles[ASSEMBLY]) | obstacles


def _obstacle(spec: Spec, implementation: Implementation) -> str | None:
    core, usable = spec.core, _usable_features(spec)
    if implementation.isa not in (None, core.isa) or usable & set(implementation.avoids):
        return "is for other cores"
    for feature in implementation.requires:
        if feature not in core.chip_features:
            chip = spec.profile.name if spec.profile else spec.target
            return f'needs {FEATURES[feature]}, which Falconet cannot use on "{chip}"'
        if feature not in core.features:
            return 'needs the FPU, which float_abi = "soft" rules out'
        if feature not in usable:
            return f"needs {FEATURES[feature]}, whose time on this core depends on the secrets"
    if spec.logn < implementation.min_logn:
        return f"needs a degree of {1 << implementation.min_logn} or more"
    if implementation.variant == "native" and not spec.allows_variable_time_fpu:
        return "is not constant time, and needs variable_time_fpu = true"
    return None


def _with_knobs(spec: Spec, name: str, preset: str, pins: Knobs) -> Knobs:
    kernel = implementation_for(spec, name, PORTABLE if has_layouts(name) else ASSEMBLY)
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
    for demand in kernel.demands(spec, {knob: knobs[knob] for knob in pins}):
        if demand.knob in pins and knobs[demand.knob] != demand.value:
            message = f"{demand.reason}. Allowed here: {listing([demand.value])}."
            raise spec.error(f"kernels.{name}.{demand.knob}", message)
        knobs[demand.knob] = demand.value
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
    """Each kernel's contract, its portable C, and what replaces that."""
    parts: list[Part] = []
    for name, choice in choices.items():
        if name != SIMD:
            section = spec.ram_section_of(name)
            parts += portable_parts(name, setting_of(spec))
            parts += (replace(part, ram_section=section) for part in _parts(spec, name, choice))
    return parts


def portable_parts(name: str, setting: Setting) -> list[Part]:
    contract = contract_of(name)
    return [Part(f"{name}_contract", contract.headers), *contract.portable(setting)]


def _parts(spec: Spec, name: str, choice: Choice) -> Sequence[Part]:
    if choice.variant == PORTABLE:
        return []
    variant = ASSEMBLY if choice.is_assembly else choice.variant
    implementation = implementation_for(spec, name, variant)
    module = None
    try:
        if choice.is_assembly:
            module = describe(implementation, setting_of(spec), choice.knobs)
    except ValueError as error:
        raise spec.error(f"kernels.{name}", str(error)) from None
    if implementation.parts:
        return implementation.parts(spec.core, module)
    return [Part(contract_of(name).stem, assembly=module)]
