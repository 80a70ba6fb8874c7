/*
 * Products of 64-bit values, for a core whose long multiply is missing or takes a variable time.
 *
 * Requires: falconet_mul_wide is defined before this file is included.
 */
#ifndef FALCONET_NARROW_MULTIPLY_H
#define FALCONET_NARROW_MULTIPLY_H

#include "falconet_barriers.h"

/* Code that has a quicker way with 32-bit products asks for this. */
#define FALCONET_HAS_LONG_MULTIPLY 0

/* The product modulo 2^64. */
FALCONET_INLINE uint64_t falconet_mul_low64(uint64_t a, uint64_t b)
{
    uint64_t low = falconet_mul_wide((uint32_t)a, (uint32_t)b);
    uint32_t cross = (uint32_t)a * (uint32_t)(b >> 32) + (uint32_t)(a >> 32) * (uint32_t)b;
    return falconet_join((uint32_t)(low >> 32) + cross, (uint32_t)low);
}

/* A mask of 32 bits, made 64 bits wide. If GCC saw two equal words, it would multiply. */
FALCONET_INLINE uint64_t falconet_mask64(uint32_t mask)
{
    return falconet_join(falconet_opaque(mask), mask);
}

/* The top 64 bits of the product. It is too long to be inlined at every use. */
FALCONET_LOCAL uint64_t falconet_mul_high64(uint64_t a, uint64_t b)
{
    uint32_t a_high = (uint32_t)(a >> 32);
    uint32_t b_high = (uint32_t)(b >> 32);
    uint64_t first = falconet_mul_wide((uint32_t)a, (uint32_t)b) >> 32;
    first += falconet_mul_wide(a_high, (uint32_t)b);
    uint64_t second = falconet_mul_wide((uint32_t)a, b_high) + (uint32_t)first;
    return falconet_mul_wide(a_high, b_high) + (first >> 32) + (second >> 32);
}

#endif
