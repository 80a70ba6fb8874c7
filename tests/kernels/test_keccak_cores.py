"""The Keccak that each core gets, in assembly and in C, against hashlib and the compact C."""

import functools
import itertools

import pytest

from falconet.build.toolchain import Toolchain
from falconet.errors import InputError
from falconet.files import write_texts
from falconet.measure.machine import machine_for
from falconet.plan.kernels import choose_kernels, implementation_for, kernel_parts
from support import keccak
from support.builds import spec_of
from support.parts import sources_for

# The Cortex-M3 lacks DSP, and its long multiplier may not see secrets.
TARGETS = ("cortex-m0plus", "rv32imc", "cortex-m3")


def parts_of(spec):
    return kernel_parts(spec, {"keccak": choose_kernels(spec)["keccak"]})


def machine_of(folder, spec, compiler="gcc", level="2"):
    sources = sources_for(parts_of(spec), target=spec.core.name) | {"driver.c": keccak.DRIVER}
    write_texts(folder, sources)
    toolchain = Toolchain(("clang",) if compiler == "clang" else (), spec=spec)
    names = [name for name in sources if name.endswith((".c", ".S"))]
    names = [name for name in names if "keccak" in name or name == "driver.c"]
    for name in names:
        toolchain.compile(folder / name, folder / f"{name}.o", level, f"-I{folder}", "-Werror")
    objects = [f"{name}.o" for name in names]
    toolchain.link_image(objects, folder / "image", level, ("absorb", "duplex"))
    return machine_for(spec, folder / "image")


@pytest.fixture(scope="module")
def portable_duplex(tmp_path_factory):
    spec = spec_of(target="cortex-m4", optimize="size", kernels={"keccak": "c"})
    machine = machine_of(tmp_path_factory.mktemp("portable"), spec)
    return functools.cache(functools.partial(keccak.duplex, machine))


def check_contract(machine, portable_duplex, stack_bytes):
    keccak.check_against_hashlib(machine)
    keccak.check_against_portable_c(machine, portable_duplex)
    keccak.check_blocks_add_up_without_a_permutation(machine)
    keccak.check_calls_keep_to_their_own(machine, stack_bytes)


def variants():
    """Every combination of knobs that can be built. The presets are quick, and the others long."""
    for target in TARGETS:
        kernel = implementation_for(spec_of(target=target), "keccak")
        for values in itertools.product(*kernel.knobs.values()):
            knobs = dict(zip(kernel.knobs, values, strict=True))
            looped = kernel.presets["compact"] | {"steps": knobs["steps"]}
            if knobs["steps"] == "scheduled" or knobs == looped:
                marks = () if knobs in kernel.presets.values() else pytest.mark.long
                name = "-".join(map(str, (target, *values)))
                yield pytest.param(target, knobs, marks=marks, id=name)


@pytest.mark.parametrize(("target", "knobs"), list(variants()))
def test_assembly_keeps_the_contract(tmp_path, portable_duplex, target, knobs):
    spec = spec_of(target=target, kernels={"keccak": knobs})
    (module,) = (part.assembly for part in parts_of(spec) if part.assembly)

    declared = max(function.stack_bytes for function in module.functions)
    check_contract(machine_of(tmp_path, spec), portable_duplex, declared)
    assert module.features <= spec.core.features - spec.core.variable_time


@pytest.mark.parametrize("target", TARGETS[:2])
def test_looped_steps_refuse_two_rounds_a_loop(target):
    spec = spec_of(target=target, kernels={"keccak": {"steps": "looped", "rounds_per_loop": 2}})

    with pytest.raises(InputError, match="needs rounds_per_loop = 1"):
        parts_of(spec)
