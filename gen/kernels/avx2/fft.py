"""The FFT at the full degree, and the ways into it and out of it."""

from collections.abc import Sequence

from falconet.kernels.avx2.builder import Function, Module, call, mm128, mm256
from falconet.kernels.avx2.lanes import Factor, Lanes, root_address

# Layers done between a load and a store. Three would not leave registers for their roots.
MERGED_LAYERS = 2


def describe(logn: int, q: int) -> Module:
    headers = ["lanes", "basis", "signer_tables", "roots_avx2_tables"]
    module = Module("The binary64 FFT.", [f"falconet_{name}.h" for name in headers])
    fft_size = 1 << (logn - 1)
    _transform(module, fft_size, inverse=False)
    _transform(module, fft_size, inverse=True)
    _of_small(module, fft_size)
    _target(module, fft_size)
    _residues(module, fft_size, q)
    return module


def _transform(module: Module, fft_size: int, *, inverse: bool) -> None:
    name = "unscaled_inverse_fft" if inverse else "fft"
    doc = "falconet_inverse_fft, but for its last division." if inverse else "falconet_fft."
    f = module.helper("void", f"whole_{name}", "falconet_complex *v", doc)
    # The gaps between the two FFT values of a butterfly. Those of 2 and 1 have a pass of their own.
    gaps = [fft_size >> layer for layer in range(1, fft_size.bit_length() - 2)]
    passes = [gaps[i : i + MERGED_LAYERS] for i in range(0, len(gaps), MERGED_LAYERS)]
    if inverse:
        _narrow_pass(f, fft_size, inverse=True)
    for merged in reversed(passes) if inverse else passes:
        _wide_pass(f, fft_size, merged, inverse=inverse)
    if not inverse:
        _narrow_pass(f, fft_size, inverse=False)


def _one_root(v: Lanes, index: str, *, conjugate: bool) -> Factor:
    re, im = (call("f64x4_of_bits", f"({root_address(index)})[{part}]") for part in (0, 1))
    return Factor(v.let("root_re", re), v.let("root_im", v("neg", im) if conjugate else im))


