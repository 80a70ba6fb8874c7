"""Sources for single parts of a library, for tests that build them alone."""

from falconet.emit.sources import render_parts
from falconet.plan.arch import arch_part
from falconet.plan.common import core_parts
from falconet.spec.cores import cores
from falconet.spec.scheme import load_scheme


def sources_for(parts, *, scheme="falcon", logn=9, target="cortex-m4"):
    """File names and text of the parts and of what all parts need. `scheme` may be a name.

    The Cortex-M4's primitives also compile on the host.
    """
    scheme = load_scheme(scheme) if isinstance(scheme, str) else scheme
    return render_parts([*core_parts(scheme, logn), arch_part(cores()[target]), *parts])
