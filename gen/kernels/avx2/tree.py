"""The passes of ffLDL and ffSampling. falconet_wide_ffsampling.h puts them together."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

from falconet.kernels.avx2.builder import Function, Module, call, mm256
from falconet.kernels.avx2.lanes import Lanes, root_address

# A node of this many FFT values has each diagonal in one vector, and is sampled in registers.
BOTTOM_VALUES = 4
# Lanes (0, 2, 1, 3): the order in which unpacking leaves four numbers, and its own inverse.
UNPACKED = "0xD8"


def describe() -> Module:
    headers = ["lanes", "signer_tables", "roots_avx2_tables", "trial_queue"]
    doc = (
        "The tree and its passes. A node has `fft_size` FFT values, and v holds its parent's half."
    )
    module = Module(doc, [f"falconet_{name}.h" for name in headers])
    _odd_pass(module)
    _merge_pass(module)
    _turn_pass(module, at_root=False)
    _turn_pass(module, at_root=True)
    _node_pass(module)
    _ffldl_bottom(module)
    _ffsampling_bottom(module)
    return module


def _siblings(v: Lanes, j: str) -> tuple[str, str]:
    """The entries of v that splitfft needs for its outputs j and j + 1."""
    x, y = (v("gather", f"v + 2 * {j} + {i}", f"v + 2 * {j} + {i + 2}") for i in (0, 1))
    return v.let("first", x), v.let("second", y)


def _merged(v: Lanes) -> Iterator[tuple[str, str]]:
    """A loop over mergefft of `halves`. It gives an index and two FFT values at a time."""
    with v.f.loop("j", "fft_size / 2", step=2):
        even = v.let("even", v("load", "halves + j"))
        odd = v.let("odd", v("load", "halves + fft_size / 2 + j"))
        x, y = v.merge(even, odd, "fft_size / 2 + j")
        for i, name in ((0, "lows"), (2, "highs")):
            yield v.f.let("size_t", "i", f"2 * j + {i}"), v.let("merged", v(name, x, y))


def _odd_pass(module: Module) -> None:
    parameters = "falconet_complex *odd, const falconet_complex *v, size_t fft_size"
    v = Lanes(
        module.helper("void", "split_odd", parameters, "The odd half of splitfft(v).", inline=True)
    )
    with v.f.loop("j", "fft_size", step=2):
        v.store("odd + j", v.odd(*_siblings(v, "j"), "fft_size + j"))


def _merge_pass(module: Module) -> None:
    parameters = "falconet_complex *z, const falconet_complex *halves, size_t fft_size"
    v = Lanes(module.helper("void", "merge_halves", parameters, "falconet_mergefft.", inline=True))
    for i, merged in _merged(v):
        v.store(f"z + {i}", merged)


def _turn_pass(module: Module, *, at_root: bool) -> None:
    parameters = (
        "falconet_complex *t, const falconet_complex *halves, const falconet_complex *l10_adj, "
    )
    doc = "falconet_mergefft_and_correct, with t0 and t1 in t."
    if not at_root:
        parameters += "const falconet_complex *v, "
        doc += " Only now is t0 split from v, so L10* may lie in its place."
    name = "turn_at_root" if at_root else "turn_below_root"
    v = Lanes(module.helper("void", name, f"{parameters}size_t fft_size", doc, inline=True))
    for i, z1 in _merged(v):
        t0 = v.let("t0", v("load", f"t + {i}") if at_root else v.even(*_siblings(v, i)))
        t1 = v.let("t1", v("load", f"t + fft_size + {i}"))
        v.store(f"t + {i}", v.corrected(t0, t1, z1, f"l10_adj + {i}"))
        v.store(f"t + fft_size + {i}", z1)


def _ldl(v: Lanes, e: Sequence[str], roots: Sequence[str]) -> tuple[tuple[str, str], str, str]:
    """splitfft of a diagonal, then LDL* (Falcon specification, Algorithm 8).

    Takes 8 FFT values and 4 roots, in two vectors each. Gives L10* in two vectors, then D00 and D11
    in unpacked order.
    """
    first = v.let("first", mm256.unpacklo_pd(*e))
    second = v.let("second", mm256.unpackhi_pd(*e))
    d00 = v.let("d00", v.even(first, second))
    difference = v.let("difference", v.half(v("sub", first, second)))
    g01_re = v.let("g01_re", v("mul", mm256.unpacklo_pd(*roots), difference))
    g01_im = v.let("g01_im", v("mul", v("neg", mm256.unpackhi_pd(*roots)), difference))
    inverse = v.let("inverse", v("div", v.constant(1.0), d00))
    re, im = (
        v.let("l10_adj_re", v("mul", g01_re, inverse)),
        v.let("l10_adj_im", v("mul", g01_im, inverse)),
    )
    d11 = v.let("d11", v("sub", d00, v("add", v("mul", re, g01_re), v("mul", im, g01_im))))
    return (mm256.unpacklo_pd(re, im), mm256.unpackhi_pd(re, im)), d00, d11


def _node_pass(module: Module) -> None:
    f = module.helper(
        "void",
        "node_of_diagonal",
        "falconet_complex *l10_adj, falconet_f64 *e, size_t stride, size_t fft_size",
        "One step of ffLDL on the diagonal e, which has four FFT values every `stride` numbers. "
        "In their places come D00, at e, and D11, at e + stride, with twice that stride.",
        inline=True,
    )
    v = Lanes(f)
    with f.loop("j", "fft_size", step=4):
        e = [v.let("diagonal", v("load", at)) for at in ("e", "e + stride")]
        roots = [v.let("roots", v("load", root_address(f"fft_size + j + {i}"))) for i in (0, 2)]
        l10_adj, d00, d11 = _ldl(v, e, roots)
        v.store("l10_adj + j", l10_adj[0])
        v.store("l10_adj + j + 2", l10_adj[1])
        v.store("e", mm256.permute4x64_pd(d00, UNPACKED))
        v.store("e + stride", mm256.permute4x64_pd(d11, UNPACKED))
        with f.block("if (j + 4 < fft_size)"):
            f.do("e += 2 * stride")


def _inverse_widths(v: Lanes, leaves: str) -> tuple[str, str]:
    """1/sigma' for four leaves, and a mask of those out of range or NaN, which are replaced."""
    least, most = (v("of_bits", f"FALCONET_LEAF_{end}") for end in ("MIN", "MAX"))
    low = v.let("low", mm256.cmp_pd(leaves, least, "_CMP_NGE_UQ"))
    high = v.let("high", mm256.cmp_pd(leaves, most, "_CMP_NLE_UQ"))
    faulty = v.let("faulty", mm256.or_pd(low, high))
    root = v.let("root", v("sqrt", mm256.blendv_pd(leaves, least, faulty)))
    return v.let("widths", v("mul", root, v("of_bits", "FALCONET_INVERSE_SIGMA"))), faulty


