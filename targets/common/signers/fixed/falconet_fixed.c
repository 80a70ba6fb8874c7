#include "falconet_fixed.h"
#include "falconet_portable.h"

FALCONET_PORTABLE(falconet_fixed, falconet_fixed_scaled_product)
(falconet_fixed a, falconet_fixed b, uint32_t shift)
{
    uint64_t high = falconet_fixed_high(a, b);
    high -= b & falconet_fixed_wide(falconet_mask_negative((uint32_t)(a >> 32)));
    high -= a & falconet_fixed_wide(falconet_mask_negative((uint32_t)(b >> 32)));

    /* The product over 2^48, in three words. */
    uint32_t word0 = (uint32_t)(falconet_mul_low64(a, b) >> 48) | (uint32_t)high << 16;
    uint32_t word1 = (uint32_t)(high >> 16);
    uint32_t word2 = (uint32_t)falconet_fixed_down(high, 48);
    uint32_t down = shift - 48;
    uint32_t up = 32 - down;
    uint64_t floor = (uint64_t)(word1 >> down | word2 << up) << 32 | word0 >> down | word1 << up;
    return floor + (word0 << up >> 31);
}
