"""A user's spec, validated."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PlainSerializer,
    PrivateAttr,
    ValidationInfo,
    model_validator,
)

from falconet.errors import InputError
from falconet.spec.budget import Budget as Budget
from falconet.spec.cores import FPU_KINDS, MULTIPLIERS, PIPELINES, Core, cores
from falconet.spec.devices import Device
from falconet.spec.fields import Frequency, Switch, one_of
from falconet.spec.interface import OPERATIONS as OPERATIONS
from falconet.spec.reading import Conflict
from falconet.spec.scheme import MAX_LOGN, MIN_LOGN, SCHEME_NAMES, Scheme, load_scheme
from falconet.spec.values import (
    c_prefix,
    choose,
    items_of,
    listing,
    quoted,
    spelling,
)

SPEC_VERSION = 1
DEFAULT_PREFIX = "falconet"
SECURE_DEGREES = (512, 1024)
DEGREES = tuple(1 << logn for logn in range(MIN_LOGN, MAX_LOGN + 1))
FORMATS = ("padded", "compressed", "ct")
SIGNERS = ("binary64", "fixed")
ANY_SIGNER = "any"
COMPILER_LEVELS = ("1", "2", "3", "s")
# The clock at which Cortex-M figures are usually published. Flash needs no wait states there.
BENCHMARK_CLOCK_HZ = 24_000_000
# Ordinary linker scripts gather .data.* with the variables, which start-up code copies to RAM.
DEFAULT_RAM_SECTION = ".data.ramfunc"
_NOT_FOR_RAM_CODE = re.compile(r"\.(text|rodata|bss|noinit|vectors|ARM)(\.|$)")

KernelPin = str | dict[str, int | str | bool]


def _scheme(value: object) -> str:
    if spelling(value).replace("-", "") == "fndsa":
        raise ValueError(
            f"{quoted(value)} is kept for FIPS 206, which is still to come. "
            f'Allowed: {listing(SCHEME_NAMES)}. Did you mean its forecast, "fndsa-2026-07"?'
        )
    return choose(value, SCHEME_NAMES)


def _operations(value: object) -> tuple[str, ...]:
    chosen = {choose(operation, OPERATIONS) for operation in items_of(value)}
    if not chosen:
        raise ValueError(f"the list is empty. Allowed: one or more of {listing(OPERATIONS)}.")
    return tuple(operation for operation in OPERATIONS if operation in chosen)


def _with_pairwise_test(operations: tuple[str, ...], known: ValidationInfo) -> tuple[str, ...]:
    """Hardened key generation signs and verifies, so those are built, checked and self-tested."""
    hardened = known.data.get("hardening") == "faults"
    return OPERATIONS if hardened and "keygen" in operations else operations


def _compiler_level(value: object) -> str:
    return choose(spelling(value).removeprefix("-").removeprefix("o"), COMPILER_LEVELS)


def _kernel_pin(value: object) -> object:
    """Only the shape is checked here. The plan knows the kernels and their knobs."""
    if isinstance(value, str) or (
        isinstance(value, dict) and all(isinstance(knob, int | str) for knob in value.values())
    ):
        return value
    raise ValueError(f"{quoted(value)} is not allowed. Allowed: a variant, or a table of knobs.")


def _code_in_ram(value: object) -> bool | tuple[str, ...]:
    """Only the shape is checked here. The plan knows the kernels."""
    if spelling(value) in ("true", "false"):
        return spelling(value) == "true"
    names = items_of(value)
    if not all(isinstance(name, str) and name.isascii() for name in names):
        raise ValueError(
            f"{quoted(value)} is not allowed. Allowed: true, false, or a list of kernels such as "
            '["keccak"].'
        )
    return tuple(sorted(set(map(spelling, names)))) or False


def _ram_section(value: object) -> str:
    name = value.strip() if isinstance(value, str) else ""
    if not re.fullmatch(r"[A-Za-z_.][A-Za-z0-9_.]{1,63}", name) or _NOT_FOR_RAM_CODE.match(name):
        raise ValueError(
            f"{quoted(value)} is not allowed. Allowed: the name of a section that your start-up "
            'code copies to RAM, such as ".ramfunc".'
        )
    return name


def _device_as_written(device: Device) -> str | dict[str, Any]:
    """A user's own profile is spelt out, so that the spec needs no other file."""
    return device.name if device.is_shipped else device.model_dump(exclude_none=True)


