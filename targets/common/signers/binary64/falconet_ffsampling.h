/*
 * ffSampling and ffLDL in binary64. Fast Fourier sampling is due to Ducas and Prest.
 *
 * ffSampling replaces the target (t0, t1) by a nearby integer point (z0, z1). Its tree is either
 * computed on the way down or stored beforehand, and both ways give the same bits.
 *
 * A stored node is its L10*, then the subtree of D11, then the subtree of D00. That is the order in
 * which ffSampling reads them. A node of one FFT value is its L10*, then one complex number that
 * holds 1/sigma' for D11 and for D00.
 *
 * Loops replace the recursion, so the stack is the same at every degree. The timing is that of
 * falconet_samplerz.
 */
#ifndef FALCONET_FFSAMPLING_H
#define FALCONET_FFSAMPLING_H

#include "falconet_bottom.h"

#define FALCONET_TREE_VALUES ((FALCONET_LOGN + 1) * FALCONET_FFT_SIZE)

/*
 * ffSampling (Falcon specification, Algorithm 11). `t` holds t0, then t1. `spare` has room for 5/2
 * x FALCONET_FFT_SIZE values.
 *
 * Differs:  It does the steps of ffLDL itself, as it reaches each node, so no tree takes up RAM.
 */
void falconet_ffsampling(falconet_ffsampling_state *state, falconet_complex t[FALCONET_N],
                         const falconet_node *root, falconet_complex *spare);

/*
 * ffLDL* (Falcon specification, Algorithm 9): store the rest of the tree behind root->l10_adj. Of
 * the state, it uses only `faults`.
 *
 * Differs:  It also normalises the leaves, as Keygen does, but stores 1/sigma' in place of sigma'.
 */
void falconet_ffldl(falconet_ffsampling_state *state, const falconet_node *root);

/* ffSampling on a stored tree. `spare` has room for 2 x FALCONET_FFT_SIZE values. */
void falconet_ffsampling_stored(falconet_ffsampling_state *state, falconet_complex t[FALCONET_N],
                                const falconet_complex tree[FALCONET_TREE_VALUES],
                                falconet_complex *spare);

#endif
