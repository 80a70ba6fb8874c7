"""binary64 arithmetic. Every implementation gives the same bits. See docs/kernels/binary64.md."""

from falconet.kernels.contract import Contract, Setting
from falconet.kernels.parts import Part, common_files

# Each implementation brings one of each: scalar arithmetic, and complex arithmetic on top of it.
INTEGER_SCALARS = "common/binary64/integer/falconet_f64.h"
COMPLEX_IN_C = "common/binary64/inline/falconet_complex.h"
PORTABLE_C = "common/binary64/integer/falconet_f64.c"


def portable(_: Setting) -> list[Part]:
    return [Part("binary64", (COMPLEX_IN_C, INTEGER_SCALARS, PORTABLE_C), only_portable_c=True)]


KERNEL = Contract("binary64", common_files("binary64", "binary64.h"), portable)
