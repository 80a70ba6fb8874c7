/*
 * Fast Fourier sampling (Ducas and Prest): a walk over the LDL tree of the secret basis.
 *
 * The tree is either worked out on the way or stored. Both walks give the same bits.
 * A walk replaces the target (t0, t1) by a nearby lattice point (z0, z1).
 *
 * A stored node of k FFT values is its m, then the subtree of d', then the subtree of a. A node of
 * one FFT value is its m, then the inverse widths for d' and for a, in one complex number.
 *
 * Nothing recurses, so the stack is the same at every degree. Timing: that of falconet_samplerz.
 */
#ifndef FALCONET_FFSAMPLING_H
#define FALCONET_FFSAMPLING_H

#include "falconet_bottom.h"

#define FALCONET_TREE_VALUES ((FALCONET_LOGN + 1) * FALCONET_FFT_SIZE)

/* `t` holds t0, then t1. `spare` has room for 5/2 x FALCONET_FFT_SIZE. */
void falconet_ffsampling(falconet_ffsampling_state *state, falconet_complex t[FALCONET_N],
                         const falconet_node *root, falconet_complex *spare);

/* Store what follows root->m. Uses only the state's faults. */
void falconet_ffldl(falconet_ffsampling_state *state, const falconet_node *root);

/* Like falconet_ffsampling, with room for 2 x FALCONET_FFT_SIZE in `spare`. */
void falconet_ffsampling_stored(falconet_ffsampling_state *state, falconet_complex t[FALCONET_N],
                                const falconet_complex tree[FALCONET_TREE_VALUES],
                                falconet_complex *spare);

#endif
