"""Who takes part."""

from functools import cache

from falconet.bench.contender import Contender
from falconet.bench.crates import CRATE_FOR_SCHEME, Flags, build_crates
from falconet.build.delivery import build_library
from falconet.build.folder import BuildFolder
from falconet.cache import Store
from falconet.plan.planner import plan_library
from falconet.plan.sizes import sizes_of
from falconet.spec.files import parse_spec, spec_text


@cache
def our_build(scheme: str, degree: int) -> BuildFolder:
    """The library as `falconet build` makes it, with no flag for this CPU."""
    spec = parse_spec({"scheme": scheme, "degree": degree, "target": "host", "insecure": True})
    return build_library(plan_library(spec), Store("builds").workspace(spec_text(spec)), "whole")


def our_contender(scheme: str, degree: int) -> Contender:
    folder = our_build(scheme, degree)
    sizes = folder.plan.sizes
    return Contender("falconet", "generic", scheme, sizes, folder.program("whole"), "falconet")


def peer_contenders(flags: Flags, degree: int) -> list[Contender]:
    library = build_crates(flags)
    peers = []
    for scheme, crate in CRATE_FOR_SCHEME.items():
        sizes = sizes_of(parse_spec({"scheme": scheme, "degree": degree, "target": "host"}))
        prefix = f"{crate.replace('-', '_')}_{degree}"
        peers.append(Contender(crate, flags.name, scheme, sizes, library, prefix))
    return peers
