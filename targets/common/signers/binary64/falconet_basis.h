/* The steps of Sign around ffSampling: from the key to the tree's root, and from z to s2. */
#ifndef FALCONET_BASIS_H
#define FALCONET_BASIS_H

#include "falconet_secret_key.h"
#include "falconet_signing.h"
#include "falconet_ffsampling.h"

/* Room for falconet_short_vector. Its result comes first, where the caller looks for it. */
typedef struct {
    falconet_signing_scratch result;
    falconet_poly z, term;
    int8_t small[FALCONET_N];
} falconet_vector_scratch;

/* Room for falconet_root_node. */
typedef union {
    falconet_key_scratch key;
    falconet_complex spectra[FALCONET_N];
} falconet_root_scratch;

/*
 * Decode a key, test the NTRU equation, and compute the root of its tree: the Gram matrix of the
 * basis and its LDL*, as in Keygen (Falcon specification, Algorithm 4).
 *
 * Ensures:  `spectra` holds the FFT of F, then that of f; big_g holds G.
 */
falconet_status falconet_root_node(const falconet_node *root, falconet_complex spectra[FALCONET_N],
                                   int8_t big_g[FALCONET_N], const uint8_t *sk,
                                   falconet_root_scratch *scratch);

/*
 * The target of Sign (Falcon specification, Algorithm 10), t = (-cF/q, cf/q). t may be `spectra`.
 * `spare` has room for n/2 FFT values.
 */
void falconet_target(falconet_complex t[FALCONET_N], const falconet_complex spectra[FALCONET_N],
                     const falconet_poly *c, falconet_complex *spare);

/*
 * Return the fault that ffSampling noted in `state`, if any. Otherwise compute s2 and s2 h from its
 * result z, which is destroyed.
 *
 * Differs:  Sign computes s = (t - z) B on FFT values. Here z is rounded to integers and multiplied
 *           by the basis modulo q. The result is the same, and the FFT of the basis need not be
 *           kept.
 */
falconet_status falconet_short_vector(falconet_vector_scratch *scratch,
                                      const falconet_ffsampling_state *state,
                                      falconet_complex z[FALCONET_N], const uint8_t *sk,
                                      const int8_t big_g[FALCONET_N]);

#endif
