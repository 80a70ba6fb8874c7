"""Stores, in a folder named after the installed Falconet's version, a file of each format.

Run it once for each release, on that release: `.venv/bin/python tests/releases/record.py`.
test_releases.py holds every later version to what is stored. The keys are public test keys.
"""

import inspect
import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import click

from falconet import __version__, image, keys
from falconet.cli.main import falconet as commands
from falconet.spec.files import parse_spec, spec_text

SEED = bytes(range(48)).hex()
MESSAGE = b"firmware 1.2.3\n"
PASSPHRASE = "a public test passphrase"
SCHEMES = ("falcon", "fndsa-2026-07")
SIGNERS = ("binary64", "fixed")
PROFILES = {
    "own-m4": 'core = "cortex-m4"\nfpu = "single"\nflash = "512 KiB"\nram = "128 KiB"\n'
    'clock = "100 MHz"\nwait_states = { "30 MHz" = 0, "100 MHz" = 3 }\nflash_read_bytes = 16\n'
    "prefetch = true\ncode_cache = { lines = 64, line_bytes = 16 }\n",
    "own-m7": 'core = "cortex-m7"\nfpu = "double"\nram = "512 KiB"\nclock = "400 MHz"\n',
}
# The keys that add to the header.
HARDENED = {"scheme": "falcon", "target": "host", "hardening": "faults", "yield_hook": True}
# Each is exported, which pins every kernel and knob.
SPECS = {
    "bootloader": 'device = "own-m4.toml"\noperations = ["verify"]\noptimize = "size"\n'
    '[budget]\nflash = "6 KiB"\ntime = "20 ms"\n',
    "fixed": 'device = "stm32f407"\nsigner = "fixed"\ncode_in_ram = ["keccak"]\nprefix = "acme"\n',
    "single-precision-m7": 'device = "stm32f746"\noptimize = "balanced"\n',
    "native": 'device = "own-m7.toml"\nvariable_time_fpu = true\n'
    "[budget]\ninstructions = 9000000\n",
    "host": 'target = "host"\nnist_api = true\ntesting = true\n',
    "hardware": 'target = "cortex-m4"\nsigner = "fixed"\nsampler = "external"\n',
    "m0plus": 'device = "rp2040"\nsigner = "fixed"\nyield_hook = true\n',
    "execute-only": 'device = "stm32g071"\noperations = ["verify"]\nexecute_only = true\n',
    "m3": 'target = "cortex-m3"\noptimize = "balanced"\nkeygen = "lean"\n',
    "m33": 'device = "nrf5340"\noperations = ["verify"]\nhardening = "faults"\n'
    '[kernels]\nverifier = { key = "pieces" }\n',
    "m55": 'target = "cortex-m55"\nsigner = "fixed"\n[kernels]\nsigner = { tight = true }\n',
    "rv32": 'device = "rp2350-riscv"\nsigner = "fixed"\n',
}


def interface():
    """Every command with its flags, and every name of the Python API with its parameters."""

    def flags(command, name):
        found = {name: sorted(flag for given in command.params for flag in given.opts)}
        context = click.Context(command)
        for inner in command.list_commands(context) if isinstance(command, click.Group) else ():
            found |= flags(command.get_command(context, inner), f"{name} {inner}")
        return found

    def parameters(thing):
        return list(inspect.signature(thing).parameters) if inspect.isroutine(thing) else []

    python = {}
    public = {name: getattr(module, name) for module in (keys, image) for name in module.__all__}
    for name, thing in public.items():
        python[name] = parameters(thing)
        if inspect.isclass(thing) and not issubclass(thing, Exception):
            members = (member for member in inspect.getmembers(thing) if member[0][0] != "_")
            python |= {f"{name}.{member}": parameters(value) for member, value in members}
    return {"commands": flags(commands, "falconet"), "python": python}


def record(out, work):
    def run(*words, module="falconet"):
        command = [sys.executable, "-P", "-m", module, *map(str, words)]
        return subprocess.run(command, cwd=work, check=True, stdout=subprocess.PIPE).stdout

    def export(spec, sdk, *flags):
        folder = work / f"{spec}-{sdk}"
        run("export", f"{spec}.toml", "--sdk", sdk, "--no-measure", "--out", folder, *flags)
        return folder

    (out / "interface.json").write_text(json.dumps(interface(), indent=1) + "\n")
    (out / "message.bin").write_bytes(MESSAGE)
    (work / "body.bin").write_bytes(bytes(range(256)))
    layout = ("-v", "1.2.3", "-H", 32, "--pad-header", "-S", 0x4000, "--align", 4)
    run("sign", *layout, "body.bin", "unsigned.bin", module="imgtool.main")
    for scheme in SCHEMES:
        key = out / f"{scheme}.key"
        run("keygen", "--scheme", scheme, "--seed", SEED, "--out", key)
        run("key", "prepare", key, "--out", out / f"{scheme}.prepared")
        for kind, flags in (("image", ()), ("digest-image", ("--digest",))):
            signed = run("image", "sign", "--key", key, "--seed", SEED, *flags, "unsigned.bin")
            (out / f"{scheme}.{kind}").write_bytes(signed)
        for signer in SIGNERS:
            stem, choice = f"{scheme}-{signer}", ("--signer", signer)
            run("key", "expand", key, *choice, "--out", out / f"{stem}.expanded")
            signature = run("sign", "--key", key, "--seed", SEED, *choice, out / "message.bin")
            (out / f"{stem}.sig").write_bytes(signature)
        (work / f"{scheme}.toml").write_text(f'scheme = "{scheme}"\ntarget = "host"\n')
        headers = export(scheme, "psa") / "include"
        shutil.copy(headers / "falconet.h", out / f"{scheme}.h.txt")
        shutil.copy(headers / "falconet_psa.h", out / f"{scheme}.psa.txt")
        shutil.copy(export(scheme, "rust") / "tests/api.rs", out / f"{scheme}.rs.txt")

    (work / "hardened.toml").write_text(spec_text(parse_spec(HARDENED)))
    shutil.copy(export("hardened", "make") / "include/falconet.h", out / "hardened.h.txt")

    (work / "passphrase.txt").write_text(PASSPHRASE)
    for encoding in ("falconet", "pem"):
        locked = ("--encoding", encoding, "--new-passphrase-file", "passphrase.txt")
        run("key", "convert", out / "falcon.key", *locked, "--out", out / f"{encoding}.encrypted")

    for name, text in PROFILES.items():
        for folder in (work, out):
            (folder / f"{name}.toml").write_text(text)
    for name, text in SPECS.items():
        (work / f"{name}.toml").write_text(f'scheme = "falcon"\n{text}')
        shutil.copy(export(name, "cmake") / "spec.toml", out / f"{name}.spec.toml")
    with zipfile.ZipFile(out / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        folder = work / "bootloader-cmake"
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            archive.write(path, path.relative_to(folder))
    registers = export("hardware", "verilog") / "driver/falconet_sampler_registers_tables.h"
    shutil.copy(registers, out / "registers.h.txt")
    run("compare", "bootloader.toml", "--report", "report")
    shutil.copy(work / "report/report.json", out)
    example = Path(__file__).resolve().parents[2] / "examples/secure-boot"
    for name in ("signed_image.c", "signed_image.h", "bootloader.c"):
        shutil.copy(example / name, out / f"{name}.txt")
    (out / "device.json").write_bytes(run("devices", "own-m4.toml", "--json"))


if __name__ == "__main__":
    release = Path(__file__).resolve().with_name(__version__)
    release.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        record(release, Path(scratch))
