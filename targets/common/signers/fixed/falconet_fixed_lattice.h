/*
 * The fixed-point signer's work on integers, modulo q and a second prime p.
 *
 * "The order of the leaves" puts coefficients r and r + n/2 at 2j and 2j + 1, where r is j with its
 * log n - 1 bits reversed. The FFT starts from that order, and the walk ends in it.
 *
 * Timing: no branch or address depends on a value.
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
 * Open a key, test the NTRU equation and the norm of (f, g), and work out a = ff* + gg* and
 * b = Ff* + Gg* exactly. Coefficients n/2 and up of a follow from the others.
 *
 * Ensures: scratch->rest.gram.b holds b, in the order of the leaves. a[j] is coefficient r of a.
 */
falconet_status falconet_fixed_gram(falconet_gram_scratch *scratch,
                                    int16_t a[FALCONET_FIXED_FFT_SIZE], int8_t spare[FALCONET_N],
                                    const uint8_t *sk);

/*
 * q times the fraction of a half's target, in the order of the leaves and below q in size:
 * w1 = cf for FALCONET_SMALL_F, and w0 = -cF for FALCONET_BIG_F.
 */
void falconet_fixed_fractions(int16_t w[FALCONET_N], const falconet_poly *c, const uint8_t *sk,
                              falconet_key_part part, falconet_poly spare[2]);

/* Its start is the vector of falconet_signing_scratch. */
typedef struct {
    falconet_poly s2, product;
    union {
        falconet_poly terms[2];
        falconet_key_scratch key;
    } spare;
} falconet_fixed_vector;

/*
 * s2 = ((q z0 - w0) f + (q z1 - w1) F)/q, as residues modulo q. If `spoiled` is all ones, a vector
 * that is sure to be too long. z0 may lie in the scratch, beyond its terms.
 */
void falconet_fixed_short_vector(falconet_fixed_vector *scratch, const int16_t z0[FALCONET_N],
                                 const int8_t z1[FALCONET_N], const falconet_poly *c,
                                 const uint8_t *sk, uint32_t spoiled);

#endif
