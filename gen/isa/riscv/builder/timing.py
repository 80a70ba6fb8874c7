"""Rules for ordering and aligning instructions that help small RV32 cores, and harm none."""

from falconet.asm.timing import CYCLE, Timing, Usage


class ShortPipeline(Timing):
    """A loaded value comes a cycle late, and a jump fetches a split instruction in two."""

    def stalls(self, first: Usage, second: Usage) -> int:
        return int(first.single_load and bool(first.writes & second.reads))

    def misalignment(self, *, at_label: bool, near_memory: bool) -> int:
        return CYCLE if at_label else 0
