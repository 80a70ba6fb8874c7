"""The Cortex-M4's rules for ordering and aligning instructions (docs/timing-model.md)."""

from falconet.asm.code import Instruction
from falconet.asm.timing import CYCLE, Timing, Usage

# In bytes of code. This is not in the timing model: it is the advice of Pornin, "Falcon on ARM
# Cortex-M4: an Update" (2025), section 2.2.
MISALIGNED_NEAR_MEMORY = 5


class CortexM4(Timing):
    def stalls(self, first: Usage, second: Usage) -> int:
        dependent = bool(first.writes & second.address)
        stalls = int(dependent and not first.accesses) + int(first.from_flash and second.wide)
        if first.single_load and second.single_load and not (first.advances or dependent):
            return stalls - 1
        return stalls - (first.single_load and second.stores and second.indexed)

    def wide_stalls_after(self, step: Instruction) -> bool:
        return step.loads_from_flash

    def misalignment(self, *, at_label: bool, near_memory: bool) -> int:
        return CYCLE if at_label else MISALIGNED_NEAR_MEMORY if near_memory else 0
