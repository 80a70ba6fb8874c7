#include "falconet_norm.h"
#include "falconet_point.h"
#include "falconet_portable.h"

#define SQUARED_LIMIT (FALCONET_COEFFICIENT_LIMIT * FALCONET_COEFFICIENT_LIMIT)

FALCONET_PORTABLE(uint32_t, falconet_too_long)
(const falconet_poly *c, const falconet_poly *product, uint64_t s2_norm)
{
    /* A square is below 2^31, so the sum cannot wrap without setting its top bit first. */
    uint32_t norm = (uint32_t)s2_norm;
    uint32_t margins = norm | (0U - (uint32_t)(s2_norm >> 32));
    for (size_t i = 0; i < FALCONET_N; i++) {
        /* To centre a value, add (q - 1)/2, reduce to [0, q), and subtract (q - 1)/2 again. */
        uint32_t shifted = (uint32_t)c->at[i] + FALCONET_Q + FALCONET_Q / 2 - product->at[i];
        uint32_t s1 = falconet_short_residue(shifted) - FALCONET_Q / 2;
        uint32_t square = s1 * s1;
        norm += square;
        margins |= norm;
        if (FALCONET_S1_IS_LIMITED) {
            margins |= SQUARED_LIMIT - square;
        }
    }
    return (margins | (FALCONET_NORM_BOUND - norm)) >> 31;
}
