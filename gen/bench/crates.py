"""Builds the Rust crates that we are measured against, in the user's cache folder."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from falconet.bench.cpu import cpu_name
from falconet.build import tools
from falconet.cache import Store
from falconet.errors import SetupError
from falconet.files import write_if_changed

SOURCES = Path(__file__).resolve().parent / "peers"
CRATE_FOR_SCHEME = {"falcon": "pqcrypto-falcon", "fndsa-2026-07": "fn-dsa"}


@dataclass(frozen=True)
class Flags:
    """On top of the release profile in Cargo.toml."""

    name: str
    rust: str
    c: str


# Tuning for the very CPU does not always win, so both builds are timed.
FLAG_SETS = (
    Flags("generic", "", "-O3"),
    Flags("native", "-C target-cpu=native", "-O3 -march=native"),
)


def crate_version(crate: str) -> str:
    pin = tomllib.loads((SOURCES / "Cargo.toml").read_text())["dependencies"][crate]
    return str(pin if isinstance(pin, str) else pin["version"]).lstrip("=")


def require_cargo() -> str:
    cargo = tools.find("cargo")
    if cargo is None:
        raise SetupError("bench builds its peers with cargo, which is not installed. Install Rust.")
    return cargo


def build_crates(flags: Flags) -> Path:
    """The shared library that holds both crates. Only the first build needs the registry."""
    home = Store("builds").workspace("peers")
    # Machines may share a home folder, and could not run each other's native builds.
    target = home / re.sub(r"\W+", "-", f"{cpu_name()} {flags.name}")
    command = [require_cargo(), "build", "--release", "--quiet"]
    command += ["--manifest-path", str(home / "Cargo.toml"), "--target-dir", str(target)]
    environment = {"RUSTFLAGS": flags.rust, "CFLAGS": flags.c}
    with FileLock(home / "lock"):
        for name in ("Cargo.toml", "lib.rs"):
            write_if_changed(home / name, (SOURCES / name).read_bytes())
        tools.run(command, what="Building the peers with cargo", folder=home, env=environment)
    return target / "release" / "libpeers.so"
