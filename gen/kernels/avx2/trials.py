"""The steps of a SamplerZ trial that need no centre, for eight trials at a time.

falconet_trial_queue.h explains the bounds.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

from falconet.kernels.avx2.builder import Function, Module, call, mm128, mm256
from falconet.kernels.avx2.lanes import Lanes

LANES = 8
LIMBS = 3
LIMB_MASK = 0xFFFFFFFF
SIGN = 0x80000000
# How far the bounds are moved apart. See falconet_trial_queue.h.
MARGIN = 2.0**-40
LOG_TERMS = 6
# Above s^2, for s = (m - sqrt(2))/(m + sqrt(2)) and m from 1 to 2.
MOST_SQUARE = Fraction(295, 10000)
# ln 2 is written out, since math.log could differ in its last bit between machines.
LN2 = 0.6931471805599453
LOG_OFFSET = LN2 / 2


def base_limbs(entries: Sequence[int]) -> list[int]:
    """Each entry less one as three words, lowest first, with top bits flipped for signed tests."""
    limbs = []
    for entry in entries:
        words = [(entry - 1) >> 32 * i & LIMB_MASK for i in range(LIMBS)]
        if 0 in words[1 : -(-entry.bit_length() // 32)]:
            raise ValueError("a word of the base table has no room for a carry")
        limbs += words
    return [limb ^ SIGN for limb in limbs for _ in range(LANES)]


def describe(
    entries: Sequence[int], exponential: Sequence[int], *, uniform_bits: int, b_bit: int
) -> Module:
    """`entries` are compared with a trial's first `uniform_bits` bits."""
    headers = ["lanes", "signer_tables", "trials_avx2_tables"]
    module = Module("Sampler trials, eight at a time.", [f"falconet_{name}.h" for name in headers])
    _logarithm(module)
    _draw(module, entries, uniform_bits, b_bit)
    _bound(module)
    _exponential(module, exponential)
    return module


def log_series() -> list[float]:
    """2 atanh(s)/s as a polynomial in s^2: Taylor's, shortened by Chebyshev's economisation."""
    terms = [Fraction(2, 2 * k + 1) for k in range(2 * LOG_TERMS)]
    for n in reversed(range(LOG_TERMS, len(terms))):
        # The Chebyshev polynomial of degree n on [0, MOST_SQUARE].
        chebyshev = [
            Fraction(n, n + k) * math.comb(n + k, 2 * k) * (-4 / MOST_SQUARE) ** k
            for k in range(n + 1)
        ]
        terms = [terms[k] - terms[n] * chebyshev[k] / chebyshev[n] for k in range(n)]
    return list(map(float, terms))


def _logs_less_offset(v: Lanes, numbers: Sequence[str]) -> list[str]:
    """ln(x/sqrt(2)) within 2^-44, for x from 1/2 to 256; about -709 for 0.

    For a mantissa m, ln(m/sqrt(2)) = 2 atanh s. The divisions have no round operand, on which some
    CPUs would be quicker. Each step is written for all numbers, so that the CPU overlaps them.
    """

    def step(name: str, formula: Callable[..., str], *columns: Sequence[str]) -> list[str]:
        return [v.let(name, formula(*row)) for row in zip(*columns, strict=True)]

    mask, one, centre = (
        v("of_bits", f"0x{(1 << 52) - 1:X}"),
        v.constant(1.0),
        v.constant(math.sqrt(2)),
    )
    m = step("m", lambda x: mm256.or_pd(mm256.and_pd(x, mask), one), numbers)
    s = step("s", lambda m: v("div", v("sub", m, centre), v("add", m, centre)), m)
    squares = step("square", lambda s: v("mul", s, s), s)
    *terms, last = map(v.constant, log_series())
    totals = [last] * len(numbers)
    for term in reversed(terms):
        totals = step("total", lambda x, y, z=term: v("add", v("mul", x, y), z), squares, totals)
    v.f.comment("In the mantissa of 2^52, the exponent's field is a number.")
    fields = (mm256.castsi256_pd(mm256.srli_epi64(mm256.castpd_si256(x), 52)) for x in numbers)
    raised = step("raised", lambda x: mm256.or_pd(x, v.constant(2.0**52)), list(fields))
    exponents = step("exponent", lambda x: v("sub", x, v.constant(2.0**52 + 1023)), raised)
    wholes = step("whole", lambda x: v("mul", x, v("of_bits", "FALCONET_LN2")), exponents)
    return step(
        "logarithm", lambda whole, s, total: v("add", whole, v("mul", s, total)), wholes, s, totals
    )


def _logarithm(module: Module) -> None:
    v = Lanes(
        module.helper(
            "__m256d", "f64x4_log", "__m256d x", "ln x, for x from 1/2 to 256.", inline=True
        )
    )
    v.f.do(f"return {v('add', *_logs_less_offset(v, ['x']), v.constant(LOG_OFFSET))}")


def _words(f: Function) -> list[str]:
    """The first three words of each trial, by a transposition."""
    rows = [
        f.integers(
            "row", mm256.loadu2_m128i(*(f"(const void *)(bytes + at[{j}])" for j in (i + 4, i)))
        )
        for i in range(4)
    ]
    lows = [f.integers("lows", mm256.unpacklo_epi32(*rows[i : i + 2])) for i in (0, 2)]
    highs = [f.integers("highs", mm256.unpackhi_epi32(*rows[i : i + 2])) for i in (0, 2)]
    words = mm256.unpacklo_epi64(*lows), mm256.unpackhi_epi64(*lows), mm256.unpacklo_epi64(*highs)
    return [f.integers("word", word) for word in words]


