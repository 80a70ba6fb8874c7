"""Keccak-f[1600] and its block functions in Thumb-2; see docs/kernels/keccak.md."""

from falconet.asm.timing import Timing
from falconet.isa.thumb.builder import Module
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.keccak.thumb2 import blocks, looped, scheduled

# The only values that the looped steps take for the other knobs.
_LOOPED: Knobs = {"rounds_per_loop": 1, "defer_rotations": False, "unroll_blocks": False}


def describe(setting: Setting, knobs: Knobs) -> Module:
    """The three functions of falconet_keccak.h."""
    if knobs["steps"] == "scheduled":
        # A core that issues two instructions a cycle reaches its stack sooner than its FPU.
        dual_issue = Timing(setting.pipeline).description.dual_issue
        module = Module(
            "Keccak-f[1600] on bit-interleaved lanes.",
            setting.fpu_registers and not dual_issue,
            "speed",
            pipeline=setting.pipeline,
        )
        rotations = scheduled.add_permutation(
            module, rounds=int(knobs["rounds_per_loop"]), defer=bool(knobs["defer_rotations"])
        )
        unroll, dsp = bool(knobs["unroll_blocks"]), "dsp" in setting.features
        blocks.add_interleaving(module, rotations, unroll=unroll, dsp=dsp)
        return module
    for knob, value in _LOOPED.items():
        if knobs[knob] != value:
            raise ValueError(
                f'Keccak with steps = "{knobs["steps"]}" needs {knob} = {str(value).lower()}; '
                'other values need steps = "scheduled".'
            )
    module = Module(
        "Keccak-f[1600] on plain lanes, in little code.",
        setting.fpu_registers,
        "size",
        pipeline=setting.pipeline,
    )
    multiply = "long-multiply" in setting.features
    looped.add_permutation(module, nested=knobs["steps"] == "nested", multiply=multiply)
    blocks.add_plain(module)
    return module


IMPLEMENTATION = Implementation(
    requires=("thumb2",),
    knobs={
        "steps": ("scheduled", "looped", "nested"),
        "rounds_per_loop": (1, 2, 4),
        "defer_rotations": (False, True),
        "unroll_blocks": (False, True),
    },
    presets={
        "unrolled": {
            "steps": "scheduled",
            "rounds_per_loop": 2,
            "defer_rotations": True,
            "unroll_blocks": True,
        },
        "balanced": {
            "steps": "scheduled",
            "rounds_per_loop": 1,
            "defer_rotations": True,
            "unroll_blocks": False,
        },
        "compact": {"steps": "nested", **_LOOPED},
    },
    describe=describe,
)
