"""ffSampling at the lowest two levels of the tree, as straight-line code around SamplerZ."""

from falconet.isa.thumb.builder import Kernel, Reg, Table
from falconet.kernels.binary64.thumb2.pieces import Wide, load
from falconet.kernels.fixed.thumb2 import arithmetic as on
from falconet.kernels.fixed.thumb2 import leaves, passes
from falconet.tables import fixed

# Offsets in falconet_fixed_ffsampling_state.
LENGTH, FRACTIONS, SAMPLES, MIRROR, SAMPLER = 0, 8, 12, 16, 20
EXTERNAL_SAMPLER = 24
# Offsets in falconet_leaf_pair.
PAIR_CENTRES, PAIR_KAPPA, PAIR_SAMPLES = 0, 16, 24
LEAF = "falconet_fixed_leaf"


def leaf(k: Kernel, scales: fixed.Scales, constants: fixed.SamplerConstants) -> None:
    """The case n = 1 of ffSampling (Falcon specification, Algorithm 11).

    Calls SamplerZ on both parts of one FFT value, and replaces the target t by t - z.
    """
    state, t, held = k.arguments("state", "t", "leaf")
    gaussian = k.frame(32)
    kappa = leaves.kappa_of(k, load(k, held), k.ldr(state, MIRROR), constants)
    slope = on.high(k, kappa, on.constant(k, constants.slope_factor, "from kappa to the slope"))
    for i, word in enumerate((*kappa, *slope)):
        k.str(word, gaussian, leaves.KAPPA + 4 * i)
    weight = k.lsr(kappa.high, 1)
    fractions, samples = _step_back(k, state)

    for part in range(2):
        centre = _centre(k, load(k, t), k.ldrsh(fractions, 2 * part), scales)
        whole = k.asr(centre.high, 31 - scales.target.bits)
        for i, word in enumerate(on.up(k, centre, scales.target.bits + 1)):
            k.str(word, gaussian, leaves.CENTRE + 4 * i)
        sampler = k.add(state, SAMPLER)
        (z,) = k.call("falconet_fixed_samplerz", sampler, k.address(gaussian), results=1)
        k.strh(k.add(whole, z), samples, 2 * part)
        fraction = Wide(*(k.ldr(gaussian, leaves.CENTRE + at) for at in (0, 4)))
        _settle(k, state, t, fraction, z, weight, scales)


def external_leaf(k: Kernel, scales: fixed.Scales, constants: fixed.SamplerConstants) -> None:
    """The case n = 1 of ffSampling (Falcon specification, Algorithm 11).

    Asks the external sampler for both samples at once, and replaces the target t by t - z.
    """
    state, t, held = k.arguments("state", "t", "leaf")
    pair = k.frame(32)
    kappa = leaves.kappa_of(k, load(k, held), k.ldr(state, MIRROR), constants)
    for i, word in enumerate(kappa):
        k.str(word, pair, PAIR_KAPPA + 4 * i)
    weight = k.lsr(kappa.high, 1)
    fractions, samples = _step_back(k, state)

    wholes = []
    for part in range(2):
        centre = _centre(k, load(k, t, 8 * part), k.ldrsh(fractions, 2 * part), scales)
        wholes.append(k.asr(centre.high, 31 - scales.target.bits))
        for i, word in enumerate(on.up(k, centre, scales.target.bits + 1)):
            k.str(word, pair, PAIR_CENTRES + 8 * part + 4 * i)
    k.call("falconet_leaf_sample", k.add(state, EXTERNAL_SAMPLER), k.address(pair))
    for part, whole in enumerate(wholes):
        z = k.ldr(pair, PAIR_SAMPLES + 4 * part)
        k.strh(k.add(whole, z), samples, 2 * part)
        fraction = Wide(*(k.ldr(pair, PAIR_CENTRES + 8 * part + at) for at in (0, 4)))
        _settle(k, state, t, fraction, z, weight, scales)


def _step_back(k: Kernel, state: Reg) -> tuple[Reg, Reg]:
    """Move the state's two pointers back to this leaf's fractions and samples, and return them."""
    fractions, samples = (k.sub(p, 4) for p in [k.ldr(state, at) for at in (FRACTIONS, SAMPLES)])
    k.str(fractions, state, FRACTIONS)
    k.str(samples, state, SAMPLES)
    return fractions, samples


def _centre(k: Kernel, target: Wide, w: Reg, scales: fixed.Scales) -> Wide:
    k.comment("SamplerZ's centre is the target, plus w/q.")
    bits = scales.target.bits
    inverse_high, inverse_low = fixed.digits(scales.inverse_q)
    low, high = k.smull(w, k.constant(inverse_low, comment="2^63/q"))
    high = k.mla(w, k.constant(inverse_high), high)
    low = k.adds(target.low, k.orr(k.lsr(low, bits), high, lsl=32 - bits))
    return Wide(low, k.adc(target.high, high, asr=bits))


def _settle(
    k: Kernel, state: Reg, t: Reg, fraction: Wide, z: Reg, weight: Reg, scales: fixed.Scales
) -> None:
    k.comment("Store the residue t - z, and add its share to the signature's squared length.")
    bits = scales.residue.bits
    length = load(k, state, LENGTH)
    low = k.orr(k.lsr(fraction.low, bits + 1), fraction.high, lsl=31 - bits)
    high = k.sub(k.lsr(fraction.high, bits + 1), z, lsl=31 - bits)
    on.store_next(k, t, Wide(low, high))
    step = k.smmul(k.asr(high, 14 - bits), weight)
    for i, word in enumerate(k.smlal(*length, step, step)):
        k.str(word, state, LENGTH + 4 * i)


def bottom(k: Kernel, roots: Table) -> None:
    """ffSampling on two FFT values: splitfft, a leaf, the update of t0, a leaf and mergefft."""
    state, t, node = k.arguments("state", "t", "node")
    kept_state, kept_node = k.stash(state), k.stash(node)

    def factor() -> on.Digits:
        lambdas, state = k.unstash(kept_node), k.unstash(kept_state)
        return passes.next_lambda(k, lambdas, k.ldr(state, MIRROR))

    def sample(value: Reg, child: int) -> None:
        k.comment("In the mirror image, the two leaves change places.")
        state, held = k.unstash(kept_state), k.add(k.unstash(kept_node), 8 + 8 * child)
        held = (k.add if child else k.sub)(held, k.ldr(state, MIRROR), lsl=3)
        k.call(LEAF, state, value, held)

    passes.split_value(k, t, k.add(t, 16), k.address(roots))
    sample(t, 1)
    even = k.sub(t, 16)
    passes.couple_value(k, even, t, k.address(roots), factor)
    k.sub(even, 16, into=t)
    sample(t, 0)
    passes.merge_value(k, t, k.add(t, 16), factor())
