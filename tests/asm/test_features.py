"""A module says which features of a core it uses, and asks the linker for no more."""

import re
import subprocess

import pytest

from falconet.emit.assembly import render_assembly
from falconet.isa.thumb.builder import Fpu, Module
from falconet.spec.cores import FEATURES


def short_only(k, a, b):
    k.returns(k.eor(a, b))


def shifted(k, a, b):
    k.returns(k.eor(a, b, ror=7))


def long_product(k, a, b):
    k.returns(*k.umull(a, b))


def quotient(k, a, b):
    k.raw("udiv", result := k.register(), a, b, writes=[result])
    k.returns(result)


def lanes(k, a, b):
    k.returns(k.uadd16(a, b))


def stashed(k, a, b):
    k.returns(k.unstash(k.stash(a)))


def squared(k, a, b):
    fpu = Fpu(k)
    fpu.store(fpu.sqrt(fpu.load(a)), b)


def built(body):
    module = Module(fpu_registers=True)
    module.function("falconet_f", lambda k: body(k, *k.arguments("a", "b")))
    return module


@pytest.mark.parametrize(
    ("body", "features"),
    [
        (short_only, ""),
        (shifted, "thumb2"),
        (long_product, "thumb2 long-multiply"),
        (quotient, "thumb2 divide"),
        (lanes, "thumb2 dsp"),
        (stashed, "thumb2 fpu"),
        (squared, "thumb2 fpu binary64"),
    ],
)
def test_features_follow_from_the_instructions(body, features):
    module = built(body)

    assert module.features == module.functions[0].features == set(features.split())
    assert module.features <= FEATURES.keys()


@pytest.mark.parametrize("compiler", ["arm-none-eabi-gcc", "clang --target=arm-none-eabi"])
@pytest.mark.parametrize(
    ("flags", "body"),
    [
        ("-mcpu=cortex-m0plus", short_only),
        ("-mcpu=cortex-m3", long_product),
        ("-mcpu=cortex-m33+nodsp -mfloat-abi=soft", long_product),
        ("-mcpu=cortex-m33+nodsp -mfloat-abi=hard", stashed),
        ("-mcpu=cortex-m33 -mfloat-abi=hard", lanes),
    ],
)
def test_a_module_does_not_raise_a_binarys_architecture(tmp_path, compiler, flags, body):
    (tmp_path / "f.S").write_text(render_assembly(built(body)))
    (tmp_path / "main.c").write_text("void start(void) {}")
    command = [*compiler.split(), *flags.split(), "-mthumb", "-c", "f.S", "main.c"]
    subprocess.run(command, cwd=tmp_path, check=True)

    def architecture(*objects):
        link = ["arm-none-eabi-ld", "--fatal-warnings", "-znoexecstack", "-estart", *objects]
        subprocess.run(link, cwd=tmp_path, check=True)
        tags = subprocess.check_output(["readelf", "-A", "a.out"], cwd=tmp_path, text=True)
        return re.findall(r"Tag_(?:CPU_arch|FP_arch|DSP_extension|THUMB_ISA_use).*", tags)

    assert architecture("main.o", "f.o") == architecture("main.o") != []
