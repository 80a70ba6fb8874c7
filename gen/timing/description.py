"""A core's timing, read from targets/CORE/timing/PIPELINE.toml.

docs/timing-model.md explains each key.
"""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal

from falconet.spec.cores import Core, cores
from falconet.timing.facts import TRAITS


@dataclass(frozen=True)
class Selector:
    """Instructions by their traits. "load !indexed, store" is a load without index, or a store."""

    # For each alternative: the traits that it needs, and those that it excludes.
    alternatives: tuple[tuple[frozenset[str], frozenset[str]], ...]

    @classmethod
    def parse(cls, text: str) -> "Selector":
        alternatives = []
        for words in map(str.split, text.split(",")):
            if unknown := {word.removeprefix("!") for word in words} - TRAITS:
                raise ValueError(f"no instruction has the trait {', '.join(sorted(unknown))}")
            needed = frozenset(word for word in words if word[0] != "!")
            alternatives.append((needed, frozenset(word[1:] for word in words if word[0] == "!")))
        return cls(tuple(alternatives))

    def picks(self, traits: frozenset[str]) -> bool:
        return any(
            needed <= traits and excluded.isdisjoint(traits)
            for needed, excluded in self.alternatives
        )


@dataclass(frozen=True)
class Rule:
    """The timing of one instruction, in cycles.

    It occupies the core for `cycles`, and `per_word` for each word that it moves, rounded up. Its
    result is ready `latency` after the start of its last cycle. The six times from `operand` on say
    how long after its start it needs each kind of input. Half cycles describe a result that
    reaches some units in time and others not.
    """

    cycles: int = 1
    per_word: float = 0
    latency: float = 1
    write_back_latency: float = 0
    operand: float = 0
    address: float = 0
    shifted: float = 0
    accumulator: float = 0
    stored: float = 0
    flags: float = 0
    # In these issue slots, its result comes a cycle sooner if its inputs did.
    early: Literal["never", "first", "both"] = "never"
    # Two such accesses issue together only if one is to an even word and one to an odd.
    banked: bool = False
    # Extra cycles: if it branches; if its address is unaligned; if that is a word's, and odd.
    taken: int = 0
    unaligned: int = 0
    odd_word: int = 0


@dataclass(frozen=True)
class Neighbours:
    """Two instructions, one right after the other.

    An overlap fails if the second's address is the first's result, or if the second is a branch
    that is taken, where `unless` says so.
    """

    first: Selector
    second: Selector
    unless: Literal["never", "dependent", "taken"] = "never"


@dataclass(frozen=True)
class Branches:
    """Extra cycles: for a target that is a 32-bit instruction at 2 mod 4, and for a wrong guess.

    A wrong guess costs `early_flags_save` less if the flags were set `early_flags` cycles before.
    """

    straddling_target: int = 0
    predictor: Literal["none", "last_loop", "counters"] = "none"
    mispredicted: int = 0
    early_flags: int = 0
    early_flags_save: int = 0


@dataclass(frozen=True)
class Fetch:
    """How the core reads code.

    `flash_load_before_wide` is what a load from flash loses to the fetch of a 32-bit instruction.
    `misaligned_near_memory` is no part of the price. It is how many bytes of code the builder
    spends to align a 32-bit instruction beside a load or store.
    """

    words_ahead: int
    has_system_bus: bool = False
    flash_load_before_wide: int = 0
    misaligned_near_memory: int = 0


@dataclass(frozen=True)
class Trust:
    """What the model was compared with. `errors` are the least and the greatest, in percent.

    `summary` ends a sentence that starts "The Cortex-M4 model".
    """

    reference: Literal["silicon", "rtl", "nothing"]
    summary: str
    programs: int = 0
    errors: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Description:
    """A later entry of `instructions` overrides an earlier one.

    Each of `overlaps` saves a cycle. A core with `dual_issue` starts two instructions in a cycle,
    unless they are among those `never_paired`.
    """

    name: str
    title: str
    instructions: tuple[tuple[Selector, Mapping[str, Any]], ...]
    trust: Trust
    fetch: Fetch
    branches: Branches = field(default_factory=Branches)
    overlaps: tuple[Neighbours, ...] = ()
    dual_issue: bool = False
    never_paired: tuple[Neighbours, ...] = ()
    # Whether an instruction that an `it` block skips takes its usual time, or else one cycle.
    skips_in_full: bool = False

    def rule_for(self, traits: frozenset[str]) -> Rule:
        keys: dict[str, Any] = {}
        for selector, values in self.instructions:
            if selector.picks(traits):
                keys |= values
        return Rule(**keys)


def _neighbours(first: str, second: str, **rest: Any) -> Neighbours:
    return Neighbours(Selector.parse(first), Selector.parse(second), **rest)


@cache
def _load(path: Path, multiplier_cycles: int | None) -> Description:
    keys = tomllib.loads(path.read_text(encoding="utf-8"))
    rules = list(keys.pop("instructions").items())
    if multiplier_cycles is not None:
        rules.append(("multiply", {"cycles": multiplier_cycles}))
    trust = Trust(**keys.pop("trust"))
    return Description(
        name=path.stem,
        instructions=tuple((Selector.parse(text), values) for text, values in rules),
        trust=replace(trust, errors=trust.errors and (trust.errors[0], trust.errors[1])),
        fetch=Fetch(**keys.pop("fetch")),
        branches=Branches(**keys.pop("branches", {})),
        overlaps=tuple(_neighbours(**pair) for pair in keys.pop("overlaps", ())),
        never_paired=tuple(_neighbours(**pair) for pair in keys.pop("never_paired", ())),
        **keys,
    )


@cache
def description_named(pipeline: str) -> Description:
    core = next(core for core in cores().values() if pipeline in core.pipelines)
    return _load(core.timed_as(pipeline, None).timing_file, None)


def description_of(core: Core) -> Description | None:
    """None for a core that gets no cycles."""
    return None if core.pipeline is None else _load(core.timing_file, core.multiplier_cycles)