def _ffldl_bottom(module: Module) -> None:
    f = module.helper(
        "uint32_t",
        "ffldl_four_values",
        "falconet_complex *below, const falconet_f64 *e, size_t stride",
        "ffLDL below a node of four FFT values, in stored order, after node_of_diagonal. "
        "Returns 0, or a secret non-zero value if a leaf is out of range.",
    )
    v = Lanes(f)
    f.comment("Both children at once.")
    e = [v.let("diagonal", v("load", at)) for at in ("e + stride", "e")]
    l10_adj, d00, d11 = _ldl(v, e, [v.let("roots", v("load", root_address(2)))] * 2)
    v.store("below", l10_adj[0])
    v.store("below + 6", l10_adj[1])
    f.comment("All four grandchildren.")
    e = [v.let("diagonal", mm256.permute4x64_pd(x, UNPACKED)) for x in (d11, d00)]
    root = v.let("roots", v("gather", root_address(1), root_address(1)))
    l10_adj, d00, d11 = _ldl(v, e, [root] * 2)
    (second, second_faults), (first, first_faults) = (_inverse_widths(v, x) for x in (d11, d00))
    widths = mm256.unpacklo_pd(second, first), mm256.unpackhi_pd(second, first)
    for place, value in enumerate((l10_adj[0], widths[0], l10_adj[1], widths[1]), 2):
        f.do(v("scatter", f"below + {place}", f"below + {place + 6}", value))
    f.do(f"return (uint32_t){mm256.movemask_pd(mm256.or_pd(first_faults, second_faults))}")


def _leaf_places(fft_size: int, start: int) -> list[int]:
    """Where the leaves' widths lie in a stored subtree at `start`, in ffSampling's order."""
    if fft_size == 1:
        return [start + 1]
    first = _leaf_places(fft_size // 2, start + fft_size)
    return first + _leaf_places(fft_size // 2, first[-1] + 1)


def _ffsampling_bottom(module: Module) -> None:
    f = module.helper(
        "void",
        "ffsampling_four_values",
        "trial_queue *queue, falconet_complex *z, const falconet_complex *v, "
        "const falconet_complex *l10_adj, const falconet_complex *below",
        "splitfft of v, then ffSampling on four FFT values. z gets z0, then z1; L10* may be in z.",
    )
    places = _leaf_places(BOTTOM_VALUES, -BOTTOM_VALUES)
    f.do(f"leaf_group leaves[{len(places) // 2}]")
    for i in range(0, len(places), 2):
        widths = Lanes(f)("gather", *(f"below + {place}" for place in places[i : i + 2]))
        f.do(call("describe_leaves", f"leaves + {i // 2}", widths))
    v = Lanes(f, 2)
    values = [v.let("value", v("load", f"v + {i}")) for i in range(2 * BOTTOM_VALUES)]
    z0, z1 = _Bottom(f).node(values, lambda j: f"l10_adj + {j}")
    for i in range(0, 2 * BOTTOM_VALUES, 2):
        Lanes(f).store(f"z + {i}", Lanes(f)("join", *(z0 + z1)[i : i + 2]))


class _Bottom:
    """Unrolls ffSampling on a bottom node, with one complex number in each variable."""

    def __init__(self, f: Function) -> None:
        self._v = Lanes(f, 2)
        self._stored = 0
        self._leaves = count()

    def node(self, parent: list[str], l10_adj: Callable[[int], str]) -> tuple[list[str], list[str]]:
        v, fft_size = self._v, len(parent) // 2
        pairs = list(zip(parent[::2], parent[1::2], strict=True))
        t1 = [v.let("t1", v.odd(*pair, fft_size + j)) for j, pair in enumerate(pairs)]
        even = [v.let("even", v.even(*pair)) for pair in pairs]
        z1 = self._half(t1)
        t0 = [v.let("t0", v.corrected(even[j], t1[j], z1[j], l10_adj(j))) for j in range(fft_size)]
        return self._half(t0), z1

    def _half(self, t: list[str]) -> list[str]:
        v, fft_size = self._v, len(t) // 2
        if not fft_size:
            leaf = next(self._leaves)
            self._stored += leaf % 2
            sample = call("sample_two", "queue", t[0], f"leaves + {leaf // 4}", leaf % 4)
            return [v.let("sample", sample)]
        start = self._stored
        self._stored += fft_size
        z0, z1 = self.node(t, lambda j: f"below + {start + j}")
        return [z for j in range(fft_size) for z in v.merge(z0[j], z1[j], fft_size + j)]
