"""Sources for single parts of a library, for tests that build them alone."""

from falconet.emit.sources import render_parts
from falconet.kernels.binary64 import native, thumb2
from falconet.kernels.contract import Setting
from falconet.plan.arch import arch_part
from falconet.plan.common import core_parts
from falconet.plan.kernels import portable_parts
from falconet.plan.replacement import with_replacements
from falconet.spec.cores import cores
from falconet.spec.scheme import load_scheme


def sources_for(parts, *, scheme="falcon", logn=9, target="cortex-m4"):
    """File names and text of the parts and of what all parts need. `scheme` may be a name.

    The Cortex-M4's primitives also compile on the host.
    """
    scheme = load_scheme(scheme) if isinstance(scheme, str) else scheme
    shared = [*core_parts(scheme, logn), arch_part(cores()[target])]
    return render_parts(with_replacements([*shared, *parts]))


def binary64_parts(way, target, module=None):
    """`way` is "c", "native" or "assembly", which takes a module."""
    parts = portable_parts("binary64", Setting(load_scheme("falcon"), 9, fpu_registers=False))
    implementation = {"native": native, "assembly": thumb2}.get(way)
    return parts + (implementation.parts(cores()[target], module) if implementation else [])
