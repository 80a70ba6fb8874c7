/*
 * Products of more than 32 bits, for a core whose long multiplies take constant time.
 *
 * They are macros, so that the compiler sees the operators where they are used. Each evaluates its
 * arguments once.
 */
#ifndef FALCONET_MULTIPLY_H
#define FALCONET_MULTIPLY_H

#include "falconet_compiler.h"

#define FALCONET_HAS_LONG_MULTIPLY 1

/* The 64-bit product of two uint32_t, and that of two int32_t. */
#define falconet_mul_wide(a, b) ((uint64_t)(uint32_t)(a) * (uint32_t)(b))
#define falconet_mul_wide_signed(a, b) ((int64_t)(int32_t)(a) * (int32_t)(b))

/* The product of two uint64_t, modulo 2^64. */
#define falconet_mul_low64(a, b) ((uint64_t)(a) * (uint64_t)(b))

/* A mask of 32 bits, made 64 bits wide. A compiler may do this by a long multiply. */
FALCONET_INLINE uint64_t falconet_mask64(uint32_t mask)
{
    return (uint64_t)mask << 32 | mask;
}

/* The top 64 bits of the product of two uint64_t. */
FALCONET_INLINE uint64_t falconet_mul_high64(uint64_t a, uint64_t b)
{
    uint64_t a_low = (uint32_t)a;
    uint64_t b_low = (uint32_t)b;
    uint64_t first = (a >> 32) * b_low + (a_low * b_low >> 32);
    uint64_t second = a_low * (b >> 32) + (uint32_t)first;
    return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

#endif
