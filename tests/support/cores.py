"""Kernels alone, on each kind of core that has its own arithmetic."""

from falconet.build.toolchain import Toolchain
from falconet.locations import TARGETS
from support.builds import spec_of

CORES = {
    "m4": {"target": "cortex-m4"},
    "m4-soft": {"target": "cortex-m4", "float_abi": "soft"},
    "m33-nodsp": {"target": "cortex-m33", "dsp": False},
    "m3": {"target": "cortex-m3"},
    "m0plus": {"target": "cortex-m0plus"},
    "rv32": {"target": "rv32imc"},
}
# Words whose 16-bit halves, signed or not, are at the ends of their ranges.
_HALVES = (0, 1, 0x7FFF, 0x8000, 0x8001, 0xFFFF)
EDGE_WORDS = [high << 16 | low for high in _HALVES for low in _HALVES]


def spec_on(core, **keys):
    return spec_of(**CORES[core], **keys)


def link_for(spec, folder, sources):
    """Write `sources` (file name to text), and link all of them for the spec's core."""
    for name, text in sources.items():
        (folder / name).write_text(text)
    toolchain, image = Toolchain(spec=spec), folder / "image.elf"
    files = [name for name in sources if not name.endswith(".h")]
    files += [TARGETS / name for name in spec.core.files.get("libc", [])]
    flags = [*spec.core.float_flags, "-std=c99", "-O2", *toolchain.compile_flags()]
    toolchain.link_image([*flags, "-Wl,--no-gc-sections", *files], image, "2", [])
    return image
