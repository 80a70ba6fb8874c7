"""A kernel is a contract with portable C. An implementation replaces some or all of that C.

Each kernel's folder defines KERNEL. Each of its modules that defines IMPLEMENTATION is found by
itself, so a new implementation is a new module and nothing else.

A kernel whose portable C has knobs defines those in its module `c`. One setting of them is a
layout, by which the plan picks files and sizes the work area.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import TYPE_CHECKING

from falconet.kernels.parts import Part

if TYPE_CHECKING:
    from falconet.asm import Module
    from falconet.spec.cores import Core
    from falconet.spec.model import Spec
    from falconet.spec.scheme import Scheme

Knob = int | str | bool
Knobs = Mapping[str, Knob]
ASSEMBLY = "assembly"
PORTABLE = "c"
# The other variants. Each is implemented by the module of its name.
_WITHOUT_ASSEMBLY = (PORTABLE, "native", "external")


@dataclass(frozen=True)
class Setting:
    """The facts of a build that a kernel may depend on. No knob changes these.

    `features` are those of the core that a kernel may use on this build's data, in alphabetical
    order. Where the build has secrets, they leave out a multiplier whose time varies. `compact`
    asks portable C for its smallest form, and not its fastest. The `host` is taken to have 64-bit
    registers.
    """

    scheme: "Scheme"
    logn: int
    fpu_registers: bool
    external_sampler: bool = False
    features: tuple[str, ...] = ("dsp", "long-multiply", "thumb2")
    compact: bool = False
    # The timing by which a Thumb-2 module orders its instructions.
    pipeline: str = "cortex-m4"
    host: bool = False
    external_keccak: bool = False
    yield_hook: bool = False
    # Whether code must never be read as data. Thumb-2's never is.
    execute_only: bool = False
    # The key generator: "reference" or "lean".
    solver: str = "reference"
    signer: str = "binary64"
    # Whether a device's FPU does the arithmetic of binary64.
    native_binary64: bool = False


@dataclass(frozen=True)
class Contract:
    """`headers` state the contract, and `portable` gives the C that every core can run.

    `stem` names the file of an implementation's assembly.
    """

    stem: str
    headers: Sequence[str]
    portable: Callable[[Setting], Sequence[Part]]


@dataclass(frozen=True)
class Demand:
    """A value that a knob must have in some build. It replaces the preset's, and refuses a pin."""

    knob: str
    value: Knob
    reason: str


def _no_assembly(_setting: Setting, _knobs: Knobs) -> "Module":
    raise TypeError("only assembly has a description")


@dataclass(frozen=True)
class Implementation:
    """One way to provide a kernel's functions, and the variants that its knobs span.

    It serves the cores of `isa` (None is any) that have all the features that it `requires`, and
    none that it `avoids`. Below `min_logn` it serves no build.

    Assembly comes from `describe`, and replaces the functions that it exports; the others stay in
    portable C. `describe` raises ValueError, with a sentence for the user, if a combination of
    knobs cannot be built. `knobs` lists the allowed values of each, and every preset sets them all.

    `parts` is for an implementation that brings files, or replaces functions without assembly.

    With the variant PORTABLE it has only `knobs` and `presets`, which span the kernel's layouts.
    `demands` gives the values that a spec, or the knobs that it pins, leave no choice about.
    """

    variant: str = ASSEMBLY
    isa: str | None = "thumb"
    requires: tuple[str, ...] = ()
    avoids: tuple[str, ...] = ()
    knobs: Mapping[str, tuple[Knob, ...]] = field(default_factory=dict)
    presets: Mapping[str, Knobs] = field(default_factory=dict)
    describe: Callable[[Setting, Knobs], "Module"] = _no_assembly
    parts: Callable[["Core", "Module | None"], Sequence[Part]] | None = None
    min_logn: int = 2
    demands: Callable[["Spec", Knobs], Iterable[Demand]] = lambda _spec, _pins: ()

    def nearest_preset(self, knobs: Knobs) -> str:
        """The preset that lends its name to this setting of all knobs."""

        def distance(preset: str) -> int:
            return sum(
                abs(values.index(knobs[knob]) - values.index(self.presets[preset][knob]))
                for knob, values in self.knobs.items()
            )

        return min(self.presets, key=distance)


def contract_of(kernel: str) -> Contract:
    found: Contract = import_module(f"{__package__}.{kernel}").KERNEL
    return found


@cache
def implementations_of(kernel: str, *, assembly: bool = True) -> list[Implementation]:
    """Those that require the most come first. Without `assembly`, no builder is imported."""
    package = import_module(f"{__package__}.{kernel}")
    names = (found.name for found in iter_modules(package.__path__))
    modules = (f"{package.__name__}.{n}" for n in names if assembly or n in _WITHOUT_ASSEMBLY)
    found = (getattr(import_module(name), "IMPLEMENTATION", None) for name in modules)
    return sorted(filter(None, found), key=lambda one: -len(one.requires))
