"""Armv6-M code that builds its constants, so that nothing reads it as data."""

import itertools
import random

import pytest

from falconet.asm import BuilderError
from falconet.emit.assembly import render_assembly
from falconet.plan.kernel_cache import describe
from falconet.plan.kernels import implementation_for, setting_of
from support.back_ends import ARMV6M, Loaded
from support.builds import FNDSA, spec_of
from support.exports import run

WORD = 0xFFFFFFFF
# Just below a multiple of 2^16, so that offsets carry from byte to byte.
TABLE = 0x0140FFF0


def loaded(folder, module):
    """By GNU's tools alone, since clang 14 lacks the relocations."""
    (folder / "f.S").write_text(render_assembly(module))
    places = f"-Wl,-e0,-Ttext=0x10000,--section-start=.rodata={TABLE:#x}"
    run(*ARMV6M.gnu.split(), "-nostdlib", places, "f.S", "-o", "f.elf", cwd=folder)
    return Loaded(folder / "f.elf", ARMV6M.core)


def has_pool(module):
    return any(line.mnemonic == ".word" for one in module.functions for line in one.lines)


def test_every_kind_of_constant_takes_seven_instructions_at_most(tmp_path):
    rng = random.Random(1)
    values = [0, 255, 256, 511, 0x3F0, 12289, 0x80000001, 0x12345672, 0xFFFFCFFF, WORD]
    values += [rng.getrandbits(32) & rng.getrandbits(32) >> rng.randrange(24) for _ in range(60)]
    module = ARMV6M.Module(execute_only=True)
    for index, value in enumerate(values):
        module.function(f"falconet_{index}", lambda k, value: k.returns(k.constant(value)), value)

    machine = loaded(tmp_path, module)

    assert [machine.call(one.name).value for one in module.functions] == values
    assert max(one.size for one in module.functions) == 2 * (7 + 1)
    assert not has_pool(module)


def test_an_address_takes_any_offset(tmp_path):
    offsets = [0, 1, 16, 255, 256, 2016, 65535, -16, -256, -65535]
    module = ARMV6M.Module(execute_only=True)
    table = module.table("falconet_table", [1])
    for index, offset in enumerate(offsets):
        module.function(f"falconet_{index}", lambda k, at: k.returns(k.address(table, at)), offset)

    machine = loaded(tmp_path, module)

    assert [machine.call(one.name).value - TABLE for one in module.functions] == offsets


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (lambda k: k.constant(0x12345), "building 0x12345 would change flags"),
        (lambda k: k.address("falconet_table"), "building falconet_table would change flags"),
    ],
)
def test_live_flags_are_never_changed(value, message):
    def within_a_carry_chain(k):
        a, b = k.arguments("a", "b")
        low = k.adds(a, b)
        k.returns(k.adc(low, value(k)))

    assert has_pool(ARMV6M.built(within_a_carry_chain))
    with pytest.raises(BuilderError, match=message):
        ARMV6M.built(within_a_carry_chain, execute_only=True)


@pytest.mark.long
@pytest.mark.parametrize("name", ["keccak", "ntt", "signature", "sampler", "fixed", "chacha"])
@pytest.mark.parametrize(
    "keys",
    [
        {"scheme": "falcon", "degree": 512, "signer": "binary64"},
        {"scheme": FNDSA, "degree": 1024, "signer": "fixed"},
    ],
    ids=lambda keys: keys["scheme"],
)
def test_every_setting_of_a_kernel_does_without_a_pool(keys, name):
    spec = spec_of(target="cortex-m0plus", execute_only=True, **keys)
    kernel, built = implementation_for(spec, name), 0
    knobs = {**kernel.knobs, **{one.knob: [one.value] for one in kernel.demands(spec, {})}}

    for values in itertools.product(*knobs.values()):
        try:
            module = describe(kernel, setting_of(spec), dict(zip(knobs, values, strict=True)))
        except ValueError as error:
            # Some knobs rule each other out.
            assert "execute-only" not in str(error)
        else:
            assert not has_pool(module)
            built += 1

    assert built >= 2
