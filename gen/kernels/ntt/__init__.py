"""The NTT modulo q, its inverse and the pointwise product. See docs/kernels/ntt.md."""

from falconet.kernels.contract import Contract, Setting
from falconet.kernels.ntt.portable import transform_headers, twiddle_table
from falconet.kernels.parts import Constant, Part, common_files


def portable(setting: Setting) -> list[Part]:
    q = setting.scheme.q
    return [
        Part(
            "ntt",
            files=common_files("modq", "ntt.c") + transform_headers(setting),
            constants=[
                Constant("N_INVERSE", pow(1 << setting.logn, -1, q), "1/n modulo q."),
                Constant("Q_INVERSE", pow(q, -1, 1 << 32), "1/q modulo 2^32.", "uint32_t"),
            ],
            tables=[twiddle_table(setting, "ntt_twiddles", q)],
            only_portable_c=True,
        )
    ]


KERNEL = Contract("ntt", common_files("modq", "ntt.h", "modq.h"), portable)
