"""falconet_arch.h and its pieces: the primitives of portable C that depend on the core."""

from falconet.kernels.parts import Part, common_files
from falconet.spec.cores import Core

NAME = "arch"
# The keys under [files] in a core's description.
PIECES = ("arch", "masks", "arithmetic", "wiping")
_FOR_EVERY_CORE = common_files("arch", "compiler.h", "string.h")

# For any core and any compiler.
PLAIN_ARCH = Part(
    NAME,
    [
        *_FOR_EVERY_CORE,
        *common_files("arch/plain", "arch.h", "barriers.h"),
        *common_files("arch", "masks.h", "multiply.h", "shifts.h", "divide.h"),
        *common_files(
            "arch", "halves.h", "narrow_multiply.h", "narrow_shifts.h", "narrow_divide.h"
        ),
    ],
)


def arch_part(core: Core) -> Part:
    return Part(NAME, [*_FOR_EVERY_CORE, *(file for piece in PIECES for file in core.files[piece])])
