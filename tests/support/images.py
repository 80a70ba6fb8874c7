"""Small images for testing kernels alone."""

import subprocess

from falconet.locations import TARGETS
from falconet.spec.cores import cores

FLOAT_ABI = {
    "hard": ["-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"],
    "soft": ["-mfloat-abi=soft"],
}
LAYOUTS = {"thumb": "thumb/mps2.ld", "riscv": "riscv/virt.ld"}


def _compiler(target, float_abi):
    core = cores()[target]
    if core.isa == "riscv":
        libc = TARGETS / "riscv/libc"
        freestanding = ["-ffreestanding", "-nostdlib", f"-I{libc}", libc / "falconet_libc.c"]
        return ["riscv64-unknown-elf-gcc", *core.flags, *freestanding]
    abi = FLOAT_ABI[float_abi] if target == "cortex-m4" else []
    return ["arm-none-eabi-gcc", *core.flags, *abi]


def link_image(folder, sources, *, float_abi="hard", flags=(), target="cortex-m4"):
    """Write `sources` (file name to text), then compile and link them; returns the ELF file."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in sources.items():
        (folder / name).write_text(text)
    image = folder / "image.elf"
    subprocess.run(
        [
            *_compiler(target, float_abi),
            *("-O2", "-std=c99"),
            *flags,
            *("-nostartfiles", "-Wl,--entry=0", "-T", TARGETS / LAYOUTS[cores()[target].isa]),
            *(name for name in sources if not name.endswith(".h")),
            *("-o", image),
        ],
        cwd=folder,
        check=True,
    )
    return image
