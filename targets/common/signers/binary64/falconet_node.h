/* The tree's nodes, and ffSampling and ffLDL on a bottom node. */
#ifndef FALCONET_NODE_H
#define FALCONET_NODE_H

#include "falconet_passes.h"
#include "falconet_sampler.h"
#include "falconet_signer_tables.h"

typedef struct {
    falconet_sampler sampler;
    /* Secret, and not 0 once a leaf gave a width outside the scheme's range. */
    uint32_t faults;
} falconet_ffsampling_state;

/*
 * A node after LDL*: the adjoint of L10, and the diagonals D00 and D11. ffSampling and ffLDL
 * destroy both diagonals.
 */
typedef struct {
    falconet_complex *l10_adj;
    falconet_f64 *d00, *d11;
} falconet_node;

/*
 * 0 if e is in the range of a valid leaf, and otherwise a secret non-zero value. It compares bit
 * patterns, which are ordered as the numbers are if those are positive. Negative numbers,
 * infinities and NaNs fail.
 */
FALCONET_INLINE uint32_t falconet_leaf_faults(falconet_f64 e)
{
    uint64_t bits = falconet_f64_bits(e);
    return (uint32_t)((bits | (bits - FALCONET_LEAF_MIN) | (FALCONET_LEAF_MAX - bits)) >> 63);
}

/* ffLDL below a node of FALCONET_BOTTOM_VALUES values: write all that is stored after its L10*. */
void falconet_ffldl_bottom(falconet_ffsampling_state *state, falconet_complex *below,
                           const falconet_node *node);

/* ffSampling on such a node, once it is stored. `t` holds t0, then t1. */
void falconet_ffsampling_bottom(falconet_ffsampling_state *state, falconet_complex *t,
                                const falconet_complex *l10_adj, const falconet_complex *below);

/* ffLDL and then ffSampling on such a node, without storing it. */
void falconet_ffsampling_fresh_bottom(falconet_ffsampling_state *state, falconet_complex *t,
                                      const falconet_node *node);

#endif
