"""The Cortex-M7's FPU kernels against their portable C, which here compute on integers alone."""

import itertools
import re
from functools import cache

import numpy as np
import pytest

from falconet.emit.library_files import library_sources
from falconet.kernels.fpu.thumb2 import IMPLEMENTATION
from falconet.measure.machine import Machine
from falconet.plan.kernels import KERNELS
from falconet.plan.planner import plan_library
from falconet.spec.cores import cores_by_cpu
from support.binary64_runners import M7
from support.builds import spec_of
from support.images import link_image

LOGN = 6
SLOTS = 1 << LOGN - 1
UNDER_TEST = (
    r"falconet_(.*\.h|fpu(_fft)?\.S|(fpu_layout|f64|fft|fft_tables|passes|bottom|ffsampling)\.c)"
)
# In place of the sampler: it notes the very bits that it is given, and spoils what it may.
DRIVER = r"""#include "falconet_ffsampling.h"
static uint64_t *noted;
static falconet_ffsampling_state state;
static falconet_complex spare[3 * FALCONET_FFT_SIZE];

int32_t falconet_samplerz(falconet_sampler *sampler, falconet_f64 centre, falconet_f64 width)
{
    *noted++ = falconet_f64_bits(centre);
    *noted++ = falconet_f64_bits(width) + (sampler != &state.sampler);
    int32_t z = falconet_f64_floor(centre) + (int32_t)(falconet_f64_bits(centre) % 5) - 2;
    __asm__ volatile(".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n vmov.f64 d\\n, #7.0\n .endr"
                     : : : "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7");
    return z;
}

uint32_t ffsampling(falconet_complex *t, falconet_complex *m, falconet_f64 *a, uint64_t *log,
                    int store)
{
    falconet_node root = {m, a, a + FALCONET_FFT_SIZE};
    noted = log;
    state.faults = 0;
    if (store) {
        falconet_ffldl(&state, &root);
        falconet_ffsampling_stored(&state, t, m, spare);
    } else {
        falconet_ffsampling(&state, t, &root, spare);
    }
    return state.faults != 0;
}
"""
QUICK = [("unrolled", "hard"), ({"variant": "compact", "accumulate": False}, "softfp")]
EVERY_MIX = [
    (dict(zip(IMPLEMENTATION.knobs, values, strict=True)), abi)
    for values in itertools.product(*IMPLEMENTATION.knobs.values())
    for abi in ("hard", "softfp")
]


def plan_for(kernels, **keys):
    keys = {"degree": 1 << LOGN, "operations": ["sign"], "target": "cortex-m7-fpu"} | keys
    return plan_library(spec_of(kernels=dict.fromkeys(KERNELS, "c") | kernels, **keys))


class Image:
    def __init__(self, folder, kernels, abi):
        files = library_sources(plan_for(kernels))
        files = {name: text for name, text in files.items() if re.fullmatch(UNDER_TEST, name)}
        files |= {"driver.c": DRIVER}
        image = link_image(folder, files, flags=[*M7, "-O1", f"-mfloat-abi={abi}"])
        self.machine = Machine(image, cores_by_cpu()["cortex-m7"], timed=False)

    def __call__(self, function, *arguments):
        """The result, and each array as the call left it, with the guard that follows."""
        machine, words, arrays = self.machine, [], []
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                data = argument.tobytes() + b"\x55" * 64
                argument = machine.allocate(data)
                arrays.append((argument, len(data)))
            words.append(argument)
        call = machine.call(function, *words)
        assert not call.clobbered
        return call.value, [machine.read(*array).hex(" ", 8) for array in arrays]


@pytest.fixture(scope="module")
def portable(tmp_path_factory):
    return Image(tmp_path_factory.mktemp("portable"), {}, "hard")


@pytest.fixture(
    scope="module",
    params=[*QUICK, *(pytest.param(mix, marks=pytest.mark.long) for mix in EVERY_MIX)],
    ids=str,
)
def kernel(request, tmp_path_factory):
    pin, abi = request.param
    return Image(tmp_path_factory.mktemp("fpu"), {"binary64": "native", "fpu": pin}, abi)


def numbers(kind, count, salt=0):
    """Any reals; or small ones that cancel, so that the sign of each zero shows."""
    rng = np.random.default_rng([count, salt])
    if kind == "any":
        return rng.normal(size=count) * 2.0 ** rng.integers(-8, 9, count)
    return rng.choice([0.0, -0.0, 1.0, -1.0] if kind == "cancelling" else [0.0, -0.0], count)


