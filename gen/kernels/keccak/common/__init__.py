"""Keccak in the operations that every back end has. The Armv6-M and RV32 kernels are made of it."""

from collections.abc import Callable
from typing import TypeVar

from falconet.asm import Kernel, Table
from falconet.asm.code import Goal
from falconet.asm.module import ModuleOf
from falconet.kernels.contract import Knob, Knobs
from falconet.kernels.keccak.common import blocks, looped
from falconet.kernels.keccak.lanes import add_cycle
from falconet.kernels.keccak.rounds import add_round_constants

K = TypeVar("K", bound=Kernel)

KNOBS: dict[str, tuple[Knob, ...]] = {
    "steps": ("scheduled", "looped", "nested"),
    "rounds_per_loop": (1, 2),
}
PRESETS: dict[str, Knobs] = {
    "unrolled": {"steps": "scheduled", "rounds_per_loop": 2},
    "balanced": {"steps": "scheduled", "rounds_per_loop": 1},
    "compact": {"steps": "nested", "rounds_per_loop": 1},
}


def describe_with(
    start: Callable[[str, Goal], ModuleOf[K]],
    scheduled: Callable[[K, Table, int], None],
    knobs: Knobs,
) -> ModuleOf[K]:
    """The three functions of falconet_keccak.h, given an instruction set's scheduled rounds."""
    steps, rounds = knobs["steps"], int(knobs["rounds_per_loop"])
    if steps == "scheduled":
        module = start("Keccak-f[1600] on bit-interleaved lanes.", "speed")
        module.function("falconet_keccak_f", scheduled, add_round_constants(module), rounds)
        module.function("falconet_keccak_xor_block", blocks.xor_interleaved)
        module.function("falconet_keccak_read_block", blocks.read_interleaved)
        return module
    if rounds != 1:
        raise ValueError(
            f'Keccak with steps = "{steps}" needs rounds_per_loop = 1; '
            'other values need steps = "scheduled".'
        )
    module = start("Keccak-f[1600] on plain lanes, in little code.", "size")
    cycle = add_cycle(module)
    module.function("falconet_keccak_f", looped.permutation, cycle, nested=steps == "nested")
    module.function("falconet_keccak_xor_block", blocks.xor_plain)
    module.function("falconet_keccak_read_block", blocks.read_plain)
    return module
