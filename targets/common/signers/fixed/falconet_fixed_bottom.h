/*
 * The bottom two levels of the tree, where a pass would be over a single FFT value. These are
 * kernels too: C and assembly give the same bits.
 *
 * Timing: that of falconet_fixed_samplerz.
 */
#ifndef FALCONET_FIXED_BOTTOM_H
#define FALCONET_FIXED_BOTTOM_H

#include "falconet_leaf_sampler.h"

typedef struct {
    /*
     * Secret: the squared length of the vector so far, with the largest leaf as 2^32. Nothing can
     * have overflowed while it is within FALCONET_FIXED_LENGTH_LIMIT.
     */
    uint64_t length;
    /*
     * Both are in the order of the leaves and are walked backwards, from their ends. A fraction
     * over q is added to each centre. The samples may replace the fractions.
     */
    const int16_t *fractions;
    int16_t *samples;
    /* All ones in the tree's mirror image, else 0. */
    uint32_t mirror;
    falconet_leaf_sampler sampler;
} falconet_fixed_ffsampling_state;

/* The assembly knows these places. */
FALCONET_STATIC_ASSERT(fixed_state_layout,
                       sizeof(void *) != 4 ||
                           (offsetof(falconet_fixed_ffsampling_state, fractions) == 8 &&
                            offsetof(falconet_fixed_ffsampling_state, samples) == 12 &&
                            offsetof(falconet_fixed_ffsampling_state, mirror) == 16 &&
                            offsetof(falconet_fixed_ffsampling_state, sampler) ==
                                FALCONET_LEAF_SAMPLER_AT));

/* Sample both parts of one FFT value, and replace the target by its residue. */
void falconet_fixed_leaf(falconet_fixed_ffsampling_state *state, falconet_fixed t[2],
                         const falconet_fixed *leaf);

/* The same for two FFT values. `node` holds lambda, the first leaf and the second leaf. */
void falconet_fixed_bottom(falconet_fixed_ffsampling_state *state, falconet_fixed t[4],
                           const falconet_fixed node[3]);

#endif
