"""What every kernel description offers to the plan."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from falconet.asm import Module
    from falconet.spec.scheme import Scheme

Knob = int | str | bool
Knobs = Mapping[str, Knob]


@dataclass(frozen=True)
class Setting:
    """The facts of a build that a kernel may depend on. No knob changes these."""

    scheme: "Scheme"
    logn: int
    fpu_registers: bool
    external_sampler: bool = False


@dataclass(frozen=True)
class Family:
    """One description, and the variants that its knobs span.

    `knobs` lists the allowed values of each knob. Every preset sets every knob. `describe` raises
    ValueError, with a sentence for the user, if a combination cannot be built. Below `min_logn`
    only the C twin exists.
    """

    name: str
    knobs: Mapping[str, tuple[Knob, ...]]
    presets: Mapping[str, Knobs]
    describe: Callable[[Setting, Knobs], "Module"]
    min_logn: int = 2
