"""The cores that Falconet builds for, each read from targets/CORE/core.toml.

docs/architecture.md explains each key.
"""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from falconet.locations import TARGETS
from falconet.spec.values import listing, merged, quoted

HOST = "host"
FPU_KINDS = ("none", "single", "double")
# What a kernel may require of a core, and what `check` holds a binary's instructions to.
FEATURES = {
    "thumb2": "the 32-bit Thumb-2 instructions",
    "dsp": "the DSP extension",
    "long-multiply": "a multiplier with a 64-bit result",
    "divide": "a divider",
    "unaligned": "unaligned loads and stores",
    "fpu": "an FPU",
    "binary64": "a double-precision FPU",
    "fpv5": "version 5 of the FPU",
    "armv8-m": "the instructions that Armv8-M added",
    "armv8.1-m": "the instructions that Armv8.1-M added",
    "compressed": "RISC-V's compressed instructions",
    "atomics": "RISC-V's atomic instructions",
    "avx2": "AVX2",
}
# The classes of instruction whose time may depend on their operands.
VARIABLE_TIME = ("divide", "multiply", "long-multiply", "float")


@dataclass(frozen=True)
class Tools:
    """The programs that build and run a core's code. `packages` has Debian's name for each.

    Without a `c_library` on a device, builds are freestanding and bring their own string.h.
    """

    gcc: str
    packages: Mapping[str, str]
    clang_target: str | None = None
    clang_flags: list[str] = field(default_factory=list)
    qemu: str | None = None
    c_library: str | None = None

    @property
    def ar(self) -> str:
        return f"{self.gcc.removesuffix('gcc').removesuffix('cc')}ar"


@dataclass(frozen=True)
class Board:
    """A QEMU machine with this very core. It serves builds that use none of what it `lacks`.

    `qemu` are the options that choose it. `files` start a program there, and print for it.
    """

    qemu: list[str]
    linker_script: str
    files: list[str]
    lacks: list[str] = field(default_factory=list)

    @property
    def linker_script_path(self) -> Path:
        return TARGETS / self.linker_script


@dataclass(frozen=True)
class Fpu:
    """One kind of FPU that a core can have. `target` is set where it changes the spec's target."""

    flags: list[str] = field(default_factory=list)
    features: list[str] = field(default_factory=list)
    target: str | None = None


@dataclass(frozen=True)
class Relative:
    """A core that runs this one's code and has more instructions, under the same timing rules.

    `architectures` is a pattern for what its binaries state, and `mnemonics` one for what it adds.
    """

    title: str
    architectures: str
    mnemonics: str
    emulated_as: str


@dataclass(frozen=True)
class Frames:
    """Bytes of stack. `shell` is what a public call keeps above the part that it wipes.

    A hardened build adds `hardened_shell` to `shell`, and `hardened_verify` to `verify`. The last
    five are added where the build has Keccak in compact C or in fast C, ChaCha20, binary64 in C,
    or an external sampler.
    """

    shell: int
    keygen: int
    sign: Mapping[str, int]
    verify: int
    hardened_shell: int
    hardened_verify: int
    compiled_keccak: int = 0
    fast_compiled_keccak: int = 0
    chacha: int = 0
    compiled_binary64: int = 0
    external_sampler: int = 0


