/*
 * Fixed-point numbers: 64 bits in two's complement. Each use states its unit, the integer that
 * stands for 1. The scales are such that nothing overflows in an attempt that is accepted.
 *
 * A polynomial of k FFT values is an array of 2k numbers, each real part before its imaginary part.
 * FFT value j is the polynomial at exp(i pi (4j + 1)/(2k)). A self-adjoint polynomial has real FFT
 * values, and so takes only k numbers.
 *
 * Timing:   no branch or address depends on a value.
 */
#ifndef FALCONET_FIXED_H
#define FALCONET_FIXED_H

#include "falconet_fixed_tables.h"
#include "falconet_params.h"
#include "falconet_secrets.h"

#define FALCONET_FIXED_LEVELS (FALCONET_LOGN - 1)
#define FALCONET_FIXED_FFT_SIZE ((size_t)FALCONET_N / 2)
#define FALCONET_FIXED_HALF ((size_t)FALCONET_N / 4)

typedef uint64_t falconet_fixed;

/* 2^32 high + low. With both signed, a product needs no correction for signs. */
typedef struct {
    int32_t high, low;
} falconet_digits;

/* Every step that could overflow is one of the next functions, so tests can check each step. */

FALCONET_INLINE falconet_fixed falconet_fixed_add(falconet_fixed a, falconet_fixed b)
{
    return a + b;
}

FALCONET_INLINE falconet_fixed falconet_fixed_sub(falconet_fixed a, falconet_fixed b)
{
#if defined(__clang__) && !FALCONET_HAS_LONG_MULTIPLY
    /* If clang saw that b was shifted left, it would add a long product with -2^count instead. */
    b = falconet_join((uint32_t)(b >> 32), (uint32_t)b);
#endif
    return a - b;
}

/* 2^count a. Requires: count is a constant. */
FALCONET_INLINE falconet_fixed falconet_fixed_up(falconet_fixed a, unsigned count)
{
    return falconet_shift_left64(a, count);
}

/* 2^count a. Requires: count < 32; it may be secret. */
FALCONET_INLINE falconet_fixed falconet_fixed_raise(falconet_fixed a, uint32_t count)
{
    return falconet_mul_low64(a, falconet_opaque(UINT32_C(1) << count));
}

/* An integer as a number whose unit is `unit`. */
FALCONET_INLINE falconet_fixed falconet_fixed_of(int32_t integer, uint64_t unit)
{
    /* The unit is a constant, and most have a low word of 0. One short product is then enough. */
    if ((uint32_t)unit == 0) {
        return (uint64_t)((uint32_t)integer * (uint32_t)(unit >> 32)) << 32;
    }
    /* Untracked: An unoptimised build keeps this even where the low word of the unit is 0. */
    return falconet_mul_low64((uint64_t)(int64_t)integer, unit);
}

FALCONET_INLINE falconet_digits falconet_fixed_digits(falconet_fixed a)
{
    falconet_digits digits = {(int32_t)((uint32_t)(a >> 32) + ((uint32_t)a >> 31)), (int32_t)a};
    return digits;
}

/* ab/2^shift, rounded. Requires: 48 < shift < 80; it may be secret. */
falconet_fixed falconet_fixed_scaled_product(falconet_fixed a, falconet_fixed b, uint32_t shift);

/* The remaining functions cannot overflow. */

/* a/2^count, rounded down. Requires: count is a constant. */
FALCONET_INLINE falconet_fixed falconet_fixed_down(falconet_fixed a, unsigned count)
{
    return (uint64_t)falconet_shift_right_signed64((int64_t)a, count);
}

/* ab, or -ab if the sign is -1. Requires: the sign is public. */
FALCONET_INLINE int64_t falconet_fixed_term(int32_t a, int32_t b, int sign)
{
    int64_t product = falconet_mul_wide_signed(a, b);
    return sign < 0 ? -product : product;
}

/* ab/2^64, within 5/4. With sign = -1, its negative; that rounds ties the other way. */
FALCONET_INLINE falconet_fixed falconet_fixed_product(falconet_digits a, falconet_digits b,
                                                      int sign)
{
    const int64_t half = INT64_C(1) << 31;
    return (uint64_t)(falconet_fixed_term(a.high, b.high, sign) +
                      ((half + falconet_fixed_term(a.high, b.low, sign)) >> 32) +
                      ((half + falconet_fixed_term(a.low, b.high, sign)) >> 32));
}

/* ab/2^64 for unsigned numbers, rounded down. */
FALCONET_INLINE uint64_t falconet_fixed_high(uint64_t a, uint64_t b)
{
    return falconet_mul_high64(a, b);
}

FALCONET_INLINE uint32_t falconet_fixed_high_word(uint32_t a, uint32_t b)
{
    return (uint32_t)(falconet_mul_wide(a, b) >> 32);
}

/* All ones if the bound exceeds the value, else 0. Requires: they differ by less than 2^63. */
FALCONET_INLINE uint32_t falconet_fixed_is_below(falconet_fixed value, falconet_fixed bound)
{
    return falconet_mask_negative((uint32_t)((value - bound) >> 32));
}

/* A mask of 32 bits, made 64 bits wide. */
FALCONET_INLINE uint64_t falconet_fixed_wide(uint32_t mask)
{
    return falconet_mask64(mask);
}

#endif
