"""What the portable transforms need, modulo q or modulo the signer's second prime."""

from falconet.kernels.contract import Setting
from falconet.kernels.ntt.ranges import Modulus, Range, require
from falconet.kernels.parts import Table, common_files
from falconet.tables import ntt


def transform_headers(setting: Setting) -> list[str]:
    form = "compact" if setting.compact else "fast"
    return common_files("modq", "butterflies.h") + common_files(f"modq/{form}", "transforms.h")


def twiddle_table(setting: Setting, name: str, q: int) -> Table:
    """The `factors` of falconet_transforms.h."""
    modulus, logn = Modulus(q), setting.logn
    bias = (1 << 31) // q
    tolerance = Range(1 << 15, modulus.floor_tolerance.high)
    require(Range(bias - 4 * q, bias + 4 * q), tolerance, "the error of a result")
    if setting.compact:
        factors = ntt.twiddle_ratios(q, logn) + ntt.twiddle_ratios(q, logn, downwards=True)
        doc = "The ratios of twiddles, their inverses, and the last twiddle"
    else:
        factors, doc = ntt.twiddles(q, logn), "Powers of a root of x^n + 1, in bit-reversed order"
    short_forms = [modulus.halfword(factor) % q for factor in factors]
    return Table(name, "uint16_t", short_forms, f"{doc}; times -2^32 modulo {q}.")
