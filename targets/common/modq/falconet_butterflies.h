/*
 * The butterflies of the portable NTTs, modulo any prime q up to 18433. They need no wide product.
 *
 * A residue v is held as an integer, or as a fraction: a word that is 2^32 v/q + error, modulo
 * 2^32. Fractions add without overflow, and an integer times a fraction is a fraction. A fraction
 * times q has the residue as its high word. This is Plantard's multiplication ("Efficient word size
 * modular arithmetic", 2021), with its last step put off.
 *
 * A factor's fraction has an error in [0, 1), so the error of its product with x lies between 0 and
 * x. Each result gets the bias 2^31/q once, and the rest of its error must be within 4q either way.
 *
 * Timing: no branch or address depends on a value.
 */
#ifndef FALCONET_BUTTERFLIES_H
#define FALCONET_BUTTERFLIES_H

#include "falconet_ntt.h"
#include "falconet_secrets.h"

/* Without optimisation, each inlined copy of a loop would add its locals to the caller's frame. */
#if defined(__OPTIMIZE__)
#define FALCONET_NTT_LOOP FALCONET_INLINE
#else
#define FALCONET_NTT_LOOP FALCONET_LOCAL
#endif

typedef struct {
    uint32_t q;
    uint32_t inverse; /* 1/q modulo 2^32 */
    uint32_t bias;
    uint32_t one, half, nth; /* the fractions of 1, 1/2 and 1/n */
} falconet_ntt_prime;

#define FALCONET_FRACTION(factor, q) (uint32_t)(((uint64_t)(factor) << 32) / (q) + 1)
#define FALCONET_NTT_PRIME(q, inverse)                                                             \
    {                                                                                              \
        q, inverse, UINT32_C(0x80000000) / (q), FALCONET_FRACTION(1, q),                           \
            FALCONET_FRACTION((q) / 2 + 1, q), FALCONET_FRACTION((q) - (q) / FALCONET_N, q)        \
    }

/*
 * The residue, in [0, q).
 *
 * Requires: an error in [2^15, 2^32/q).
 */
FALCONET_INLINE uint32_t falconet_residue_of(uint32_t fraction, uint32_t q)
{
#if FALCONET_HAS_LONG_MULTIPLY
    return (uint32_t)(falconet_mul_wide(fraction, q) >> 32);
#else
    return (fraction >> 15) * q >> 17;
#endif
}

/* Tables hold a factor in its short form: times -2^32, modulo q. This is its fraction. */
FALCONET_INLINE uint32_t falconet_fraction_of(uint32_t short_form, const falconet_ntt_prime *prime)
{
    return short_form * falconet_opaque(prime->inverse);
}

/* The fraction of a product of two factors, with an error in [0, 1) again. */
FALCONET_INLINE uint32_t falconet_factor_product(uint32_t short_form, uint32_t fraction,
                                                 const falconet_ntt_prime *prime)
{
    uint32_t product = short_form * fraction + prime->bias;
    return falconet_fraction_of(falconet_residue_of(product, falconet_opaque(prime->q)), prime);
}

/* One group of Cooley-Tukey butterflies: (x, y) becomes (x + y twiddle, x - y twiddle). */
FALCONET_NTT_LOOP void falconet_forward_group(uint16_t *low, size_t gap, uint32_t twiddle,
                                              const falconet_ntt_prime *prime)
{
    uint32_t q = falconet_opaque(prime->q);
    uint32_t one = falconet_opaque(prime->one);
    const uint16_t *end = low + gap;
    do {
        uint32_t x = low[0] * one + prime->bias;
        uint32_t y = low[gap] * twiddle;
        low[0] = (uint16_t)falconet_residue_of(x + y, q);
        low[gap] = (uint16_t)falconet_residue_of(x - y, q);
    } while (++low != end);
}

/* One group of Gentleman-Sande butterflies: (x, y) becomes ((x + y) scale, (y - x) twiddle). */
FALCONET_NTT_LOOP void falconet_inverse_group(uint16_t *low, size_t gap, uint32_t scale,
                                              uint32_t twiddle, const falconet_ntt_prime *prime)
{
    uint32_t q = falconet_opaque(prime->q);
    const uint16_t *end = low + gap;
    scale = falconet_opaque(scale);
    do {
        uint32_t x = low[0];
        uint32_t y = low[gap];
        low[0] = (uint16_t)falconet_residue_of((x + y) * scale + prime->bias, q);
        low[gap] = (uint16_t)falconet_residue_of((y - x) * twiddle + prime->bias, q);
    } while (++low != end);
}

#endif
