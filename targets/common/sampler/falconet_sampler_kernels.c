#include "falconet_sampler_kernels.h"
#include "falconet_portable.h"
#include "falconet_sampler_kernels_tables.h"
#include "falconet_secrets.h"

#define LIMB_BITS FALCONET_BASE_LIMB_BITS
#define LIMB_MASK ((UINT32_C(1) << LIMB_BITS) - 1)

/*
 * BaseSampler (Falcon specification, Algorithm 12). Limbs are shorter than a word, so the top bit
 * of a difference is its borrow.
 */
FALCONET_PORTABLE(uint32_t, falconet_basesampler)(uint32_t low, uint32_t middle, uint32_t high)
{
    uint32_t limb0 = low & LIMB_MASK;
    uint32_t limb1 = (low >> LIMB_BITS | middle << (32 - LIMB_BITS)) & LIMB_MASK;
    uint32_t limb2 = middle >> (2 * LIMB_BITS - 32) | high << (64 - 2 * LIMB_BITS);
    uint32_t count = 0;
    for (size_t i = 0; i < FALCONET_BASE_ENTRIES; i++) {
        const uint32_t *entry = falconet_base_table + 3 * i;
        uint32_t borrow = (limb0 - entry[0]) >> 31;
        borrow = (limb1 - entry[1] - borrow) >> 31;
        count += (limb2 - entry[2] - borrow) >> 31;
    }
    return count;
}

/* The top 64 bits of a product, from 32-bit multiplications. */
static uint64_t high_product(uint64_t a, uint64_t b)
{
    return falconet_mul_high64(a, b);
}

/* ApproxExp (Falcon specification, Algorithm 13), by Horner's rule. */
FALCONET_PORTABLE(uint64_t, falconet_approxexp)(uint64_t rho, uint64_t kappa)
{
    uint64_t y = falconet_exp_coefficients[FALCONET_EXP_DEGREE];
    for (size_t j = FALCONET_EXP_DEGREE; j-- > 0;) {
        y = falconet_exp_coefficients[j] - high_product(rho, y);
    }
    return high_product(kappa, y);
}
