"""The NTT modulo q, its inverse and the pointwise product. See docs/kernels/ntt.md."""

from falconet.kernels.contract import Contract, Setting
from falconet.kernels.parts import Constant, Part, Table, common_files
from falconet.tables import ntt


def portable(setting: Setting) -> list[Part]:
    q = setting.scheme.q
    doc = "Powers of psi, a root of x^n + 1 modulo q, in bit-reversed order."
    return [
        Part(
            "ntt",
            files=common_files("modq", "ntt.c"),
            constants=[Constant("N_INVERSE", pow(1 << setting.logn, -1, q), "1/n modulo q.")],
            tables=[Table("ntt_twiddles", "uint16_t", ntt.twiddles(q, setting.logn), doc)],
            only_portable_c=True,
        )
    ]


KERNEL = Contract("ntt", common_files("modq", "ntt.h", "modq.h"), portable)
