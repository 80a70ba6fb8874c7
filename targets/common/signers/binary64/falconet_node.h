/* What the walk and the bottom of the tree share. */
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

/* A node after LDL. Walking or storing it destroys both diagonals. */
typedef struct {
    falconet_complex *l10_adj;
    falconet_f64 *d00, *d11;
} falconet_node;

/*
 * Not 0, and secret, unless the scheme allows e as a leaf. Positive numbers are in the order of
 * their bits. Negative ones, infinities and NaNs fail too.
 */
FALCONET_INLINE uint32_t falconet_leaf_faults(falconet_f64 e)
{
    uint64_t bits = falconet_f64_bits(e);
    return (uint32_t)((bits | (bits - FALCONET_LEAF_MIN) | (FALCONET_LEAF_MAX - bits)) >> 63);
}

/* Write what a stored node of FALCONET_BOTTOM_VALUES FFT values has after its m. */
void falconet_ffldl_bottom(falconet_ffsampling_state *state, falconet_complex *below,
                           const falconet_node *node);

/* The walk through such a node. `t` holds t0, then t1. */
void falconet_ffsampling_bottom(falconet_ffsampling_state *state, falconet_complex *t,
                                const falconet_complex *l10_adj, const falconet_complex *below);

/* Both in one, with nothing kept. */
void falconet_ffsampling_fresh_bottom(falconet_ffsampling_state *state, falconet_complex *t,
                                      const falconet_node *node);

#endif
