"""One kernel alone, as a spec would build it, on the spec's emulated core."""

from falconet.build.toolchain import Toolchain
from falconet.files import write_texts
from falconet.measure.machine import machine_for
from falconet.plan.kernels import choose_kernels, kernel_parts
from support.parts import sources_for


def parts_of_kernel(spec, kernel):
    return kernel_parts(spec, {kernel: choose_kernels(spec)[kernel]})


def kernel_machine(folder, spec, kernel, entries, extra=None, compiler="gcc", level="2"):
    """Links the kernel and the `extra` files. The objects stay in the folder."""
    extra = extra or {}
    sources = sources_for(parts_of_kernel(spec, kernel), target=spec.core.name)
    write_texts(folder, sources | extra)
    toolchain = Toolchain(("clang",) if compiler == "clang" else (), spec=spec)
    names = [name for name in sources if not name.endswith(".h")] + list(extra)
    for name in names:
        toolchain.compile(folder / name, folder / f"{name}.o", level, f"-I{folder}", "-Werror")
    toolchain.link_image([f"{name}.o" for name in names], folder / "image", level, entries)
    return machine_for(spec, folder / "image")