def _wide_pass(f: Function, fft_size: int, gaps: Sequence[int], *, inverse: bool) -> None:
    v = Lanes(f)
    butterfly = v.inverse_butterfly if inverse else v.butterfly
    groups, step = fft_size // (2 * gaps[0]), gaps[-1]
    places = range(0, 2 * gaps[0], step)
    f.comment(f"Gaps of {' and '.join(map(str, gaps))}.")
    with f.loop("group", 2 * groups, start=groups):
        roots = {
            (gap, i): _one_root(v, f"{1 << layer} * group + {i}", conjugate=inverse)
            for layer, gap in enumerate(gaps)
            for i in range(1 << layer)
        }
        with f.loop("j", step, step=2):
            at = f.let("falconet_complex *", "at", f"v + {2 * gaps[0]} * (group - {groups}) + j")
            values = {place: v.let("value", v("load", f"{at} + {place}")) for place in places}
            for gap in reversed(gaps) if inverse else gaps:
                for low in (place for place in places if not place & gap):
                    root = roots[gap, low // (2 * gap)]
                    values[low], values[low + gap] = butterfly(values[low], values[low + gap], root)
            for place, value in values.items():
                v.store(f"{at} + {place}", value)


def _narrow_pass(f: Function, fft_size: int, *, inverse: bool) -> None:
    v = Lanes(f)
    f.comment("Gaps of 2 and 1. For the second, FFT values 0 and 2 share a vector.")
    with f.loop("group", fft_size // 2, start=fft_size // 4):
        at = f.let("falconet_complex *", "at", f"v + 4 * (group - {fft_size // 4})")
        outer = _one_root(v, "group", conjugate=inverse)
        inner = v.factor("roots", v("load", root_address("2 * group")), conjugate=inverse)
        if inverse:
            x, y = (v.let("value", v("gather", f"{at} + {i}", f"{at} + {i + 2}")) for i in (0, 1))
            x, y = v.inverse_butterfly(x, y, inner)
            x, y = v.inverse_butterfly(*_transposed(v, x, y), outer)
        else:
            x, y = (v.let("value", v("load", f"{at} + {i}")) for i in (0, 2))
            x, y = v.butterfly(x, y, outer)
            x, y = _transposed(v, *v.butterfly(*_transposed(v, x, y), inner))
        v.store(at, x)
        v.store(f"{at} + 2", y)


def _transposed(v: Lanes, x: str, y: str) -> tuple[str, str]:
    return v.let("lows", v("lows", x, y)), v.let("highs", v("highs", x, y))


def _spectrum(f: Function, to: str, source: str, fft_size: int, bits: int) -> None:
    """The FFT of a polynomial whose coefficients are signed and have 8 or 16 bits."""
    count = 64 // bits
    with f.loop("j", fft_size, step=count):
        parts = [mm128.loadl_epi64(f"(const void *)({source} + j + {at})") for at in (0, fft_size)]
        re, im = (
            f.let("__m128i", name, part) for name, part in zip(("re", "im"), parts, strict=True)
        )
        pairs = f.let("__m128i", "pairs", call(f"_mm_unpacklo_epi{bits}", re, im))
        for i in range(0, count, 2):
            words = call(f"_mm_cvtepi{bits}_epi32", mm128.srli_si128(pairs, i * bits // 4))
            Lanes(f).store(f"{to} + j + {i}", mm256.cvtepi32_pd(words))
    f.do(call("whole_fft", to))


def _of_small(module: Module, fft_size: int) -> None:
    parameters = "falconet_complex v[FALCONET_FFT_SIZE], const int8_t small[FALCONET_N]"
    f = module.replacement("void", "falconet_fft_of_small", parameters, "See falconet_fft.h.")
    _spectrum(f, "v", "small", fft_size, 8)


def _target(module: Module, fft_size: int) -> None:
    f = module.replacement(
        "void",
        "falconet_target",
        "falconet_complex t[FALCONET_N], const falconet_complex spectra[FALCONET_N], "
        "const falconet_poly *c, falconet_complex *spare",
        "See falconet_basis.h.",
    )
    v = Lanes(f)
    _spectrum(f, "spare", "c->at", fft_size, 16)
    scale = v.let("inverse_q", v("of_bits", "FALCONET_INVERSE_Q"))
    with f.loop("j", fft_size, step=2):
        point = v.factor("point", v("load", "spare + j"))
        key = v("neg", v("load", "spectra + j")), v("load", f"spectra + {fft_size} + j")
        v.store("t + j", v("mul", v.product(key[0], point), scale))
        v.store(f"t + {fft_size} + j", v("mul", v.product(key[1], point), scale))


def _residues(module: Module, fft_size: int, q: int) -> None:
    f = module.helper(
        "void",
        "residues_of_spectrum",
        "falconet_poly *residues, falconet_complex *z",
        "An integer polynomial's coefficients modulo q, from its FFT values, which are destroyed.",
    )
    v = Lanes(f)
    f.do(call("whole_unscaled_inverse_fft", "z"))
    modulus = f.let("__m128i", "q", mm128.set1_epi16(q))
    bytes_by_part = (
        4 * i + 2 * part + byte for part in (0, 1) for i in range(4) for byte in (0, 1)
    )
    by_part = f.let("__m128i", "by_part", mm128.setr_epi8(*bytes_by_part))
    with f.loop("j", fft_size, step=4):
        words = []
        for i in (0, 2):
            x = v.let("x", v("mul", v("load", f"z + j + {i}"), v.constant(1 / fft_size)))
            rounded = mm256.round_pd(v("mul", x, v.constant(1 / q)), "_MM_FROUND_NINT")
            quotient = v.let("quotient", rounded)
            rest = v("sub", x, v("mul", quotient, v.constant(float(q))))
            words.append(f.let("__m128i", "rest", mm256.cvtpd_epi32(rest)))
        centred = f.let("__m128i", "centred", mm128.packs_epi32(*words))
        lifted = f.let(
            "__m128i", "lifted", mm128.min_epu16(centred, mm128.add_epi16(centred, modulus))
        )
        parts = f.let("__m128i", "parts", mm128.shuffle_epi8(lifted, by_part))
        f.do(mm128.storel_epi64("(void *)(residues->at + j)", parts))
        f.do(
            mm128.storel_epi64(
                f"(void *)(residues->at + {fft_size} + j)", mm128.srli_si128(parts, 8)
            )
        )
