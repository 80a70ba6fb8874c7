/*
 * binary64 in portable, constant-time integer C.
 *
 * A significand is 64 bits wide, with its leading one at bit 63; it is 0 for the number 0. With the
 * biased exponent e it stands for significand 2^(e - 1023 - 63). A "sticky" lowest bit is set when
 * any bit below it was lost, which is all that rounding needs to know of them.
 *
 * Shifts by a secret count are on 32-bit words, and products are of two such words: on a small core
 * the wider forms may be library calls that branch.
 */
#include "falconet_f64.h"
#include "falconet_portable.h"

#define F64_BIAS 1023U
#define F64_SIGN ((uint64_t)1 << 63)

FALCONET_INLINE uint32_t f64_high(uint64_t value)
{
    return (uint32_t)(value >> 32);
}

FALCONET_INLINE uint64_t f64_join(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* All ones if bit 63 is set, else 0. */
FALCONET_INLINE uint64_t f64_mask_negative(uint64_t value)
{
    uint32_t mask = falconet_mask_negative(f64_high(value));
    return falconet_mask64(mask);
}

/* 1 if any bit is set, else 0. */
FALCONET_INLINE uint32_t f64_any(uint64_t value)
{
    return falconet_mask_nonzero(f64_high(value) | (uint32_t)value) & 1U;
}

/* The value, negated if bit 63 of `sign` is set. */
FALCONET_INLINE uint64_t f64_signed(uint64_t value, uint64_t sign)
{
    uint64_t negative = f64_mask_negative(sign);
    return (value ^ negative) - negative;
}

FALCONET_INLINE uint32_t f64_exponent(falconet_f64 x)
{
    return (f64_high(x) >> 20) & 0x7FFU;
}

FALCONET_INLINE uint64_t f64_significand(falconet_f64 x)
{
    return x << 11 | f64_join(falconet_opaque(0U - f64_exponent(x)) & 0x80000000U, 0);
}

/* value >> count, for any count below 2^31. *lost is 1 if a set bit fell off, else 0. */
FALCONET_INLINE uint64_t f64_shift_right(uint64_t value, uint32_t count, uint32_t *lost)
{
    uint32_t past_both = falconet_mask_negative(63U - count);
    uint32_t past_low = falconet_mask_negative(31U - count);
    uint32_t high = f64_high(value);
    uint32_t fallen = ((uint32_t)value & past_low) | (high & past_both);
    uint32_t low = falconet_select(past_low, high & ~past_both, (uint32_t)value);
    high &= ~past_low;
    count &= 31U;
    *lost = falconet_mask_nonzero(fallen | low << 1 << (31U - count)) & 1U;
    return f64_join(high >> count, low >> count | high << 1 << (31U - count));
}

/* Shifts the word left by `step` if that loses nothing; returns how far it moved. */
FALCONET_INLINE uint32_t f64_lift(uint32_t *word, uint32_t step)
{
    uint32_t count = step & falconet_mask_negative((*word >> (32U - step)) - 1U);
    *word <<= count;
    return count;
}

/* Moves the leading one, if any, to bit 63, and lowers the exponent to match. */
FALCONET_INLINE uint64_t f64_normalise(uint64_t value, uint32_t *exponent)
{
    uint32_t in_high = falconet_mask_nonzero(f64_high(value));
    uint32_t high = falconet_select(in_high, f64_high(value), (uint32_t)value);
    uint32_t low = (uint32_t)value & in_high;
    uint32_t count = f64_lift(&high, 16);
    count += f64_lift(&high, 8);
    count += f64_lift(&high, 4);
    count += f64_lift(&high, 2);
    count += f64_lift(&high, 1);
    *exponent -= count + (32U & ~in_high);
    return f64_join(high | low >> 1 >> (31U - count), low << count);
}

/* The same where the leading one is at bit 62 or 63. */
FALCONET_INLINE uint64_t f64_normalise_once(uint64_t value, uint32_t *exponent)
{
    uint64_t short_by_one = f64_mask_negative(~value);
    *exponent += (uint32_t)short_by_one;
    return value + (value & short_by_one);
}

/* Rounds to 53 bits. Only bit 63 of `sign` counts. */
FALCONET_INLINE falconet_f64 f64_pack(uint64_t sign, uint32_t exponent, uint64_t significand)
{
    uint32_t low = (uint32_t)significand;
    uint32_t round_up = ((low & 0x7FFU) + 0x3FFU + ((low >> 11) & 1U)) >> 11;
    /* The leading one adds 1 to the exponent field; so does a carry out of the rounding. */
    uint32_t field = (exponent - 1U) & falconet_mask_negative(f64_high(significand));
    return (sign & F64_SIGN) + f64_join(field << 20, round_up) + (significand >> 11);
}

FALCONET_PORTABLE(falconet_f64, falconet_f64_from_int)(int32_t value)
{
    uint32_t exponent = F64_BIAS + 63U;
    uint64_t significand = f64_normalise(falconet_magnitude(value), &exponent);
    return f64_pack(f64_join((uint32_t)value, 0), exponent, significand);
}

FALCONET_PORTABLE(falconet_f64, falconet_f64_add)(falconet_f64 x, falconet_f64 y)
{
    /* Put the larger in x. Of two opposites take the positive one, so that they cancel to +0. */
    uint64_t swap = (x ^ y) & f64_mask_negative((x & ~F64_SIGN) - (y & ~F64_SIGN) - (x >> 63));
    x ^= swap;
    y ^= swap;

    /* Both move down one bit, to leave room for a carry. */
    uint32_t exponent = f64_exponent(x) + 1U;
    uint32_t lost;
    uint64_t addend = f64_shift_right(f64_significand(y), exponent - f64_exponent(y), &lost);
    uint64_t sum = (f64_significand(x) >> 1) + f64_signed(addend | lost, x ^ y);
    sum = f64_normalise(sum, &exponent);
    return f64_pack(x, exponent, sum);
}

FALCONET_PORTABLE(falconet_f64, falconet_f64_sub)(falconet_f64 x, falconet_f64 y)
{
    return falconet_f64_add(x, falconet_f64_neg(y));
}

FALCONET_PORTABLE(void, falconet_f64_add_sub)(falconet_f64 *x, falconet_f64 *y)
{
    falconet_f64 sum = falconet_f64_add(*x, *y);
    *y = falconet_f64_sub(*x, *y);
    *x = sum;
}

FALCONET_PORTABLE(falconet_f64, falconet_f64_mul)(falconet_f64 x, falconet_f64 y)
{
    uint64_t a = f64_significand(x);
    uint64_t b = f64_significand(y);
    uint64_t bottom = falconet_mul_wide((uint32_t)a, (uint32_t)b);
    uint64_t first = falconet_mul_wide(f64_high(a), (uint32_t)b) + f64_high(bottom);
    uint64_t second = falconet_mul_wide((uint32_t)a, f64_high(b)) + (uint32_t)first;
    uint64_t top = falconet_mul_wide(f64_high(a), f64_high(b)) + f64_high(first) + f64_high(second);

    uint32_t exponent = f64_exponent(x) + f64_exponent(y) - F64_BIAS + 1U;
    top = f64_normalise_once(top, &exponent);
    return f64_pack(x ^ y, exponent, top | f64_any(f64_join((uint32_t)second, (uint32_t)bottom)));
}

FALCONET_PORTABLE(falconet_f64, falconet_f64_square)(falconet_f64 x)
{
    return falconet_f64_mul(x, x);
}

FALCONET_PORTABLE(falconet_f64, falconet_f64_div)(falconet_f64 x, falconet_f64 y)
{
    uint64_t remainder = f64_significand(x) >> 11;
    uint64_t divisor = f64_significand(y) >> 11;
    uint64_t quotient = 0;
    /* The first bit may be 0; then come 53, and one to round by. */
    for (unsigned i = 0; i < 55; i++) {
        uint64_t fits = ~f64_mask_negative(remainder - divisor);
        remainder = (remainder - (divisor & fits)) << 1;
        quotient = quotient << 1 | (fits & 1U);
    }
    uint32_t exponent = f64_exponent(x) - f64_exponent(y) + F64_BIAS;
    quotient = f64_normalise_once(quotient << 9, &exponent);
    return f64_pack(x ^ y, exponent, quotient | f64_any(remainder));
}

FALCONET_PORTABLE(falconet_f64, falconet_f64_sqrt)(falconet_f64 x)
{
    /* Make the power of two even. The rest is in [1, 4), with 53 bits after the point. */
    uint32_t twice_exponent = f64_exponent(x) + F64_BIAS;
    uint64_t remainder = f64_significand(x) >> 10;
    remainder += remainder & f64_mask_negative(f64_join(twice_exponent << 31, 0));

    /* Setting `bit` adds (2 root + bit) bit to the square; the remainder is in units of `bit`. */
    uint64_t root = 0;
    for (uint64_t bit = (uint64_t)1 << 53; bit != 0; bit >>= 1) {
        uint64_t growth = (root << 1) + bit;
        uint64_t fits = ~f64_mask_negative(remainder - growth);
        remainder = (remainder - (growth & fits)) << 1;
        root |= bit & fits;
    }
    return f64_pack(x, twice_exponent >> 1, root << 10 | f64_any(remainder));
}

/* |x| 2^32 with a sticky bit, for |x| < 2^31. */
static uint64_t f64_split_at_point(falconet_f64 x)
{
    uint32_t lost;
    uint64_t size = f64_shift_right(f64_significand(x), F64_BIAS + 31U - f64_exponent(x), &lost);
    return size | lost;
}

FALCONET_PORTABLE(int32_t, falconet_f64_round)(falconet_f64 x)
{
    uint64_t fixed = f64_signed(f64_split_at_point(x), x);
    return (int32_t)f64_high(fixed + 0x7FFFFFFFU + (f64_high(fixed) & 1U));
}

FALCONET_PORTABLE(int32_t, falconet_f64_floor)(falconet_f64 x)
{
    return (int32_t)f64_high(f64_signed(f64_split_at_point(x), x));
}

FALCONET_PORTABLE(int32_t, falconet_f64_trunc)(falconet_f64 x)
{
    return (int32_t)(uint32_t)f64_signed(f64_high(f64_split_at_point(x)), x);
}

FALCONET_PORTABLE(uint64_t, falconet_f64_to_fixed)(falconet_f64 x)
{
    uint32_t lost;
    uint64_t size = f64_shift_right(f64_significand(x), F64_BIAS - f64_exponent(x), &lost);
    return f64_signed(size, x) << 1;
}
