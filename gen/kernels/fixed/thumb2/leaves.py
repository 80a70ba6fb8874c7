"""The arithmetic at a leaf of the tree: its ccs, and a trial's probability of acceptance."""

from falconet.isa.thumb.builder import Kernel, Reg
from falconet.kernels.binary64.thumb2.pieces import Wide, load
from falconet.kernels.fixed.thumb2 import arithmetic as on
from falconet.tables.fixed import SamplerConstants

# Offsets in falconet_fixed_gaussian.
CENTRE, KAPPA, SLOPE, BEREXP_S = 0, 8, 16, 24


def kappa_of(k: Kernel, leaf: Wide, mirror: Reg, constants: SamplerConstants) -> Wide:
    """kappa = 2^64 ccs = 2^64 sigma_min/sigma, for a leaf or for its mirror image."""
    x = on.add(k, leaf, leaf)
    k.comment("Newton's method for y = 2^31/sqrt(x).")
    fall = k.umull(x.high, k.constant(constants.seed_slope))[1]
    y = k.sub(k.constant(constants.seed_base % 2**32), fall)
    for _ in range(on.NEWTON_STEPS):
        near_one = k.umull(x.high, k.umull(y, y)[1])[1]
        y = k.lsl(k.umull(y, k.rsb(near_one, 3 << 30))[1], 1)
    k.comment("One more step, on all 64 bits.")
    square = on.high(k, x, Wide(*k.umull(y, y)))
    factor = Wide(k.rsbs(square.low, 0), k.sbc(k.constant(3 << 30), square.high))
    inverse_root = on.high_by_word(k, factor, y)

    scale = on.constant(k, constants.mirror_factor, "kappa sqrt(x), for a mirror image")
    scaled = k.label("scaled")
    k.cmp(mirror, 0)
    k.branch(scaled, "ne")
    direct = on.high(k, x, on.constant(k, constants.direct_factor, "kappa/sqrt(x)"))
    k.mov(direct.low, into=scale.low)
    k.mov(direct.high, into=scale.high)
    k.place(scaled)
    result = on.high(k, inverse_root, scale)
    excess = k.sbfx(result.high, 29, 1, comment="all ones if ccs has reached 1")
    return Wide(*(k.orr(word, excess) for word in on.up(k, result, 3)))


def trial(k: Kernel, constants: SamplerConstants) -> None:
    """One trial of SamplerZ (Falcon specification, Algorithm 15), up to ApproxExp.

    Returns y and stores s, such that BerExp must accept with probability y/2^(63 + s).
    """
    gaussian, z0, b = k.arguments("gaussian", "z0", "b")
    centre, slope = load(k, gaussian, CENTRE), load(k, gaussian, SLOPE)
    k.comment("The distance from the centre, times 2^59.")
    flip = k.rsb(b, 0)
    low, high = k.eor(centre.low, flip), k.eor(centre.high, flip)
    distance = Wide(k.orr(k.lsr(low, 5), high, lsl=27), k.orr(k.lsr(high, 5), z0, lsl=27))
    k.comment("The exponent to base 2, times 2^54, and not below 0.")
    scaled = on.high(k, distance, slope)
    square = on.high(k, scaled, scaled)
    curvature = on.constant(k, constants.base_curvature, "1/(2 sigma_max^2 ln 2)")
    exponent = on.sub(k, square, on.high_by_word(k, curvature, k.lsl(k.mul(z0, z0), 22)))
    exponent = Wide(*(k.bic(word, exponent.high, asr=31) for word in exponent))
    k.str(k.lsr(exponent.high, 22), gaussian, BEREXP_S)
    rho = on.high(k, on.up(k, exponent, 10), on.constant(k, constants.ln2, "ln 2"))
    k.tail_call("falconet_approxexp", *rho, *load(k, gaussian, KAPPA))
