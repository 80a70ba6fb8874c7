"""A description applied to one instruction: all that a pipeline needs to time it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil, inf

from falconet.timing.description import Description, Neighbours, Rule, Selector
from falconet.timing.facts import Facts, Kind

# Times are in ticks, so that half cycles are whole numbers.
TICKS = 2
# A pipeline keeps a time for each core register, each of the FPU's words, and the flags.
FIRST_FLOAT, FLAGS = 32, 64
SLOTS = FLAGS + 1
# Of an instruction with more, those that matter most are kept.
MOST_READS, MOST_WRITES = 8, 6

# A slot, and the ticks from the instruction's start until it is needed or ready.
Use = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Price:
    """measure/hooks/pipeline.h declares the same.

    Each of the last six has one bit for each entry of the description's `overlaps` or
    `never_paired`: whether this instruction can be its first, or its second.
    """

    cycles: int
    reads: tuple[Use, ...]
    writes: tuple[Use, ...]
    results: int
    address_registers: int
    early_slots: int
    banked: bool
    taken: int
    unaligned: int
    odd_word: int
    overlaps_as_first: int
    overlaps_as_second: int
    overlaps_if_dependent: int
    overlaps_if_taken: int
    unpaired_as_first: int
    unpaired_as_second: int

    @property
    def is_slow(self) -> bool:
        """Whether a result comes after the instruction has ended."""
        return any(time > TICKS * self.cycles for _, time in self.writes)


@cache
def price_of(description: Description, facts: Facts) -> Price:
    traits = facts.traits
    rule = _rule(description, traits)
    moves_many = facts.kind in (Kind.LOAD_MANY, Kind.STORE_MANY)
    cycles = rule.cycles + (ceil(rule.per_word * facts.count) if moves_many else 0)
    # Inputs that never wait, and results that nothing waits for, would only slow the meter down.
    soonest_need, latest_result = _reach(description)
    reads = [use for use in _reads(rule, facts) if use[1] < latest_result]
    writes = [use for use in _writes(rule, facts, cycles) if use[1] - TICKS * cycles > soonest_need]
    return Price(
        cycles=cycles,
        reads=tuple(sorted(reads, key=lambda use: use[1])[:MOST_READS]),
        writes=tuple(sorted(writes, key=lambda use: -use[1])[:MOST_WRITES]),
        results=facts.results,
        address_registers=facts.address_registers,
        early_slots=("never", "first", "both").index(rule.early),
        banked=rule.banked,
        taken=rule.taken,
        unaligned=rule.unaligned,
        odd_word=rule.odd_word,
        **_neighbour_bits(description, traits),
    )


@cache
def _reach(description: Description) -> tuple[float, float]:
    """Ticks from any instruction's start: to its first need, and to the last result before it."""
    if description.dual_issue:
        return -inf, inf
    rules = [Rule(), *(Rule(**values) for _, values in description.instructions)]
    needs = (min(r.operand, r.address, r.shifted, r.accumulator, r.stored, r.flags) for r in rules)
    latencies = (max(rule.latency, rule.write_back_latency) for rule in rules)
    return TICKS * min(needs), TICKS * (max(latencies) - 1)


@cache
def _rule(description: Description, traits: frozenset[str]) -> Rule:
    return description.rule_for(traits)


@cache
def _neighbour_bits(description: Description, traits: frozenset[str]) -> dict[str, int]:
    def bits(selectors: Sequence[Selector | None]) -> int:
        return sum(1 << n for n, one in enumerate(selectors) if one and one.picks(traits))

    def seconds(pairs: Sequence[Neighbours], failing: str = "") -> int:
        return bits([None if pair.unless == failing else pair.second for pair in pairs])

    overlaps, unpaired = description.overlaps, description.never_paired
    return {
        "overlaps_as_first": bits([pair.first for pair in overlaps]),
        "overlaps_as_second": seconds(overlaps),
        "overlaps_if_dependent": seconds(overlaps, "dependent"),
        "overlaps_if_taken": seconds(overlaps, "taken"),
        "unpaired_as_first": bits([pair.first for pair in unpaired]),
        "unpaired_as_second": seconds(unpaired),
    }


def _slots(registers: int) -> Iterator[int]:
    return (slot for slot in range(registers.bit_length()) if registers >> slot & 1)


def _in_turn(rule: Rule, registers: int, time: float) -> Iterator[Use]:
    """The words of a transfer of many move one after another, and all others at once."""
    for place, slot in enumerate(_slots(registers)):
        yield slot, round(TICKS * (time + int(place * rule.per_word)))


def _reads(rule: Rule, facts: Facts) -> Iterator[Use]:
    stores = facts.kind in (Kind.STORE, Kind.STORE_MANY)
    plain = facts.sources & ~facts.shifted & ~facts.accumulators
    yield from _in_turn(
        rule, plain | facts.float_sources << FIRST_FLOAT, rule.stored if stores else rule.operand
    )
    for registers, time in (
        (facts.address_registers, rule.address),
        (facts.shifted, rule.shifted),
        (facts.accumulators, rule.accumulator),
        (("reads_flags" in facts.marks) << FLAGS, rule.flags),
    ):
        yield from ((slot, round(TICKS * time)) for slot in _slots(registers))


def _writes(rule: Rule, facts: Facts, cycles: int) -> Iterator[Use]:
    results = facts.results | facts.float_results << FIRST_FLOAT
    results |= ("sets_flags" in facts.marks) << FLAGS
    last_word = int((results.bit_count() - 1) * rule.per_word)
    yield from _in_turn(rule, results, cycles - 1 - last_word + rule.latency)
    if facts.writes_back:
        yield facts.base, round(TICKS * (cycles - 1 + rule.write_back_latency))
