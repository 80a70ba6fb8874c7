"""Small Cortex-M4 images for testing kernels alone."""

import subprocess

from falconet.locations import TARGETS

FLOAT_ABI = {
    "hard": ["-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"],
    "soft": ["-mfloat-abi=soft"],
}


def link_image(folder, sources, *, float_abi="hard", flags=()):
    """Write `sources` (file name to text), then compile and link them; returns the ELF file."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in sources.items():
        (folder / name).write_text(text)
    image = folder / "image.elf"
    subprocess.run(
        [
            *("arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-O2", "-std=c99"),
            *FLOAT_ABI[float_abi],
            *flags,
            *("-nostartfiles", "-Wl,--entry=0", "-T", TARGETS / "thumb/mps2.ld"),
            *(name for name in sources if not name.endswith(".h")),
            *("-o", image),
        ],
        cwd=folder,
        check=True,
    )
    return image
