"""A core's timing, and each instruction's price, in the layouts that the hooks read."""

import ctypes
from ctypes import c_bool, c_int8, c_int32, c_uint8, c_uint16, c_uint32
from functools import cache

from falconet.timing.description import Description
from falconet.timing.facts import Facts, Jump, Kind
from falconet.timing.price import MOST_READS, MOST_WRITES, price_of

PREDICTORS = ("none", "last_loop", "counters")


class _Use(ctypes.Structure):
    _fields_ = (("slot", c_uint8), ("time", c_int8))


class _Price(ctypes.Structure):
    _fields_ = (
        *((name, c_uint32) for name in ("results", "address_registers")),
        *((name, c_uint16) for name in ("unpaired_as_first", "unpaired_as_second")),
        *((name, c_uint8) for name in ("overlaps_as_first", "overlaps_as_second")),
        *((name, c_uint8) for name in ("overlaps_if_dependent", "overlaps_if_taken")),
        *((name, c_uint8) for name in ("cycles", "early_slots", "banked")),
        *((name, c_uint8) for name in ("taken", "unaligned", "odd_word")),
        *((name, c_uint8) for name in ("read_count", "write_count")),
        ("reads", _Use * MOST_READS),
        ("writes", _Use * MOST_WRITES),
    )


_COPIED = ("size", "jump", "count", "width", "base", "index", "shift")


class PricedInstruction(ctypes.Structure):
    """`struct instruction` of hooks/instruction.h."""

    function: int
    starts_function: bool
    _fields_ = (
        ("function", c_uint32),
        ("offset", c_int32),
        *((name, c_uint8) for name in _COPIED),
        *((name, c_bool) for name in ("links", "needs_alignment", "moves_sp", "starts_function")),
        *((name, c_bool) for name in ("is_if_then", "is_single_load", "reads_flags")),
        ("has_variable_target", c_bool),
        ("price", _Price),
        ("history", c_uint32 * 3),
    )


class Model(ctypes.Structure):
    """`struct model` of hooks/timing.c."""

    _fields_ = (
        ("branches", c_uint32 * 5),
        *((name, c_uint32) for name in ("flash_load_before_wide", "words_ahead")),
        *((name, c_bool) for name in ("dual_issue", "skips_in_full")),
        ("skipped", _Price * 2),
    )


def _price(description: Description, facts: Facts) -> _Price:
    price = price_of(description, facts)
    return _Price(**vars(price), read_count=len(price.reads), write_count=len(price.writes))


@cache
def priced(description: Description | None, facts: Facts, sp: int) -> bytes:
    """A `PricedInstruction` that belongs to no function yet. `sp` is that register's number."""
    return bytes(
        PricedInstruction(
            **{name: getattr(facts, name) for name in (*_COPIED, "offset", "links")},
            needs_alignment=facts.needs_alignment,
            moves_sp=facts.changes(sp),
            is_if_then=facts.kind is Kind.IF_THEN,
            is_single_load=facts.kind is Kind.LOAD,
            reads_flags="reads_flags" in facts.marks,
            has_variable_target=facts.jump > Jump.DIRECT or bool(facts.sources),
            price=_price(description, facts) if description else _Price(results=facts.results),
        )
    )


def model_of(description: Description) -> Model:
    branches = vars(description.branches)
    return Model(
        branches=tuple(
            (branches | {"predictor": PREDICTORS.index(branches["predictor"])}).values()
        ),
        flash_load_before_wide=description.fetch.flash_load_before_wide,
        words_ahead=description.fetch.words_ahead,
        dual_issue=description.dual_issue,
        skips_in_full=description.skips_in_full,
        skipped=tuple(_price(description, Facts(size)) for size in (2, 4)),
    )
