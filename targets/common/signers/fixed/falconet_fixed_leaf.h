/* What falconet_fixed_leaf does before and after SamplerZ, with either kind of sampler. */
#ifndef FALCONET_FIXED_LEAF_H
#define FALCONET_FIXED_LEAF_H

#include "falconet_fixed_bottom.h"

#define LEAF_FRACTION_BITS (63 - FALCONET_FIXED_TARGET_BITS)
#define ROOT_NEWTON_STEPS 3

/*
 * kappa = 2^64 ccs = 2^64 sigma_min/sigma, for the width sigma of a leaf or of its mirror image.
 * The result is capped at 2^64 - 1. This replaces the normalisation of the leaves in Keygen.
 */
FALCONET_INLINE uint64_t leaf_kappa(falconet_fixed leaf, uint32_t mirror)
{
    /* Newton's method for 1/sqrt(x), where x lies in (0.41, 0.78). The unit of y is 2^31. */
    uint64_t x = leaf << 1;
    uint32_t top = (uint32_t)(x >> 32);
    uint32_t y =
        FALCONET_FIXED_SEED_BASE - falconet_fixed_high_word(top, FALCONET_FIXED_SEED_SLOPE);
    for (unsigned step = 0; step < ROOT_NEWTON_STEPS; step++) {
        uint32_t near_one = falconet_fixed_high_word(top, falconet_fixed_high_word(y, y));
        y = falconet_fixed_high_word(y, (UINT32_C(3) << 30) - near_one) << 1;
    }
    uint64_t factor = (UINT64_C(3) << 62) - falconet_fixed_high(x, falconet_mul_wide(y, y));
    uint64_t inverse_root = falconet_fixed_high((uint64_t)y << 32, factor);

    /* Whether a half of the tree is mirrored is public. */
    uint64_t scale = mirror ? FALCONET_FIXED_MIRROR_FACTOR
                            : falconet_fixed_high(x, FALCONET_FIXED_DIRECT_FACTOR);
    uint64_t kappa = falconet_fixed_high(inverse_root, scale);
    /* Saturate, since rounding can make the narrowest width slightly less than sigma_min. */
    return kappa << 3 | falconet_fixed_wide(falconet_mask_negative((uint32_t)(kappa >> 32) << 2));
}

/* SamplerZ's centre mu: the target, plus fraction/q. */
FALCONET_INLINE falconet_fixed leaf_centre(falconet_fixed target, int32_t fraction)
{
    falconet_fixed bulk = falconet_fixed_of(fraction, FALCONET_FIXED_INVERSE_Q);
    return falconet_fixed_add(target, falconet_fixed_down(bulk, FALCONET_FIXED_TARGET_BITS));
}

/* The fractional part of a centre, times 2^64. SamplerZ is given only this. */
FALCONET_INLINE uint64_t leaf_fraction(falconet_fixed centre)
{
    return centre << (64 - LEAF_FRACTION_BITS);
}

/* Store the sample of the real or imaginary part, update the length, and return mu - sample. */
FALCONET_INLINE falconet_fixed leaf_settle(falconet_fixed_ffsampling_state *state, size_t part,
                                           falconet_fixed centre, uint64_t kappa, int32_t z)
{
    state->samples[part] = (int16_t)((int32_t)falconet_fixed_down(centre, LEAF_FRACTION_BITS) + z);
    falconet_fixed residue =
        falconet_fixed_sub(leaf_fraction(centre) >> (FALCONET_FIXED_RESIDUE_BITS + 1),
                           falconet_fixed_of(z, UINT64_C(1) << (63 - FALCONET_FIXED_RESIDUE_BITS)));

    /*
     * The leaves' Gram-Schmidt vectors are orthogonal, and each one's length is proportional to its
     * kappa. So this sample adds (residue kappa)^2 to the squared length.
     */
    int32_t miss = (int32_t)falconet_fixed_down(residue, 46 - FALCONET_FIXED_RESIDUE_BITS);
    int32_t step = (int32_t)(falconet_mul_wide_signed(miss, (int32_t)(kappa >> 33)) >> 32);
    state->length += (uint64_t)falconet_mul_wide_signed(step, step);
    return residue;
}

#endif
