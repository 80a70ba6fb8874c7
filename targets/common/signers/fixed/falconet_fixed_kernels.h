/*
 * The fixed-point signer's kernels. C and assembly give the same bits.
 *
 * A pass works on a polynomial of 2 half FFT values, or on its even and odd parts of `half` FFT
 * values each, which lie in the same place, even first. The parts' unit is twice that of the whole,
 * so a sum of two FFT values is already their mean. omega is the root that joins FFT value j of the
 * two parts.
 *
 * `mirror` is 0, or all ones to negate lambda.
 *
 * Requires: half is a power of two, up to n/4.
 * Timing:   no branch or address depends on a value.
 */
#ifndef FALCONET_FIXED_KERNELS_H
#define FALCONET_FIXED_KERNELS_H

#include "falconet_fixed.h"
#include "falconet_ntt.h"

/* One layer of the FFT: (even, odd) becomes even +- omega odd, in each block of `fft_size` FFT
 * values. */
void falconet_fixed_layer(falconet_fixed *v, size_t half, size_t fft_size);

/* The inverse of a layer, on one block. */
void falconet_fixed_splitfft(falconet_fixed *t, size_t half);

/* v = omega v, in the unit of the whole. */
void falconet_fixed_twist(falconet_fixed *v, size_t half);

/*
 * The LDL step. Real FFT values (x, y) become (x + y)/2 and lambda = (x - y)/(x + y), whose unit is
 * 2^63. `second` gets the other diagonal, 2xy/(x + y). It may be e, if the first is not wanted.
 *
 * Requires: FFT values as held are at least 2^32, and their sums below 2^63.
 */
void falconet_fixed_ldl(falconet_fixed *e, size_t half, falconet_fixed *second);

/* From (t0, u1) to (t0 + lambda omega u1, omega u1). */
void falconet_fixed_couple(falconet_fixed *t, size_t half, const falconet_fixed *lambda,
                           uint32_t mirror);

/* From (u0, omega u1) to the residue of the whole: u0 - lambda omega u1 +- omega u1. */
void falconet_fixed_mergefft(falconet_fixed *u, size_t half, const falconet_fixed *lambda,
                             uint32_t mirror);

/*
 * 2^125/(2^zeros x) to 55 bits, where *zeros becomes the number of leading zeros of x.
 *
 * Requires: 2^32 <= x < 2^63.
 */
falconet_fixed falconet_fixed_reciprocal(falconet_fixed x, uint32_t *zeros);

/* One sample's Gaussian, and the verdict of falconet_fixed_trial. All are in units of 2^-64. */
typedef struct {
    uint64_t centre;
    uint64_t kappa;
    uint64_t slope; /* 1/(sigma sqrt(2 ln 2)) */
    uint32_t s;
} falconet_fixed_gaussian;

/*
 * The candidate is size + 1 if side is 1, and -size if it is 0. Returns y and sets `s`, so
 * that it is to be accepted with probability y/2^(63 + s).
 *
 * Requires: size <= 18.
 */
uint64_t falconet_fixed_trial(falconet_fixed_gaussian *gaussian, uint32_t z0, uint32_t b);

/* Like falconet_ntt and its inverse, modulo the second prime. */
void falconet_second_ntt(falconet_poly *a);
void falconet_second_inverse_ntt(falconet_poly *a);

/* The residue of a value below 2^30. */
FALCONET_INLINE uint32_t falconet_fixed_reduce(uint32_t value, uint32_t prime, uint32_t reciprocal)
{
    return value - prime * (uint32_t)(falconet_mul_wide(value, reciprocal) >>
                                      FALCONET_FIXED_REDUCTION_SHIFT);
}

FALCONET_INLINE uint32_t falconet_second_reduce(uint32_t value)
{
    return falconet_fixed_reduce(value, FALCONET_SECOND_PRIME, FALCONET_FIXED_RECIPROCAL_OF_P);
}

#endif
