/*
 * 64-bit products of two words, from products of their 16-bit halves. Only multiplies with a 32-bit
 * result are used: on the Cortex-M3 a longer one ends early for small operands, and on the
 * Cortex-M0+ it is a library call that branches.
 *
 * Timing: constant, if the core's 32-bit multiply is.
 */
#ifndef FALCONET_HALVES_H
#define FALCONET_HALVES_H

#include "falconet_barriers.h"

/* One half is hidden in each, so that no compiler recognises a long multiply. No sum overflows. */

FALCONET_INLINE uint64_t falconet_mul_wide(uint32_t a, uint32_t b)
{
    uint32_t a_high = falconet_opaque(a >> 16);
    uint32_t a_low = a & 0xFFFFU;
    uint32_t first = a_high * (b & 0xFFFFU) + (a_low * (b & 0xFFFFU) >> 16);
    uint32_t second = a_low * (b >> 16) + (first & 0xFFFFU);
    uint32_t high = a_high * (b >> 16) + (first >> 16) + (second >> 16);
    uint32_t low = a * b;
    return falconet_join(high, low);
}

FALCONET_INLINE int64_t falconet_mul_wide_signed(int32_t a, int32_t b)
{
    int32_t a_high = (int32_t)falconet_opaque((uint32_t)(a >> 16));
    int32_t a_low = a & 0xFFFF;
    int32_t b_low = b & 0xFFFF;
    int32_t first = a_high * b_low + (int32_t)((uint32_t)a_low * (uint32_t)b_low >> 16);
    int32_t second = a_low * (b >> 16) + (first & 0xFFFF);
    int32_t high = a_high * (b >> 16) + (first >> 16) + (second >> 16);
    uint32_t low = (uint32_t)a * (uint32_t)b;
    return (int64_t)falconet_join((uint32_t)high, low);
}

#endif
