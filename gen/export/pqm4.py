"""A scheme for the pqm4 benchmarking framework: one flat folder with api.h."""

from falconet.emit.prefix import with_prefix
from falconet.export.contents import Library, Sdk, Texts, under
from falconet.plan.nist import nist_layout
from falconet.spec.model import OPERATIONS, Spec
from falconet.spec.values import listing


def _adapt(spec: Spec) -> Spec:
    if spec.target != "cortex-m4":
        raise spec.error("target", f'pqm4 builds for "cortex-m4", not for "{spec.target}".')
    if spec.operations != OPERATIONS:
        raise spec.error("operations", f"pqm4 needs all of {listing(OPERATIONS)}.")
    if spec.prefix.lower() in ("api", "hal", "randombytes", "sendfn"):
        raise spec.error("prefix", f"pqm4 has a {spec.prefix}.h of its own. Choose another.")
    return spec.model_copy(update={"nist_api": True})


def implementation_path(library: Library) -> str:
    """pqm4 expects the same bits of all in one scheme's folder, so its name has what sets them."""
    spec = library.plan.spec
    algorithm = nist_layout(spec, library.plan.sizes).name.lower()
    scheme = f"{library.name}-{algorithm}-{spec.signer}-{spec.solver}"
    # pqm4 also builds a `ref` on the host, and compares its test vectors with the device's.
    implementation = "ref" if library.c_only else "m4f" if library.uses_fpu else "m4"
    return f"crypto_sign/{scheme}/{implementation}"


def _layout(library: Library) -> Texts:
    prefix = library.plan.spec.prefix
    adapter = {
        "api.h": with_prefix(library.render("pqm4_api.h"), prefix),
        f"{prefix}_pqm4.c": with_prefix(library.render("pqm4.c"), prefix),
    }
    flat = {**library.headers, **library.sources, **adapter}
    return under(implementation_path(library), flat) | under("examples", library.programs)


PQM4 = Sdk(_layout, _adapt, facts=lambda library: {"path": implementation_path(library)})