@dataclass(frozen=True)
class Core:
    """A core with its options set: its FPU, the float ABI, and the features that a chip left out.

    `name` is its folder under targets/. `cpus` are the names that a device profile may give it.
    `fpus` are the kinds among which a chip can choose. Paths are relative to targets/.
    """

    name: str
    title: str
    isa: str
    family: str
    tools: Tools
    fixed_features: frozenset[str]
    variable_time: frozenset[str]
    stack: Mapping[str, Frames]
    cpus: tuple[str, ...] = ()
    cpu_flags: tuple[str, ...] = ()
    # For each feature that a chip may leave out, the flags that then replace `cpu_flags`.
    flags_without: Mapping[str, list[str]] = field(default_factory=dict)
    # Rust's name for it, without the "hf" that the hard float ABI adds.
    rust_target: str = ""
    fpus: Mapping[str, Fpu] = field(default_factory=dict)
    boards: tuple[Board, ...] = ()
    files: Mapping[str, list[str]] = field(default_factory=dict)
    # By kernel, the knobs that replace every preset's on this core.
    knobs: Mapping[str, Mapping[str, int | str | bool]] = field(default_factory=dict)
    # A condition for #if that holds when compiling for it, and Zephyr's symbol for it. They are
    # needed if it has `hazards`.
    preprocessor_test: str | None = None
    kconfig_symbol: str | None = None
    # The designs that are timed, each in timing/NAME.toml, and the chip's. The first is the usual.
    pipelines: tuple[str, ...] = ()
    pipeline: str | None = None
    # For a core without a pipeline, another's by which to order its instructions.
    scheduled_as: str | None = None
    # Where the chip's maker chooses the multiplier: the cycles that it may take, and that it does.
    multipliers: tuple[int, ...] = ()
    multiplier_cycles: int | None = None
    # Whether a profile must give the flash's timing, and a budget may not count instructions.
    strict_timing: bool = False
    # The emulator's CPU model; by default its most capable. It may have more than the core.
    emulated_as: str = ""
    # The `architectures` that its binaries state, and any `cpus` beyond those above.
    attributes: Mapping[str, list[str]] = field(default_factory=dict)
    relatives: tuple[Relative, ...] = ()
    # A pattern for the mnemonics that it has beyond its features, if it stands for a relative.
    more_mnemonics: str = ""
    fpu: str = "none"
    float_abi: str = "hard"
    left_out: frozenset[str] = frozenset()
    execute_only: bool = False

    def configured(
        self,
        *,
        fpu: str | None = None,
        float_abi: str | None = None,
        dsp: bool | None = None,
        execute_only: bool | None = None,
    ) -> "Core":
        """None keeps an option as it is. The float ABI is then the usual one for that FPU."""
        fpu = fpu or self.fpu
        left_out = self.left_out if dsp is None else frozenset(() if dsp else ("dsp",))
        return replace(
            self,
            fpu=fpu,
            float_abi=float_abi or ("soft" if fpu == "none" else "hard"),
            left_out=left_out & self.flags_without.keys(),
            execute_only=self.execute_only if execute_only is None else execute_only,
        )

    def relative_for(self, architecture: str) -> "Core | None":
        """This core as the relative whose binaries state that architecture."""
        for kin in self.relatives:
            if re.fullmatch(kin.architectures, architecture):
                return replace(
                    self, title=kin.title, more_mnemonics=kin.mnemonics, emulated_as=kin.emulated_as
                )
        return None

    def timed_as(self, pipeline: str | None, multiplier_cycles: int | None) -> "Core":
        """None keeps an option as it is."""
        return replace(
            self,
            pipeline=pipeline or self.pipeline,
            multiplier_cycles=multiplier_cycles or self.multiplier_cycles,
        )

    def timing_problem(
        self, pipeline: str | None, multiplier_cycles: int | None
    ) -> tuple[str, str] | None:
        """The key that this core cannot take, and why."""
        for key, value, allowed in (
            ("pipeline", pipeline, self.pipelines),
            ("multiplier_cycles", multiplier_cycles, self.multipliers),
        ):
            if value is not None and value not in allowed:
                remedy = f"Allowed: {listing(allowed)}." if allowed else "Leave this key out."
                return key, f"{quoted(value)} does not suit the {self.title}. {remedy}"
        return None

    def dsp_problem(self, wanted: bool, chip: str) -> str | None:
        """Why this chip cannot be set to have, or to lack, the DSP extension."""
        if wanted and "dsp" not in self.chip_features:
            return f"the {chip} has no DSP extension. Allowed: false."
        if not wanted and "dsp" in self.chip_features and "dsp" not in self.flags_without:
            return f"every {self.title} has the DSP extension. Allowed: true."
        return None

    @property
    def is_host(self) -> bool:
        """Whether its code runs natively. Every other core's runs under emulation."""
        return self.isa == HOST

    @property
    def cpu(self) -> str:
        """Its name in a device profile, and for `measure --core`."""
        return self.cpus[0] if self.cpus else self.name

    @property
    def target(self) -> str:
        """Its name in a spec."""
        return self._fpu.target or self.name

    @property
    def chip_features(self) -> frozenset[str]:
        """What the chip has, whether or not the float ABI lets a build use it."""
        return self.fixed_features - self.left_out | frozenset(self._fpu.features)

    @property
    def features(self) -> frozenset[str]:
        """What a build may use."""
        unused = self._fpu.features if self.float_abi == "soft" else ()
        return self.chip_features - frozenset(unused)

    @property
    def hazards(self) -> frozenset[str]:
        """Why another core's portable C may not be constant time here. Its own avoids these."""
        lacking = {"long-multiply", "divide"} - self.fixed_features
        return frozenset(lacking | self.variable_time & {"long-multiply"})

    @property
    def machine_flags(self) -> tuple[str, ...]:
        """What tells the compiler of the core, without its FPU."""
        cpu = next(map(self.flags_without.__getitem__, self.left_out), self.cpu_flags)
        return (*cpu, *["-mpure-code"] * self.execute_only)

    @property
    def float_flags(self) -> tuple[str, ...]:
        if self.isa != "thumb":
            return ()
        unit = () if self.float_abi == "soft" else self._fpu.flags
        return (f"-mfloat-abi={self.float_abi}", *unit)

    @property
    def flags(self) -> tuple[str, ...]:
        return (*self.machine_flags, *self.float_flags)

    @property
    def board(self) -> Board:
        """Not for the host."""
        return next(board for board in self.boards if self.features.isdisjoint(board.lacks))

    @property
    def qemu_command(self) -> list[str]:
        """Runs the program whose path follows. Not for the host.

        Under -icount the guest's clock counts instructions, so its limit holds on any machine.
        """
        assert self.tools.qemu is not None
        options = ["-nodefaults", "-display", "none", "-semihosting", "-icount", "shift=0"]
        return [self.tools.qemu, *self.board.qemu, *options, "-kernel"]

    @property
    def freestanding_flags(self) -> tuple[str, ...]:
        """For our own programs, where the compiler has no C library and we bring string.h."""
        if "libc" not in self.files:
            return ()
        return ("-ffreestanding", f"-idirafter{(TARGETS / self.files['libc'][0]).parent}")

    @property
    def cross_file(self) -> Path:
        return TARGETS / self.name / "cross.ini"

    @property
    def scheduled_for(self) -> str | None:
        """The pipeline by which the builder orders its instructions."""
        return self.pipeline or self.scheduled_as

    @property
    def timing_file(self) -> Path:
        """Only for a core with a `pipeline`."""
        return TARGETS / self.name / "timing" / f"{self.pipeline}.toml"

    @property
    def _fpu(self) -> Fpu:
        return self.fpus.get(self.fpu, Fpu())


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _load(path: Path) -> Core:
    keys = _read(path)
    if keys["isa"] != HOST:
        keys = merged(_read(TARGETS / keys["isa"] / "isa.toml"), keys)
    features, variable_time = frozenset(keys.pop("features")), frozenset(keys.pop("variable_time"))
    if unknown := (features - FEATURES.keys()) | (variable_time - set(VARIABLE_TIME)):
        raise ValueError(f"{path} names what no core has: {', '.join(sorted(unknown))}")
    pipelines = tuple(keys.pop("pipelines", ()))
    return Core(
        name=path.parent.name,
        tools=Tools(**keys.pop("tools")),
        fixed_features=features,
        variable_time=variable_time,
        stack={level: Frames(**frames) for level, frames in keys.pop("stack").items()},
        cpus=tuple(keys.pop("cpus", ())),
        pipelines=pipelines,
        pipeline=next(iter(pipelines), None),
        multipliers=tuple(keys.pop("multipliers", ())),
        cpu_flags=tuple(keys.pop("flags", ())),
        fpus={kind: Fpu(**unit) for kind, unit in keys.pop("fpus", {}).items()},
        boards=tuple(Board(**board) for board in keys.pop("boards", ())),
        relatives=tuple(Relative(**relative) for relative in keys.pop("relatives", ())),
        **keys,
    ).configured()


@cache
def cores() -> dict[str, Core]:
    """By the name that a spec's `target` gives, with their usual options. The host comes last."""
    found = map(_load, TARGETS.glob("*/core.toml"))
    return {core.name: core for core in sorted(found, key=lambda core: (core.is_host, core.name))}


@cache
def cores_by_cpu() -> dict[str, Core]:
    """By the name that a device profile's `core` gives. A name may also choose the pipeline."""
    return {
        cpu: core.timed_as(cpu if cpu in core.pipelines else None, None)
        for core in cores().values()
        for cpu in core.cpus
    }


PIPELINES = tuple(pipeline for core in cores().values() for pipeline in core.pipelines)
MULTIPLIERS = tuple(sorted({cycles for core in cores().values() for cycles in core.multipliers}))
