/* What comes before and after the walk: from the key to the tree's root, and back to integers. */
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
 * Open a key, test the NTRU equation, and work out the root of its tree.
 *
 * Ensures: `spectra` holds the FFT of F, then that of f; big_g holds G.
 */
falconet_status falconet_root_node(const falconet_node *root, falconet_complex spectra[FALCONET_N],
                                   int8_t big_g[FALCONET_N], const uint8_t *sk,
                                   falconet_root_scratch *scratch);

/* t = (-cF/q, cf/q). t may be `spectra`. `spare` has room for n/2 FFT values. */
void falconet_target(falconet_complex t[FALCONET_N], const falconet_complex spectra[FALCONET_N],
                     const falconet_poly *c, falconet_complex *spare);

/* The walk's verdict; if good, the attempt's result from the lattice point z, which is destroyed.
 */
falconet_status falconet_short_vector(falconet_vector_scratch *scratch,
                                      const falconet_ffsampling_state *state,
                                      falconet_complex z[FALCONET_N], const uint8_t *sk,
                                      const int8_t big_g[FALCONET_N]);

#endif
