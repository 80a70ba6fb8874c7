"""Hand-written programs for any core, without a board or a library."""

import subprocess


def assemble_for(core, folder, functions, *, flags=()):
    """Links functions given as {name: "instruction; instruction"}; returns the ELF file."""
    lines = [".syntax unified", ".thumb"] if core.isa == "thumb" else []
    for name, body in functions.items():
        lines += [".text", ".balign 4", f".global {name}", f".type {name}, %function", f"{name}:"]
        lines += [body, f".size {name}, . - {name}"]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "code.s").write_text("\n".join(lines) + "\n")
    entry = f"-Wl,-Ttext=0x10000,--entry={next(iter(functions))}"
    command = [core.tools.gcc, *core.flags, *flags, "-nostdlib", entry, "code.s", "-o", "code.elf"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "code.elf"


def awkward_word(rng):
    """Long runs of equal bits make carries travel and results vanish."""
    low, high = sorted((rng.randrange(33), rng.randrange(33)))
    word = rng.choice([rng.getrandbits(32), (1 << high) - (1 << low), rng.randrange(40), 1 << low])
    return (word ^ rng.choice([0, 0, -1])) & 0xFFFFFFFF
