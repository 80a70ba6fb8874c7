"""The NTT kernels for cores without the DSP extension; see docs/kernels/ntt.md.

One description serves Armv6-M, Thumb-2 and RV32. Each brings a subclass of arithmetic.Plain.
"""

from falconet.asm import ModuleOf, Reg
from falconet.kernels.contract import Knob, Knobs
from falconet.kernels.ntt.arithmetic import K
from falconet.kernels.ntt.comments import CONTRACT, TRANSFORMS
from falconet.kernels.ntt.layout import split
from falconet.kernels.ntt.plain import computed, sweep
from falconet.kernels.ntt.plain.arithmetic import Plain
from falconet.kernels.ntt.ranges import Modulus
from falconet.kernels.ntt.sweep import Design, factor_table

MIN_LOGN = 4
KNOBS: dict[str, tuple[Knob, ...]] = {
    "twiddles": ("computed", "halfwords", "words"),
    "layers": (1, 2, 3),
    "unroll": (1, 2, 4),
}
PRESETS: dict[str, dict[str, Knob]] = {
    "compact": {"twiddles": "computed", "layers": 1, "unroll": 1},
    "balanced": {"twiddles": "halfwords", "layers": 2, "unroll": 1},
    "unrolled": {"twiddles": "words", "layers": 3, "unroll": 2},
}


def add_transforms(
    module: ModuleOf[K], arithmetic: type[Plain[K]], q: int, logn: int, knobs: Knobs, stem: str
) -> None:
    """Add <stem>_ntt and <stem>_inverse_ntt, modulo any prime that the ranges allow."""
    modulus, shared, design = Modulus(q), f"{stem}_ntt_layers", None
    if knobs["twiddles"] == "computed":
        if (knobs["layers"], knobs["unroll"]) != (1, 1):
            raise ValueError("computed twiddles need layers = 1 and unroll = 1")
        module.function(shared, computed.layers, arithmetic, modulus, logn)
    else:
        passes = split(logn, int(knobs["layers"]))
        table = factor_table(module, modulus, passes, stem, words=knobs["twiddles"] == "words")
        design = Design(modulus, passes, table, int(knobs["unroll"]))

    def transform(k: K, summary: str, *, inverse: bool) -> None:
        k.doc = summary + CONTRACT
        k.optimize = "speed" if knobs["twiddles"] == "words" else "size"
        if design:
            sweep.transform(k, arithmetic, design, inverse=inverse)
        else:
            steps = computed.direction_table(module, modulus, logn, k.name, inverse=inverse)
            computed.entry(k, shared, steps)

    for name, (inverse, summary) in TRANSFORMS.items():
        module.function(f"{stem}_{name}", transform, summary, inverse=inverse)


def add_kernels(
    module: ModuleOf[K], arithmetic: type[Plain[K]], q: int, logn: int, knobs: Knobs
) -> None:
    """Add all that falconet_ntt.h declares."""
    add_transforms(module, arithmetic, q, logn, knobs, "falconet")
    unroll = int(knobs["unroll"]) * (1, 2, 4)[KNOBS["twiddles"].index(knobs["twiddles"])]
    module.function("falconet_ntt_multiply", multiply, arithmetic, q, logn, unroll=unroll)


def multiply(k: K, arithmetic: type[Plain[K]], q: int, logn: int, *, unroll: int) -> None:
    """a *= b, on NTT values. b may be a.

    Requires: values in [0, q).
    Ensures:  values in [0, q).
    """
    k.optimize = "speed" if unroll > 2 else "size"
    a, b = k.arguments("a", "b")
    modulus = k.constant(q, comment="q")
    reciprocal = k.constant(arithmetic.reciprocal(q), comment="a scaled 1/q")
    end = k.add(a, 2 << logn, into=Reg("end"))
    together = min(unroll, arithmetic.SIDE_BY_SIDE)
    with k.repeat_while("ne", a, end):
        for first in range(0, unroll, together):
            offsets = range(2 * first, 2 * (first + together), 2)
            factors = [(k.ldrh(a, offset), k.ldrh(b, offset)) for offset in offsets]
            products = [k.mul(x, y) for x, y in factors]
            results = [arithmetic.reduced(k, one, modulus, reciprocal) for one in products]
            for offset, result in zip(offsets, results, strict=True):
                k.strh(result, a, offset)
        k.add(a, 2 * unroll, into=a)
        k.add(b, 2 * unroll, into=b)
