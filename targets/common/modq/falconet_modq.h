/*
 * Polynomials modulo q. Residues lie in [0, q).
 *
 * Timing: no branch or address depends on a value.
 */
#ifndef FALCONET_MODQ_H
#define FALCONET_MODQ_H

#include "falconet_ntt.h"
#include "falconet_secrets.h"

/* The residue of a value below 2^28. */
FALCONET_INLINE uint32_t falconet_modq_reduce(uint32_t value)
{
#if FALCONET_HAS_LONG_MULTIPLY
    /* The estimate of the quotient is exact. */
    uint64_t scaled = falconet_mul_wide(value, FALCONET_Q_RECIPROCAL);
    return value - FALCONET_Q * (uint32_t)(scaled >> FALCONET_Q_RECIPROCAL_SHIFT);
#else
    /* From the top 16 bits, the quotient comes out at most 1 too small. */
    uint32_t quotient = (value >> 12) * ((UINT32_C(1) << 28) / FALCONET_Q) >> 16;
    uint32_t excess = value - falconet_opaque(FALCONET_Q) * (quotient + 1);
    return excess + (FALCONET_Q & falconet_mask_negative(excess));
#endif
}

/* The residue of a value in [-q, q). */
FALCONET_INLINE uint32_t falconet_modq_lift(int32_t value)
{
    return (uint32_t)value + (FALCONET_Q & falconet_mask_negative((uint32_t)value));
}

/* The representative of a residue in [-(q - 1)/2, (q - 1)/2]. */
FALCONET_INLINE int32_t falconet_modq_centre(uint32_t residue)
{
    return (int32_t)(residue - (FALCONET_Q & falconet_mask_negative(FALCONET_Q / 2 - residue)));
}

/* The NTT of a polynomial with small coefficients. */
void falconet_ntt_of_small(falconet_poly *ntt_values, const int8_t small[FALCONET_N]);

/*
 * Invert a polynomial that is given as NTT values. Returns 0, or a secret non-zero value if one of
 * the values is 0. The polynomial then has no inverse, and the output is meaningless.
 */
uint32_t falconet_ntt_invert(falconet_poly *ntt_values, falconet_poly *scratch);

#endif
