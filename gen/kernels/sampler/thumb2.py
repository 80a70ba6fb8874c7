"""BaseSampler and ApproxExp, on the Cortex-M4. See docs/kernels/binary64.md."""

from collections.abc import Iterable, Iterator, Sequence

from falconet.isa.thumb.builder import Kernel, Module, Reg, Table, is_immediate
from falconet.kernels.binary64.thumb2.pieces import Wide, full_product
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.tables import gaussian

WORD = 0xFFFFFFFF
LOADED_AT_ONCE = 6
DOC = """BaseSampler and ApproxExp. falconet_sampler_kernels.h states the contract.

No branch or address depends on an argument."""


def _words(value: int, count: int) -> list[int]:
    return [value >> 32 * i & WORD for i in range(count)]


def _operand(k: Kernel, word: int) -> Reg | int:
    return word if is_immediate(word) else k.constant(word)


def _saturating_width(entry: int) -> int:
    """How many words of u to compare with the entry, if a larger u saturates its top one.

    A saturated top word must exceed the entry's, so that word of the entry may not be all ones.
    """
    return next(width for width in (1, 2, 3) if entry >> 32 * (width - 1) < WORD)


def _short_entries(entries: Sequence[int]) -> list[list[int]]:
    """The entries from the largest down, each cut to the words that must be compared."""
    return [_words(entry, _saturating_width(entry)) for entry in sorted(entries, reverse=True)]


def _loaded(k: Kernel, table: Table) -> Iterator[Reg]:
    """The table's words, fetched a few at a time as they are needed."""
    cursor = k.address(table)
    for left in range(len(table.values), 0, -LOADED_AT_ONCE):
        count = min(left, LOADED_AT_ONCE)
        yield from k.ldm(cursor, count, writeback=True) if count > 1 else [k.ldr(cursor)]


def basesampler(k: Kernel, *, entries: Sequence[int], table: Table | None, unroll: bool) -> None:
    """BaseSampler (Falcon specification, Algorithm 12).

    Returns z0, the number of entries of the table RCDT that exceed low + 2^32 middle + 2^64 high.
    """
    drawn = list(k.arguments("low", "middle", "high"))
    borrows = k.mov(0)

    def count(entry: Iterable[Reg | int]) -> None:
        for i, operand in enumerate(entry):
            if i == 0:
                k.cmp(drawn[0], operand)
            else:
                k.sbcs(drawn[i], operand)
        k.sbc(borrows, 0, into=borrows)

    if table and not unroll:
        cursor = k.address(table)
        for _ in k.loop(len(entries)):
            count(k.ldm(cursor, 3, writeback=True))
    else:
        loaded = _loaded(k, table) if table else None
        for words in _short_entries(entries):
            while len(drawn) > len(words):
                k.comment("The other entries are a word shorter. Saturate the number to match.")
                top = drawn.pop()
                k.cmp(top, 1)
                drawn[-1] = k.orn(drawn[-1], k.sbc(top, top))
            k.comment(f"{sum(word << 32 * i for i, word in enumerate(words))}")
            count(next(loaded) if loaded else _operand(k, word) for word in words)
    k.returns(k.rsb(borrows, 0))


def _high_product(k: Kernel, a: Wide, b: Wide) -> Wide:
    return Wide(*full_product(k, a, b)[2:])


def approxexp(k: Kernel, *, coefficients: Sequence[int], table: Table | None, unroll: bool) -> None:
    """ApproxExp (Falcon specification, Algorithm 13), by Horner's rule.

    Returns about 2^63 ccs e^-r, from rho = 2^64 r and kappa = 2^64 ccs.
    """
    words = k.arguments("rho_low", "rho_high", "kappa_low", "kappa_high")
    rho, kappa = Wide(*words[:2]), Wide(*words[2:])
    if table:
        cursor = k.address(table)
        y = Wide(*k.ldm(cursor, 2, writeback=True))
        for _ in k.loop(len(coefficients) - 1, unroll=len(coefficients) if unroll else 1):
            product = _high_product(k, rho, y)
            k.ldm(cursor, y, writeback=True)
            k.subs(y.low, product.low, into=y.low)
            k.sbc(y.high, product.high, into=y.high)
    else:
        y = Wide(*map(k.constant, _words(coefficients[-1], 2)))
        for coefficient in reversed(coefficients[:-1]):
            product = _high_product(k, rho, y)
            low, high = _words(coefficient, 2)
            low_difference = k.rsbs(product.low, _operand(k, low), comment=f"{coefficient:#x}")
            y = Wide(low_difference, k.sbc(k.constant(high), product.high))
    k.returns(*_high_product(k, kappa, y))


def describe(setting: Setting, knobs: Knobs) -> Module:
    entries = gaussian.base_table(setting.scheme)
    coefficients = setting.scheme.exp_coefficients
    unroll_base, unroll_exp = bool(knobs["unroll_base"]), bool(knobs["unroll_exp"])
    fast = unroll_base or unroll_exp
    module = Module(DOC, setting.fpu_registers, optimize="speed" if fast else "size")
    base_table = exp_table = None
    if not unroll_base:
        base_table = module.table(
            "falconet_base_entries",
            [word for entry in entries for word in _words(entry, 3)],
            doc="The half-Gaussian's tail sums. Three words each, lowest first.",
        )
    elif knobs["load_constants"]:
        base_table = module.table(
            "falconet_base_entries",
            [word for words in _short_entries(entries) for word in words],
            doc="The half-Gaussian's tail sums, in three words, then two, then one. Lowest first.",
        )
    # ApproxExp needs umaal. Without it, that function stays in portable C.
    has_exp = "dsp" in setting.features
    if has_exp and (not unroll_exp or knobs["load_constants"]):
        exp_table = module.table(
            "falconet_exp_terms",
            [word for coefficient in reversed(coefficients) for word in _words(coefficient, 2)],
            doc="FACCT (Zhao, Steinfeld and Sakzad), from the highest power down. Low word first.",
        )
    module.function(
        "falconet_basesampler", basesampler, entries=entries, table=base_table, unroll=unroll_base
    )
    if has_exp:
        module.function(
            "falconet_approxexp",
            approxexp,
            coefficients=coefficients,
            table=exp_table,
            unroll=unroll_exp,
        )
    return module


IMPLEMENTATION = Implementation(
    requires=("thumb2",),
    knobs={
        "unroll_base": (False, True),
        "unroll_exp": (False, True),
        "load_constants": (False, True),
    },
    presets={
        "compact": {"unroll_base": False, "unroll_exp": False, "load_constants": False},
        "unrolled": {"unroll_base": True, "unroll_exp": True, "load_constants": False},
    },
    describe=describe,
)
