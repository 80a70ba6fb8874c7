/*
 * The fixed-point signer's exact arithmetic on integers, modulo q and a second prime p.
 *
 * In "leaf order", coefficients r and r + n/2 are at indices 2j and 2j + 1, where r is j with its
 * log n - 1 bits reversed. The FFT takes its input in that order, and ffSampling gives its samples
 * in it.
 *
 * Timing:   no branch or address depends on a value.
 */
#ifndef FALCONET_FIXED_LATTICE_H
#define FALCONET_FIXED_LATTICE_H

#include "falconet_fixed_kernels.h"
#include "falconet_secret_key.h"

typedef struct {
    falconet_poly basis[4];
    union {
        falconet_key_scratch key;
        struct {
            int32_t b[FALCONET_N];
            falconet_poly modulo_q[2];
        } gram;
    } rest;
} falconet_gram_scratch;

/*
 * Decode a key, test the NTRU equation and the norm of (f, g), and compute two entries of the Gram
 * matrix exactly: a = ff* + gg* and b = Ff* + Gg*. As a is self-adjoint, its coefficients from n/2
 * up follow from the others.
 *
 * Ensures:  scratch->rest.gram.b holds b, in leaf order. a[j] is coefficient r of a.
 */
falconet_status falconet_fixed_gram(falconet_gram_scratch *scratch,
                                    int16_t a[FALCONET_FIXED_FFT_SIZE], int8_t spare[FALCONET_N],
                                    const uint8_t *sk);

/*
 * w1 = cf modulo q for FALCONET_SMALL_F, or w0 = -cF modulo q for FALCONET_BIG_F. Then (w0, w1)/q
 * is Sign's target (t0, t1) without its integer part. w is in leaf order, and below q in absolute
 * value. c_ntt holds the NTT values of the hashed point c.
 */
void falconet_fixed_fractions(int16_t w[FALCONET_N], const falconet_poly *c_ntt, const uint8_t *sk,
                              falconet_key_part part, falconet_poly *spare);

/* Starts with the same two fields as falconet_signing_scratch.vector. */
typedef struct {
    falconet_poly s2, product;
    union {
        falconet_poly terms[2];
        falconet_key_scratch key;
    } spare;
} falconet_fixed_vector;

/*
 * s2 = ((q z0 - w0) f + (q z1 - w1) F)/q, as residues modulo q. If `spoiled` is all ones, s2 is
 * instead a vector that is sure to fail the norm test. z0 may lie in the scratch, after `terms`.
 */
void falconet_fixed_short_vector(falconet_fixed_vector *scratch, const int16_t z0[FALCONET_N],
                                 const int8_t z1[FALCONET_N], const falconet_poly *c_ntt,
                                 const uint8_t *sk, uint32_t spoiled);

#endif
