/*
 * Fast Fourier sampling (Ducas and Prest) in the form of Pornin's "A RAM-Efficient Implementation
 * of Falcon": the walk replaces a target t by its residue u, so values stay small, and the bulk of
 * the target joins in only at the leaves.
 *
 * The first half of a signature belongs to the diagonal q^2/a. Its tree is the mirror image of that
 * of a: children swapped, lambda negated, and each leaf x replaced by q^2/x. So only a has a tree.
 *
 * A node at level l has 2^l FFT values. Stored, it is its lambdas, its first child, then its second
 * child; or at level 0, the leaf.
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
 * Walk a node at this level. `spare` has room for as many numbers as it has FFT values, or is NULL
 * if the node is stored.
 *
 * Timing: that of falconet_fixed_samplerz.
 */
void falconet_fixed_ffsampling(falconet_fixed_ffsampling_state *state, falconet_fixed *t,
                               falconet_fixed_node top, unsigned levels, falconet_fixed *spare);

/* Store the root. Destroys its diagonal. `spare` has room for as many numbers again. */
void falconet_fixed_ffldl(falconet_fixed *stored, falconet_fixed *diagonal, falconet_fixed *spare);

#endif
