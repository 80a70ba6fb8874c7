/*
 * ffSampling and ffLDL in fixed point. Fast Fourier sampling is due to Ducas and Prest, and this
 * form of it to Pornin's "A RAM-Efficient Implementation of Falcon".
 *
 * z0 is sampled with the tree of a = ff* + gg*, and z1 with the tree of q^2/a. The latter is the
 * mirror image of the former: children are swapped, lambda is negated, and each leaf x is replaced
 * by q^2/x. So only the tree of a is computed.
 *
 * A node at level l has 2^l FFT values. A stored node is its lambdas, then the subtree of D00, then
 * that of D11. At level 0 it is just the leaf.
 */
#ifndef FALCONET_FIXED_FFSAMPLING_H
#define FALCONET_FIXED_FFSAMPLING_H

#include "falconet_fixed_bottom.h"

#define FALCONET_FIXED_TREE_SIZE(level) ((((size_t)(level) + 2) << (level)) / 2)

/* A stored node, which is only read; or a node's diagonal, which is destroyed. */
typedef union {
    const falconet_fixed *stored;
    falconet_fixed *diagonal;
} falconet_fixed_node;

/*
 * ffSampling (Falcon specification, Algorithm 11) on the subtree `top`, which is at level `levels`.
 * `spare` has room for 2^levels numbers, or is NULL if the subtree is stored.
 *
 * Differs:  t is replaced by the residue t - z, which stays small, and z goes to state->samples as
 *           coefficients. A subtree that is not stored is computed on the way down, which saves
 *           RAM. A loop replaces the recursion, which saves stack.
 * Timing:   that of falconet_fixed_samplerz.
 */
void falconet_fixed_ffsampling(falconet_fixed_ffsampling_state *state, falconet_fixed *t,
                               falconet_fixed_node top, unsigned levels, falconet_fixed *spare);

/*
 * ffLDL (Falcon specification, Algorithm 9): store the tree of a diagonal, which is destroyed.
 * `spare` has room for as many numbers as the diagonal.
 *
 * Differs:  Each node holds the real lambda in place of the complex L10, which halves its size. The
 *           leaves are not normalised; see leaf_kappa.
 */
void falconet_fixed_ffldl(falconet_fixed *stored, falconet_fixed *diagonal, falconet_fixed *spare);

#endif
