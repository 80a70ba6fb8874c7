/* Hashing to a polynomial modulo q. */
#ifndef FALCONET_POINT_H
#define FALCONET_POINT_H

#include "falconet_format_tables.h"
#include "falconet_ntt.h"
#include "falconet_secrets.h"
#include "falconet_shake.h"

/* Draws from here up are dropped, so that the rest are uniform modulo q. */
#define FALCONET_DRAW_LIMIT (65536 / FALCONET_Q * FALCONET_Q)

/* No input can be found that needs this many blocks: that chance is far below 2^-256. */
#define FALCONET_MOST_POINT_BLOCKS (4 * FALCONET_N / FALCONET_SHAKE_RATE + 3)

/*
 * The residue of a value below 2^16, in constant time (Lemire, Kaser and Kurz). The first product
 * is the fractional part of value/q, times 2^32. It is too large by less than 2^16, and so by less
 * than the 2^32/q that would change the result.
 */
FALCONET_INLINE uint32_t falconet_short_residue(uint32_t value)
{
    uint32_t fraction = value * (UINT32_MAX / FALCONET_Q + 1);
    return (uint32_t)(falconet_mul_wide(fraction, falconet_opaque(FALCONET_Q)) >> 32);
}

typedef union {
    falconet_poly c;
    uint16_t draws[FALCONET_N + FALCONET_SPARE_DRAWS];
} falconet_point;

/* Requires: the hash has just been finished. */
void falconet_hash_to_point(falconet_point *point, falconet_shake *shake);

/*
 * One block's share of that, in variable time: add its draws to the `count` that c has, and return
 * the new count. Only once that is n does c hold the point.
 */
size_t falconet_take_draws(falconet_poly *c, size_t count, const falconet_keccak_block *block);

#endif
