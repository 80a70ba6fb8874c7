/*
 * ffSampling at the lowest two levels of the tree, where a pass would cover a single FFT value.
 * These functions are kernels too: C and assembly give the same bits.
 *
 * Timing:   that of falconet_fixed_samplerz.
 */
#ifndef FALCONET_FIXED_BOTTOM_H
#define FALCONET_FIXED_BOTTOM_H

#include "falconet_leaf_sampler.h"

typedef struct {
    /*
     * Secret: the squared length of (s1, s2) so far, in a unit in which the largest allowed leaf is
     * 2^32. Nothing can have overflowed while it is within FALCONET_FIXED_LENGTH_LIMIT.
     */
    uint64_t length;
    /*
     * `fractions` points into w0 or w1, and `samples` into z0 or z1. Both are in leaf order, and
     * are used from the end backwards. w/q is added to each centre just before SamplerZ. The
     * samples may overwrite the fractions.
     */
    const int16_t *fractions;
    int16_t *samples;
    /* All ones while sampling z1, which uses the tree's mirror image; else 0. */
    uint32_t mirror;
    falconet_leaf_sampler sampler;
} falconet_fixed_ffsampling_state;

/* The assembly relies on these offsets. */
FALCONET_STATIC_ASSERT(fixed_state_layout,
                       sizeof(void *) != 4 ||
                           (offsetof(falconet_fixed_ffsampling_state, fractions) == 8 &&
                            offsetof(falconet_fixed_ffsampling_state, samples) == 12 &&
                            offsetof(falconet_fixed_ffsampling_state, mirror) == 16 &&
                            offsetof(falconet_fixed_ffsampling_state, sampler) ==
                                FALCONET_LEAF_SAMPLER_AT));

/*
 * The case n = 1 of ffSampling (Falcon specification, Algorithm 11): call SamplerZ on the real and
 * the imaginary part of one FFT value. t becomes the residue t - z.
 */
void falconet_fixed_leaf(falconet_fixed_ffsampling_state *state, falconet_fixed t[2],
                         const falconet_fixed *leaf);

/* ffSampling on two FFT values. `node` holds lambda, the leaf D00 and the leaf D11. */
void falconet_fixed_bottom(falconet_fixed_ffsampling_state *state, falconet_fixed t[4],
                           const falconet_fixed node[3]);

#endif
