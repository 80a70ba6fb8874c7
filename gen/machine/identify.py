"""Which core a binary was compiled for, by the attributes that the compiler left in it."""

from falconet.isa.interface import Attributes
from falconet.spec.cores import Core, cores


def fits(found: Attributes, core: Core) -> bool:
    """Whether these are the attributes of a build for this core, whatever its options."""
    cpus = ("", *core.cpus, *core.attributes.get("cpus", ()))
    return found.architecture in core.attributes.get("architectures", ()) and found.cpu in cpus


def core_of(found: Attributes, expected: Core | None = None) -> Core | None:
    """`expected` if the attributes fit it, else the first core that they fit. None if none does.

    Attributes do not tell all cores apart: GCC leaves the same for the M4 and for an M7 without
    double precision.
    """
    has_dsp = "dsp" in found.features
    if expected and fits(found, expected):
        # Attributes can show that a chip lacks an option, but cannot give it one.
        return expected.configured(float_abi=expected.float_abi, dsp=None if has_dsp else False)
    candidates = [
        core.configured(fpu=fpu, dsp=has_dsp)
        for core in cores().values()
        if fits(found, core)
        for fpu in (core.fpu, *core.fpus)
    ]
    return min(candidates, key=lambda core: len(found.features - core.chip_features), default=None)
