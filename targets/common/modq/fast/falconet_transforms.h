/*
 * The portable transforms in their fast form, which takes two layers in each pass.
 *
 * `factors` holds the n twiddles, in bit-reversed order and in their short form.
 */
#ifndef FALCONET_TRANSFORMS_H
#define FALCONET_TRANSFORMS_H

#include "falconet_butterflies.h"

/* Two layers of the group with twiddle `number`, whose quarters have `gap` values. */
FALCONET_NTT_LOOP void falconet_forward_quarters(uint16_t *at, size_t gap, const uint16_t *factors,
                                                 size_t number, const falconet_ntt_prime *prime)
{
    uint32_t q = falconet_opaque(prime->q);
    uint32_t one = falconet_opaque(prime->one);
    uint32_t outer = falconet_fraction_of(factors[number], prime);
    uint32_t lower = falconet_fraction_of(factors[2 * number], prime);
    uint32_t upper = falconet_fraction_of(factors[2 * number + 1], prime);
    const uint16_t *end = at + gap;
    do {
        /* The second layer multiplies x1 + x3 and x1 - x3, so these must be integers. */
        uint32_t x3 = falconet_residue_of(at[3 * gap] * outer + prime->bias, q);
        uint32_t x1 = at[gap];
        uint32_t y1 = (x1 + x3) * lower;
        uint32_t y3 = (x1 - x3) * upper;
        uint32_t x2 = at[2 * gap] * outer;
        uint32_t x0 = at[0] * one + prime->bias;
        at[0] = (uint16_t)falconet_residue_of(x0 + x2 + y1, q);
        at[gap] = (uint16_t)falconet_residue_of(x0 + x2 - y1, q);
        at[2 * gap] = (uint16_t)falconet_residue_of(x0 - x2 + y3, q);
        at[3 * gap] = (uint16_t)falconet_residue_of(x0 - x2 - y3, q);
    } while (++at != end);
}

/* Undoes that, but for a factor 4, if `number` is the mirror image within its layer. */
FALCONET_NTT_LOOP void falconet_inverse_quarters(uint16_t *at, size_t gap, const uint16_t *factors,
                                                 size_t number, const falconet_ntt_prime *prime)
{
    uint32_t q = falconet_opaque(prime->q);
    uint32_t one = falconet_opaque(prime->one);
    uint32_t outer = falconet_fraction_of(factors[number], prime);
    uint32_t lower = falconet_fraction_of(factors[2 * number + 1], prime);
    uint32_t upper = falconet_fraction_of(factors[2 * number], prime);
    const uint16_t *end = at + gap;
    do {
        uint32_t x0 = at[0];
        uint32_t x1 = at[gap];
        uint32_t y0 = x0 + x1;
        uint32_t y1 = (x1 - x0) * lower;
        uint32_t x2 = at[2 * gap];
        uint32_t x3 = at[3 * gap];
        uint32_t y2 = x2 + x3;
        uint32_t y3 = (x3 - x2) * upper + prime->bias;
        at[0] = (uint16_t)falconet_residue_of((y0 + y2) * one + prime->bias, q);
        at[2 * gap] = (uint16_t)falconet_residue_of((y2 - y0) * outer + prime->bias, q);
        at[gap] = (uint16_t)falconet_residue_of(y1 + y3, q);
        uint32_t difference = falconet_residue_of(y3 - y1, q);
        at[3 * gap] = (uint16_t)falconet_residue_of(difference * outer + prime->bias, q);
    } while (++at != end);
}

FALCONET_INLINE void falconet_forward_transform(falconet_poly *a, const uint16_t *factors,
                                                const falconet_ntt_prime *prime)
{
    if (FALCONET_LOGN % 2) {
        uint32_t twiddle = falconet_fraction_of(factors[1], prime);
        falconet_forward_group(a->at, FALCONET_N / 2, twiddle, prime);
    }
    size_t groups = 1 + FALCONET_LOGN % 2;
    for (size_t gap = FALCONET_N / 4 >> FALCONET_LOGN % 2; gap > 1; gap /= 4, groups *= 4) {
        for (size_t i = 0; i < groups; i++) {
            falconet_forward_quarters(a->at + 4 * gap * i, gap, factors, groups + i, prime);
        }
    }
    /* The last pass stands apart, so that it has no inner loop. */
    for (size_t i = 0; i < FALCONET_N / 4; i++) {
        falconet_forward_quarters(a->at + 4 * i, 1, factors, FALCONET_N / 4 + i, prime);
    }
}

/* The inverse of twiddle i of a layer is minus twiddle i from that layer's end. */
FALCONET_INLINE void falconet_inverse_transform(falconet_poly *a, const uint16_t *factors,
                                                const falconet_ntt_prime *prime)
{
    for (size_t i = 0; FALCONET_N > 4 && i < FALCONET_N / 4; i++) {
        falconet_inverse_quarters(a->at + 4 * i, 1, factors, FALCONET_N / 2 - 1 - i, prime);
    }
    for (size_t groups = FALCONET_N / 16, gap = 4; groups > 1; groups /= 4, gap *= 4) {
        for (size_t i = 0; i < groups; i++) {
            size_t mirrored = 2 * groups - 1 - i;
            falconet_inverse_quarters(a->at + 4 * gap * i, gap, factors, mirrored, prime);
        }
    }
    for (size_t i = 0; FALCONET_LOGN % 2 == 0 && i < 2; i++) {
        uint32_t twiddle = falconet_fraction_of(factors[3 - i], prime);
        uint16_t *low = a->at + FALCONET_N / 2 * i;
        falconet_inverse_group(low, FALCONET_N / 4, prime->one, twiddle, prime);
    }
    /* The last layer also divides by n. */
    uint32_t twiddle = falconet_factor_product(factors[1], prime->nth, prime);
    falconet_inverse_group(a->at, FALCONET_N / 2, prime->nth, twiddle, prime);
}

#endif