class Spec(BaseModel):
    """docs/spec.md explains each key."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    spec_version: Annotated[int, one_of((SPEC_VERSION,))] = SPEC_VERSION
    scheme: Annotated[str, BeforeValidator(_scheme)]
    degree: Annotated[int, one_of(DEGREES)] = 512
    insecure: Switch = False
    target: Annotated[str, one_of(tuple(cores()))]
    # parse_spec finds the profile, and takes the default target from it.
    device: Annotated[Device, PlainSerializer(_device_as_written)] | None = None
    # A core's options. The defaults are the device's, or else those of the core's core.toml.
    dsp: Switch | None = None
    fpu: Annotated[str | None, one_of(FPU_KINDS)] = None
    pipeline: Annotated[str | None, one_of(PIPELINES)] = None
    multiplier_cycles: Annotated[int | None, one_of(MULTIPLIERS)] = None
    clock: Frequency | None = None
    hardening: Annotated[str, one_of(("none", "faults"))] = "none"
    operations: Annotated[
        tuple[str, ...], BeforeValidator(_operations), AfterValidator(_with_pairwise_test)
    ] = OPERATIONS
    format: Annotated[str, one_of(FORMATS)] = "padded"
    signer: Annotated[str, one_of((*SIGNERS, ANY_SIGNER))] = "binary64"
    sampler: Annotated[str, one_of(("internal", "external"))] = "internal"
    sampler_form: Annotated[str, one_of(("fast", "small", "wide"))] = "fast"
    keygen: Annotated[str, one_of(("reference", "lean"))] = "reference"
    optimize: Annotated[str, one_of(("speed", "size", "balanced"))] = "speed"
    compiler_level: Annotated[str | None, BeforeValidator(_compiler_level)] = None
    # Without an FPU, parse_spec makes "soft" the default.
    float_abi: Annotated[str, one_of(("hard", "softfp", "soft"))] = "hard"
    variable_time_fpu: Switch | None = None
    execute_only: Switch = False
    code_in_ram: Annotated[bool | tuple[str, ...], BeforeValidator(_code_in_ram)] = False
    ram_section: Annotated[str | None, BeforeValidator(_ram_section)] = None
    ram_bus: Annotated[str | None, one_of(("system", "code"))] = None
    prefix: Annotated[str, BeforeValidator(c_prefix)] = DEFAULT_PREFIX
    yield_hook: Switch = False
    nist_api: Switch = False
    testing: Switch = False
    kernels: dict[str, Annotated[KernelPin, BeforeValidator(_kernel_pin)]] = {}
    budget: Budget = Budget()

    _origin: str = PrivateAttr(default="spec")

    def model_post_init(self, context: Any, /) -> None:
        if context is not None:
            self._origin = context

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.degree not in SECURE_DEGREES and not self.insecure:
            raise Conflict(
                "degree",
                f"{self.degree} gives no security. Allowed: {listing(SECURE_DEGREES)}; "
                "or, for tests only, add insecure = true.",
            )
        if self.format not in self.definition.formats:
            raise Conflict(
                "format",
                f'"{self.format}" is not a format of "{self.scheme}". '
                f"Allowed: {listing(self.definition.formats)}.",
            )
        if self.core.is_host and self.float_abi != "hard":
            raise Conflict(
                "float_abi",
                f'"{self.float_abi}" is for the devices. Allowed on the host: "hard". For '
                'integer arithmetic there, set binary64 = "c" under [kernels].',
            )
        self.budget.check_against(self.operations, self.definition, self.core)
        if self.sampler == "external" and self.signer != "fixed":
            raise Conflict(
                "sampler",
                '"external" needs signer = "fixed", whose sampler the hardware repeats bit for '
                "bit. Two builds that sample differently from one seed would reveal the key.",
            )
        return self

    @model_validator(mode="after")
    def _check_device(self) -> Self:
        device = self.device
        if device and self.target != device.configured_core.target:
            raise Conflict(
                "target",
                f'the {device.name} runs the code of "{device.configured_core.target}", not of '
                f'"{self.target}". Leave this key out.',
            )
        self._check_core_options()
        if device and self.clock and (problem := device.clock_problem(self.clock)):
            raise Conflict("clock", problem)
        for key in ("clock", "code_in_ram"):
            if getattr(self, key) and self.core.is_host:
                raise Conflict(key, "this key is for the devices. Leave it out on the host.")
        if self.execute_only and self.core.isa != "thumb":
            raise Conflict("execute_only", "this key is for the Cortex-M cores. Leave it out.")
        if self.ram_bus == "code" and self.ram_section is None:
            raise Conflict(
                "ram_bus",
                '"code" needs a ram_section that your linker script puts below 0x20000000. '
                "The default section runs among the variables, on the system bus.",
            )
        if self.variable_time_fpu is False and self._pins_native_fpu:
            raise Conflict(
                "variable_time_fpu", 'false rules out binary64 = "native", which [kernels] pins.'
            )
        return self

    def _check_core_options(self) -> None:
        """A spec may do without what its chip has, but never add to it."""
        chip = self._chip
        name = self.device.name if self.device else chip.title
        if self.dsp is not None and (problem := chip.dsp_problem(self.dsp, name)):
            raise Conflict("dsp", problem)
        if conflict := chip.timing_problem(self.pipeline, self.multiplier_cycles):
            raise Conflict(*conflict)
        for key in ("pipeline", "multiplier_cycles"):
            stated = getattr(self.device, key, None)
            if stated and getattr(self, key) not in (None, stated):
                raise Conflict(key, f"the {name} has {quoted(stated)}. Leave this key out.")
        kinds = FPU_KINDS[: FPU_KINDS.index(chip.fpu) + 1] if self.device else FPU_KINDS
        allowed = [kind for kind in kinds if kind in chip.fpus]
        if self.fpu not in (None, chip.fpu, *allowed):
            raise Conflict(
                "fpu",
                f'"{self.fpu}" does not suit the {name}. '
                f"Allowed: {listing(allowed or [chip.fpu])}.",
            )
        if self.core.fpu == "none" and self.float_abi != "soft":
            cause = f"the {name} has no FPU" if chip.fpu == "none" else 'fpu is "none"'
            raise Conflict("float_abi", f'{cause}. Allowed: "soft".')

    @property
    def _pins_native_fpu(self) -> bool:
        pin = self.kernels.get("binary64")
        return spelling(pin.get("variant") if isinstance(pin, dict) else pin) == "native"

    @property
    def allows_variable_time_fpu(self) -> bool:
        """Naming the FPU's target asks for it. Naming a device that has one does not."""
        if self.variable_time_fpu is not None:
            return self.variable_time_fpu
        return self.device is None or self._pins_native_fpu

    @property
    def is_hardened(self) -> bool:
        return self.hardening == "faults"

    @property
    def has_secrets(self) -> bool:
        return self.operations != ("verify",)

    @property
    def calls(self) -> dict[str, str]:
        """For each operation, the function that is timed and sized. Its name lacks the prefix."""
        return {operation: self.budget.call_for(operation) for operation in self.operations}

    @property
    def timed_operation(self) -> str:
        """The one whose time the budget limits, and by which a search ranks."""
        budget = self.budget
        wishes = (budget.minimize, budget.operation, budget.key_user, "sign", "verify", "keygen")
        return next(name for name in wishes if name is not None and name in self.operations)

    @property
    def profile(self) -> Device | None:
        return self.device

    @property
    def counts_cycles(self) -> bool:
        return self.core.pipeline is not None

    @property
    def speed_unit(self) -> Literal["cycles", "instructions"]:
        """A search ranks by cycles, unless there are none or the budget is in instructions."""
        return "cycles" if self.counts_cycles and not self.budget.instructions else "instructions"

    @property
    def assumes_no_wait_states(self) -> bool:
        """Whether the cycles leave out a device's flash, since its profile gives no timing."""
        return self.counts_cycles and self.device is not None and not self.device.gives_flash_timing

    @property
    def clock_hz(self) -> int | None:
        """Never None where cycles are counted."""
        if self.device:
            return self.clock or self.device.clock
        return self.clock or (BENCHMARK_CLOCK_HZ if self.counts_cycles else None)

    @property
    def wait_states(self) -> int | None:
        """Those that the cycles include. A bare target has none; None if there are no cycles."""
        if not self.counts_cycles:
            return None
        if self.device is None or self.assumes_no_wait_states:
            return 0
        return self.device.wait_states_at(self.clock or self.device.clock)

    def ram_section_of(self, kernel: str) -> str | None:
        """The section of a kernel's assembly, if the spec asks to run it from RAM."""
        named = self.code_in_ram
        wanted = named if isinstance(named, bool) else kernel in named
        return (self.ram_section or DEFAULT_RAM_SECTION) if wanted else None

    @property
    def definition(self) -> Scheme:
        return load_scheme(self.scheme)

    @property
    def core(self) -> Core:
        core = self._chip.configured(
            fpu=self.fpu, float_abi=self.float_abi, dsp=self.dsp, execute_only=self.execute_only
        )
        return core.timed_as(self.pipeline, self.multiplier_cycles)

    @property
    def _chip(self) -> Core:
        return self.device.configured_core if self.device else cores()[self.target]

    @property
    def logn(self) -> int:
        return self.degree.bit_length() - 1

    @property
    def solver(self) -> str:
        """The key generator that runs. "reference" asks for the scheme's own."""
        return self.definition.keygen_methods[0] if self.keygen == "reference" else self.keygen

    def error(self, key: str, problem: str) -> InputError:
        return InputError(f"{self._origin}: {key}: {problem}")
