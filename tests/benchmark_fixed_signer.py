"""Prints the table of costs in docs/fixed-signer.md.

    .venv/bin/python tests/benchmark_fixed_signer.py [KEYS]

Each key signs one 32-byte message on the emulated Cortex-M4, once from its encoding and once
expanded. The builds have signing and verification only.
"""

import sys
from functools import cache
from statistics import fmean

from falconet.machine.elf import flash_bytes
from falconet.measure.machine import Machine
from falconet.measure.workload import seeded
from falconet.plan.planner import plan_library
from support.builds import FNDSA, FOLDER, build, compile_as_one_file, spec_of
from support.library import Library

BUILDS = [
    ("falcon", 512, "speed"),
    (FNDSA, 512, "speed"),
    ("falcon", 512, "size"),
    ("falcon", 1024, "speed"),
    (FNDSA, 1024, "speed"),
]


@cache
def generator(scheme, degree):
    plan = plan_library(spec_of(scheme=scheme, degree=degree, operations=["keygen"]))
    return Library(plan, compile_as_one_file(plan, FOLDER / f"keygen-{scheme}-{degree}"))


def row(scheme, degree, optimize, keys):
    options = {"scheme": scheme, "degree": degree, "optimize": optimize, "testing": False}
    folder = build(target="cortex-m4", signer="fixed", operations=["sign", "verify"], **options)
    folder.compile("operations")
    machine, sizes = Machine(folder.program("whole")), folder.plan.sizes
    buffers = (sizes.signature, 4, sizes.sign_work, sizes.expanded_key)
    sig, length, work, expanded = map(machine.allocate, buffers)

    def call(name, *arguments):
        words = []
        for argument in arguments:
            is_data = isinstance(argument, bytes)
            words += (machine.allocate(argument), len(argument)) if is_data else (argument,)
        result = machine.call(f"falconet_{name}", *words, work)
        assert result.value == 0
        return result

    calls = []
    for index in range(keys):
        _, sk = generator(scheme, degree).keygen(seeded("key", index, 32))
        message, seed = seeded("message", index, 32), seeded("sign", index, 48)
        calls.append(
            (
                call("sign", sig, length, message, sk, seed),
                call("expand_key", expanded, sk),
                call("sign_expanded", sig, length, message, 0, expanded, seed),
            )
        )
    cycles = [fmean(each.cycles for each in kind) / 1e6 for kind in zip(*calls, strict=True)]
    ram = sizes.sign_work + max(each.stack_bytes for three in calls for each in three)
    cells = [scheme, degree, optimize, *(f"{mean:.2f}" for mean in cycles)]
    cells += f"{ram:,}", f"{flash_bytes(folder.program('operations')):,}"
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    print("| Scheme | Degree | `optimize` | Sign | Expand | Sign, expanded | RAM, B | Flash, B |")
    print("|---|--:|---|--:|--:|--:|--:|--:|")
    for keys in BUILDS:
        print(row(*keys, int(sys.argv[1]) if len(sys.argv) > 1 else 10), flush=True)
