/* The inner loops of modular inversion. */
#include "falconet_gcd.h"
#include "falconet_portable.h"

uint32_t falconet_gcd_steps(falconet_gcd_matrix *matrix, uint32_t balance, uint32_t a, uint32_t b)
{
    uint32_t a_from_a = UINT32_MAX;
    uint32_t a_from_b = 0;
    uint32_t b_from_a = 0;
    uint32_t b_from_b = UINT32_MAX;
    for (unsigned step = 0; step < FALCONET_WORD_BITS; step++) {
        uint32_t odd = falconet_mask_negative(b << 31);
        uint32_t swap = odd & falconet_mask_negative(balance);
        /* If b is odd, b += a. In a swap, b -= a instead, and then a += b makes a the old b. */
        b += ((a & odd) ^ swap) - swap;
        b_from_a += ((a_from_a & odd) ^ swap) - swap;
        b_from_b += ((a_from_b & odd) ^ swap) - swap;
        a += b & swap;
        a_from_a = (a_from_a + (b_from_a & swap)) << 1;
        a_from_b = (a_from_b + (b_from_b & swap)) << 1;
        b >>= 1;
        balance = (balance ^ swap) - 1;
    }
    matrix->rows[0][0] = (int32_t)a_from_a;
    matrix->rows[0][1] = (int32_t)a_from_b;
    matrix->rows[1][0] = (int32_t)b_from_a;
    matrix->rows[1][1] = (int32_t)b_from_b;
    return balance;
}

/* The top word of x a + y b, given the carry of a sum that took a and b to be unsigned. */
FALCONET_INLINE uint32_t signed_top(uint64_t carry, uint32_t a_top, int32_t x, uint32_t b_top,
                                    int32_t y)
{
    uint32_t excess =
        ((uint32_t)x & falconet_big_sign(a_top)) + ((uint32_t)y & falconet_big_sign(b_top));
    return ((uint32_t)carry - excess) & FALCONET_WORD_MASK;
}

FALCONET_PORTABLE(FALCONET_ALIGNED_CODE void, falconet_gcd_combine)
(uint32_t *result, const uint32_t *a, const uint32_t *b, size_t length, const int32_t xy[2])
{
    int32_t x = xy[0];
    int32_t y = xy[1];
    const uint32_t *end = a + length;
    uint64_t sum = falconet_big_product(*a++, x) + falconet_big_product(*b++, y);
    do {
        sum = falconet_big_carry(sum);
        sum += falconet_big_product(*a++, x);
        sum += falconet_big_product(*b++, y);
        *result++ = (uint32_t)sum & FALCONET_WORD_MASK;
    } while (a != end);
    *result = signed_top(falconet_big_carry(sum), a[-1], x, b[-1], y);
}

FALCONET_PORTABLE(FALCONET_ALIGNED_CODE void, falconet_gcd_combine_modular)
(uint32_t *result, const uint32_t *a, const uint32_t *b, const uint32_t *modulus, size_t length,
 const int32_t xyz[3])
{
    int32_t x = xyz[0];
    int32_t y = xyz[1];
    int32_t z = xyz[2];
    const uint32_t *end = a + length;
    uint64_t sum = falconet_big_product(*a++, x) + falconet_big_product(*b++, y) +
                   falconet_big_product(*modulus++, z);
    do {
        sum = falconet_big_carry(sum);
        sum += falconet_big_product(*a++, x);
        sum += falconet_big_product(*b++, y);
        sum += falconet_big_product(*modulus++, z);
        *result++ = (uint32_t)sum & FALCONET_WORD_MASK;
    } while (a != end);
    *result = signed_top(falconet_big_carry(sum), a[-1], x, b[-1], y);
}
