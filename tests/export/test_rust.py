"""The crate under the real Cargo, and firmware with it on QEMU."""

import re
import tomllib

import pytest

from support.exports import VERIFIER, export, link_for_core, run, status_on_qemu, write

FNDSA = "fndsa-2026-07"
TOY = {"target": "host", "degree": 16, "c_only": True}
# Debian's Rust comes with the sources of `core`, from which Cargo can build it for a device.
DEBIAN = {"PATH": "/usr/bin:/bin", "RUSTC_BOOTSTRAP": 1}
MANIFEST = """
[package]
name = "firmware"
edition = "2024"

[lib]
path = "firmware.rs"
crate-type = ["staticlib"]

[dependencies]
falconet = { path = "falconet" }

[profile.release]
panic = "abort"
opt-level = "s"
"""
FIRMWARE = """
#![no_std]
use falconet::signature::Verifier;
use falconet::{rand_core, Error, KeyPair, KeygenWork, SelfTestWork, SignWork};

struct Counter(u8);
impl rand_core::TryRng for Counter {
    type Error = rand_core::Infallible;
    fn try_next_u32(&mut self) -> Result<u32, Self::Error> { unimplemented!() }
    fn try_next_u64(&mut self) -> Result<u64, Self::Error> { unimplemented!() }
    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Self::Error> {
        bytes.fill_with(|| { self.0 += 1; self.0 });
        Ok(())
    }
}
impl rand_core::TryCryptoRng for Counter {}

fn exercise() -> Result<bool, Error> {
    let rng = &mut Counter(0);
    falconet::self_test(&mut SelfTestWork::new())?;
    let keys = KeyPair::generate(rng, &mut KeygenWork::new())?;
    let signature = keys.secret.sign_in(b"firmware", rng, &mut SignWork::new())?;
    let refusal = keys.public.verify_in(b"other", &signature, &mut Default::default());
    Ok(keys.public.verify(b"firmware", &signature).is_ok()
        && refusal == Err(Error::SignatureMismatch))
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    if exercise() == Ok(true) { 42 } else { 1 }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Cargo's folder, which keeps the dependencies from one crate to the next."""
    return tmp_path_factory.mktemp("cargo")


def test_the_crate_declares_every_call_as_the_header_does(tmp_path):
    plan = export("rust", tmp_path, prefix="boot", hardening="faults", **VERIFIER)

    manifest = tomllib.loads((tmp_path / "Cargo.toml").read_text())
    declared = " ".join((tmp_path / "rust/ffi.rs").read_text().split())
    used = {name for path in tmp_path.glob("rust/*.rs") for name in calls_in(path.read_text())}

    assert (manifest["package"]["name"], manifest["package"]["links"]) == ("falconet_boot", "boot")
    assert list(manifest["dependencies"]) == ["signature"]
    assert used == set(re.findall(r"pub fn (\w+)", declared))
    assert "fn boot_verify_confirm( work: *const VerifyWork, ) -> u32;" in declared
    assert "( work: *mut VerifyWork, data: *const u8, data_len: usize, ) -> c_uint;" in declared
    assert f"(VerifyWork, {plan.sizes.verify_work}," in (tmp_path / "rust/work.rs").read_text()
    compiled = re.findall(r'"src/(.+)"', (tmp_path / "build.rs").read_text())
    assert compiled == sorted(path.name for path in tmp_path.glob("src/*.[cS]"))


def calls_in(source):
    return re.findall(r"ffi::([a-z]\w+)\(", source)


@pytest.mark.long
@pytest.mark.xdist_group("rust")
@pytest.mark.parametrize(
    "keys",
    [
        {"target": "host"},
        TOY | {"scheme": FNDSA, "signer": "fixed", "hardening": "faults", "yield_hook": True},
        TOY | {"operations": ["verify"], "format": "compressed", "prefix": "boot"},
        TOY | {"operations": ["sign"], "target": "cortex-m4"},
        TOY | {"operations": ["keygen"], "keygen": "lean"},
        TOY | {"operations": ["keygen", "verify"], "scheme": FNDSA},
    ],
    ids=str,
)
def test_its_tests_and_examples_pass_and_it_is_clean(tmp_path, built, keys):
    export("rust", tmp_path, **keys)
    settings = {"CARGO_TARGET_DIR": built, "RUSTDOCFLAGS": "-Dwarnings", "cwd": tmp_path}

    tested = run("cargo", "test", **settings)
    run("cargo", "clippy", "--all-targets", "--", "-Dwarnings", **settings)
    run("cargo", "doc", "--no-deps", **settings)

    _, interface, examples = map(int, re.findall(r"test result: ok. (\d+) passed", tested))
    assert interface >= 4 and examples >= 1
    assert "warning" not in tested


@pytest.mark.long
@pytest.mark.xdist_group("rust")
@pytest.mark.parametrize(
    ("core", "execute_only"),
    [
        *((core, False) for core in ("cortex-m4", "cortex-m33", "cortex-m0plus", "rv32imc")),
        ("cortex-m0plus", True),
    ],
)
def test_firmware_runs_by_the_readmes_steps(tmp_path, built, core, execute_only):
    keys = {"target": core, "signer": "fixed", "keygen": "lean", "execute_only": execute_only}
    export("rust", tmp_path / "falconet", **keys)
    write(tmp_path, {"Cargo.toml": MANIFEST, "firmware.rs": FIRMWARE})
    target = re.search(r"--target ([\w.-]+)", (tmp_path / "falconet/README.md").read_text())[1]

    cargo = ["/usr/bin/cargo", "build", "--release", "-Zbuild-std=core", "--target", target]
    run(*cargo, cwd=tmp_path, CARGO_TARGET_DIR=built / "debian", **DEBIAN)
    archive = built / "debian" / target / "release/libfirmware.a"

    assert status_on_qemu(link_for_core(tmp_path, core, archive), core) == 42
    if execute_only:
        (ours,) = (built / "debian" / target).glob("release/build/falconet-*/out/libfalconet.a")
        assert ".word" not in run("arm-none-eabi-objdump", "-d", ours, cwd=tmp_path)