KINDS = pytest.mark.parametrize("kind", ["any", "cancelling", "zeros"])


@KINDS
@pytest.mark.parametrize("function", ["falconet_fft", "falconet_inverse_fft"])
def test_transforms_of_every_size(kernel, portable, function, kind):
    for slots in (1 << log for log in range(LOGN)):
        arguments = (function, numbers(kind, 2 * slots), slots)
        assert kernel(*arguments)[1] == portable(*arguments)[1]


def test_transform_of_small_coefficients(kernel, portable):
    small = np.random.default_rng(1).integers(-128, 128, 2 * SLOTS).astype(np.int8)
    small[:2] = -128, 127
    arguments = ("falconet_fft_of_small", np.zeros(2 * SLOTS), small)
    assert kernel(*arguments)[1] == portable(*arguments)[1]


@KINDS
@pytest.mark.parametrize("slots", [4, 8, SLOTS])
def test_passes(kernel, portable, kind, slots):
    u, v, w, x = (numbers(kind, 2 * slots, salt) for salt in range(4))
    divisors = numbers("any", slots)
    for arguments in (
        ("falconet_splitfft", u, v, slots),
        ("falconet_mergefft", u, v, slots),
        ("falconet_mergefft_and_correct", u, v, w, x, slots),
        ("falconet_splitfft_diagonal", u[:slots], v[:slots], slots),
        ("falconet_ldl", u, v[:slots], divisors, w[:slots], slots),
    ):
        assert kernel(*arguments)[1] == portable(*arguments)[1], arguments[0]


def sampled(image, diagonals, store, kind="any"):
    """Whether a leaf was faulty; the lattice point, the tree, and what the sampler was given."""
    tree = np.zeros(2 * (LOGN + 1) * SLOTS)
    tree[: 2 * SLOTS] = numbers(kind, 2 * SLOTS) / 256
    log = np.zeros(8 * SLOTS)
    faulty, (point, tree, _, log) = image(
        "ffsampling", numbers(kind, 4 * SLOTS), tree, diagonals, log, store
    )
    return faulty, point, tree, log


@KINDS
@pytest.mark.parametrize("store", [False, True], ids=["fresh", "stored"])
def test_ffsampling(kernel, portable, store, kind):
    diagonals = 12289 + np.random.default_rng(2).uniform(-2000, 2000, 2 * SLOTS)

    ours = sampled(kernel, diagonals, store, kind)

    assert ours == sampled(portable, diagonals, store, kind)
    assert not ours[0]


@cache
def leaf_range():
    (signer,) = (part for part in plan_for({}).parts if part.name == "signer")
    constants = {constant.name: constant.value for constant in signer.constants}
    return constants["LEAF_MIN"], constants["LEAF_MAX"]


@pytest.mark.parametrize("store", [False, True], ids=["fresh", "stored"])
@pytest.mark.parametrize("half", [0, 1])
def test_leaves_at_and_beyond_the_ends_of_their_range(kernel, portable, store, half):
    least, most = leaf_range()
    good = [least, most, (least >> 32) + 1 << 32, (most >> 32 << 32) - 1]
    bad = [least - 1, most + 1, least - (1 << 32), most + (1 << 32), least | 1 << 63, 1 << 62]
    for bits in good + bad:
        # All leaves below a constant diagonal equal it.
        diagonals = np.full(2 * SLOTS, 12289.0)
        diagonals.view(np.uint64)[half * SLOTS :][:SLOTS] = bits

        ours = sampled(kernel, diagonals, store)

        assert ours == sampled(portable, diagonals, store), hex(bits)
        assert ours[0] == (bits in bad)


def test_key_generation_alone_takes_only_the_transforms():
    plan = plan_for({"binary64": "native", "fpu": "assembly"}, operations=["keygen"])
    files = library_sources(plan)
    assert re.findall(r"\.global falconet_(\w+)", files["falconet_fpu_fft.S"]) == [
        "fft",
        "inverse_fft",
        "fft_of_small",
    ]
    assert "falconet_fft.c" not in files


@pytest.mark.parametrize(
    "keys", [{"binary64": "assembly", "fpu": "assembly"}, {"binary64": "native", "fpu": "c"}]
)
def test_portable_c_serves_when_the_kernels_cannot_or_may_not(keys):
    files = library_sources(plan_for(keys))
    assert not {"falconet_fpu.S", "falconet_fpu_fft.S"} & files.keys()
    assert {"falconet_fft.c", "falconet_passes.c", "falconet_bottom.c"} <= set(files)
