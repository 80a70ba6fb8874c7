"""BaseSampler and ApproxExp, which both signers' SamplerZ calls. See docs/kernels/binary64.md."""

from falconet.kernels.contract import Contract, Setting
from falconet.kernels.parts import Constant, Part, Table, common_files
from falconet.tables import gaussian

BASE_LIMB_BITS = 28


def portable(setting: Setting) -> list[Part]:
    entries = gaussian.base_table(setting.scheme)
    mask = (1 << BASE_LIMB_BITS) - 1
    limbs = [entry >> (BASE_LIMB_BITS * i) & mask for entry in entries for i in range(3)]
    coefficients = setting.scheme.exp_coefficients
    constants = [
        Constant("BASE_ENTRIES", len(entries), "Entries of the base table."),
        Constant("BASE_LIMB_BITS", BASE_LIMB_BITS, "Bits in each limb of an entry."),
        Constant("EXP_DEGREE", len(coefficients) - 1, "Degree of the FACCT polynomial."),
    ]
    tables = [
        Table(
            "base_table",
            "uint32_t",
            limbs,
            f"The half-Gaussian's tail sums, times 2^{setting.scheme.base_table_bits}. "
            "Three limbs each, lowest first.",
        ),
        Table(
            "exp_coefficients",
            "uint64_t",
            coefficients,
            "FACCT (Zhao, Steinfeld and Sakzad): the sum of A[j] (-r)^j is near 2^63 e^-r.",
        ),
    ]
    files = common_files("sampler", "sampler_kernels.c")
    return [Part("sampler_kernels", files, constants, tables, only_portable_c=True)]


KERNEL = Contract("sampler_kernels", common_files("sampler", "sampler_kernels.h"), portable)
