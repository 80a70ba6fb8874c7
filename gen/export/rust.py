"""A no_std crate: a safe interface in rust/, over the usual tree of C."""

import re

from falconet.export.contents import SEED_BYTES, Library, Sdk, Texts, example_data
from falconet.plan.requirements import kernel_features
from falconet.spec.interface import CONFIRMED, DIGEST_BYTES, Input, Status

_PROTOTYPE = re.compile(r"^(\w+_status|uint32_t) (\w+)\(([^;]*)\);", re.MULTILINE)
_PARAMETER = re.compile(r"(const )?(\w+) (\*)?(\w+)(\[\w+\])?")
_TYPES = {"uint8_t": "u8", "uint32_t": "u32", "size_t": "usize"}
# The crate reaches the first two through their forms with a mode, and has no use for the others.
_UNUSED = re.compile(r"sign|verify|self_test_\w+|mu_\w+|verify_batch")


def _camel(name: str) -> str:
    return name.title().replace("_", "")


def _calls(library: Library) -> dict[str, tuple[list[str], str]]:
    """Each call's parameters and result in Rust. They come from the header, so the two agree."""
    prefix = library.plan.spec.prefix

    def in_rust(parameter: str) -> str:
        found = _PARAMETER.fullmatch(parameter.strip())
        assert found, parameter
        const, c_type, star, name, array = found.groups()
        rust = _TYPES.get(c_type) or _camel(c_type.removeprefix(f"{prefix}_"))
        pointer = ("*const " if const else "*mut ") if star or array else ""
        return f"{name}: {pointer}{rust}" + "<'_>" * (rust == "Mode")

    # Arm's ABI may make a status one byte, but a function returns it widened to 32 bits.
    return {
        name: (list(map(in_rust, parameters.split(","))), _TYPES.get(result, "c_uint"))
        for result, name, parameters in _PROTOTYPE.findall(library.headers[f"{prefix}.h"])
        if not _UNUSED.fullmatch(name.removeprefix(f"{prefix}_"))
    }


def _areas(library: Library) -> dict[str, tuple[int, str]]:
    """Each work area's size and purpose. The self-test's is the header's union."""
    spec, sizes = library.plan.spec, library.plan.sizes
    areas = {"KeyWork": (sizes.key_work, "deriving a public key")} if spec.has_secrets else {}
    tested = []
    if "keygen" in spec.operations:
        areas["KeygenWork"] = sizes.keygen_work, "generating keys"
        tested.append(sizes.keygen_work + sizes.public_key + sizes.secret_key)
    if "sign" in spec.operations:
        areas["SignWork"] = sizes.sign_work, "signing"
        areas["SignExpandedWork"] = sizes.sign_expanded_work, "expanded keys"
        tested.append(sizes.sign_work + sizes.signature)
    if "verify" in spec.operations:
        areas["VerifyWork"] = sizes.verify_work, "verifying"
        tested.append(sizes.verify_work)
    return areas | {"SelfTestWork": (-(-max(tested) // 8) * 8, "the self-test")}


def _core_flags(library: Library) -> dict[str, str]:
    """By the start of a Rust target's name. The sources refuse any core that is still wrong."""
    needed, flags = kernel_features(library.plan), {}
    if "dsp" in needed:
        flags["thumbv8m.main"] = "-march=armv8-m.main+dsp"
    if "binary64" in needed and not library.plan.spec.core.is_host:
        flags["thumbv7em-none-eabihf"] = "-mfpu=fpv5-d16"
    if library.plan.spec.execute_only:
        flags["thumb"] = "-mpure-code"
    return flags


def _layout(library: Library) -> Texts:
    plan, spec = library.plan, library.plan.spec
    has = {name: name in spec.operations for name in ("keygen", "sign", "verify")}
    modules = ["error", "ffi", "keys", "work", *(name for name in ("sign", "verify") if has[name])]
    modules += ["message"] * (has["sign"] or has["verify"])
    values = {
        **has,
        **example_data(spec),
        "crate": library.name,
        "seed_bytes": SEED_BYTES,
        "sizes": plan.sizes,
        "modules": sorted(modules),
        "calls": _calls(library),
        "areas": _areas(library),
        "errors": {_camel(status.name): status for status in Status if status},
        "inputs": [input for input in Input if input and spec.definition.has_modes],
        "digest_bytes": DIGEST_BYTES,
        "confirmed": CONFIRMED,
        "core_flags": _core_flags(library),
        "self_contained": library.is_self_contained,
    }
    paths = ["build.rs", *(f"rust/{module}.rs" for module in ("lib", *modules))]
    paths += ["tests/api.rs"] * library.is_self_contained
    opening = f"// {library.notice}\n\n"
    crate = {
        path: opening + library.render(f"rust/{path.rpartition('/')[2]}", **values)
        for path in paths
    }
    return library.tree() | crate | {"Cargo.toml": library.render("rust/Cargo.toml")}


def _facts(library: Library) -> Texts:
    spec = library.plan.spec
    if spec.core.is_host:
        return {}
    target = spec.core.rust_target + "hf" * (spec.core.float_abi == "hard")
    return {"rust_target": target, "compiler": spec.core.tools.gcc}


RUST = Sdk(_layout, facts=_facts)
