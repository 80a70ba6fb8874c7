/*
 * The number-theoretic transform modulo q, and the product of two transforms.
 *
 * Requires: values in [0, q).
 * Ensures:  values in [0, q); plain residues, with no Montgomery factor.
 * Timing:   no branch or address depends on a value.
 */
#ifndef FALCONET_NTT_H
#define FALCONET_NTT_H

#include "falconet_params.h"

#include <stdint.h>

/* A polynomial modulo q, as n coefficients or as n NTT values. Kernels read it a word at a time. */
typedef union {
    uint16_t at[FALCONET_N];
    int16_t signed_at[FALCONET_N];
    uint32_t alignment;
} falconet_poly;

/* NTT value i is a(psi^(2 rev(i) + 1)), where psi = 7^(1024/n) and rev reverses log n bits. */
void falconet_ntt(falconet_poly *a);

/* The exact inverse of falconet_ntt, the division by n included. */
void falconet_inverse_ntt(falconet_poly *a);

/* a *= b, on NTT values. b may be a. */
void falconet_ntt_multiply(falconet_poly *a, const falconet_poly *b);

#endif