def _basesampler(f: Function, uniform: Sequence[str], entries: Sequence[int]) -> str:
    """BaseSampler (Falcon specification, Algorithm 12): how many entries exceed each number.

    An entry of fewer words can exceed a number only if the number's higher words are 0.
    """
    limbs = [f.integers("limb", mm256.xor_si256(x, mm256.set1_epi32("INT32_MIN"))) for x in uniform]
    f.let("const uint32_t *", "table", "falconet_avx2_base")
    f.comment("Hide the address, or the compiler would copy the table to the stack.")
    f.do('__asm__ volatile("" : "+r"(table))')
    z0 = mm256.setzero_si256()
    for length in range(1, LIMBS + 1):
        f.comment(
            f"Entries below 2^{32 * length}: count all, then take off those that are reached."
        )
        if length > 1:
            z0 = mm256.and_si256(z0, mm256.cmpeq_epi32(uniform[length - 1], mm256.setzero_si256()))
        indices = [i for i, entry in enumerate(entries) if -(-entry.bit_length() // 32) == length]
        z0 = f.integers("z0", mm256.add_epi32(z0, mm256.set1_epi32(len(indices))))
        for index in indices:
            above = None
            for i in range(length):
                word = call("falconet_load256", f"table + {LANES * (LIMBS * index + i)}")
                word = mm256.add_epi32(above, word) if above else word
                above = f.integers("above", mm256.cmpgt_epi32(limbs[i], word))
            f.do(f"{z0} = {mm256.add_epi32(z0, above)}")
    return z0


def _draw(module: Module, entries: Sequence[int], uniform_bits: int, b_bit: int) -> None:
    f = module.helper(
        "void",
        "draw_eight_trials",
        "double *z, int32_t *squares, int32_t *berexp_bytes, "
        "const uint8_t *bytes, const uint16_t *at",
        "z, z0^2 and BerExp's first byte u for the trials at bytes[at[i]]. Reads 16 bytes of each.",
        inline=True,
    )
    words = _words(f)
    top = f.integers(
        "top", mm256.and_si256(words[2], mm256.set1_epi32((1 << uniform_bits - 64) - 1))
    )
    z0 = _basesampler(f, [*words[:2], top], entries)
    f.comment("z = b + (2b - 1) z0")
    b = mm256.slli_epi32(words[b_bit // 32], 31 - b_bit % 32)
    right = f.integers("right", mm256.srai_epi32(b, 31))
    negated = f.integers("negated", mm256.sub_epi32(mm256.setzero_si256(), z0))
    candidate = mm256.blendv_epi8(negated, mm256.sub_epi32(z0, right), right)
    berexp_byte = mm256.and_si256(mm256.srli_epi32(words[2], 16), mm256.set1_epi32(0xFF))
    candidates = f.integers("candidates", candidate)
    for half in (0, 1):
        Lanes(f).store(
            f"z + {4 * half}", mm256.cvtepi32_pd(mm256.extracti128_si256(candidates, half))
        )
    f.do(call("falconet_store256", "squares", mm256.mullo_epi16(z0, z0)))
    f.do(call("falconet_store256", "berexp_bytes", berexp_byte))


def _bound(module: Module) -> None:
    f = module.helper(
        "void",
        "bound_eight_trials",
        "double *sure, double *possible, const int32_t *squares, const int32_t *berexp_bytes",
        "With c = z0^2/(2 sigma_max^2): c - ln((u + 1)/256) - margin, and c - ln(u/256) + margin.",
        inline=True,
    )
    v = Lanes(f)

    def loaded(address: str) -> str:
        return mm256.cvtepi32_pd(mm128.loadu_si128(f"(const void *)({address})"))

    berexp_bytes = [v.let("berexp_byte", loaded(f"berexp_bytes + {i}")) for i in (0, 4)]
    above = [v.let("above", v("add", berexp_byte, v.constant(1.0))) for berexp_byte in berexp_bytes]
    logs = _logs_less_offset(v, [*above, *berexp_bytes])
    for half, i in enumerate((0, 4)):
        base = v.let(
            "base", v("mul", loaded(f"squares + {i}"), v("of_bits", "FALCONET_BASE_CURVATURE"))
        )
        for name, log, margin in (
            ("sure", logs[half], -MARGIN),
            ("possible", logs[2 + half], MARGIN),
        ):
            shift = v.constant(8 * LN2 - LOG_OFFSET + margin)
            v.store(f"{name} + {i}", v("sub", v("add", base, shift), log))


def _exponential(module: Module, coefficients: Sequence[int]) -> None:
    f = module.replacement(
        "uint64_t",
        "falconet_approxexp",
        "uint64_t rho, uint64_t kappa",
        "ApproxExp (Falcon specification, Algorithm 13), with 128-bit products.",
    )
    f.do("__extension__ typedef unsigned __int128 wide")
    *rest, y = (f"UINT64_C(0x{coefficient:016X})" for coefficient in coefficients)
    for coefficient in reversed(rest):
        y = f.let("uint64_t", "y", f"{coefficient} - (uint64_t)((wide)rho * {y} >> 64)")
    f.do(f"return (uint64_t)((wide)kappa * {y} >> 64)")
