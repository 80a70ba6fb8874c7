/* Decoding a secret key, and deriving h and G from it modulo q. Constant time throughout. */
#ifndef FALCONET_SECRET_KEY_H
#define FALCONET_SECRET_KEY_H

#include "falconet_codec.h"
#include "falconet_shake.h"

typedef enum {
    FALCONET_SMALL_F,
    FALCONET_SMALL_G,
    FALCONET_BIG_F
} falconet_key_part;

typedef struct {
    falconet_poly h; /* NTT values */
    union {
        falconet_poly poly;
        uint8_t pk[FALCONET_PUBLIC_KEY_BYTES];
    } spare;
    int8_t small[FALCONET_N];
    falconet_shake shake;
} falconet_key_scratch;

/* Decode one polynomial. Returns 0, or a secret non-zero value if a field is forbidden. */
uint32_t falconet_key_decode(int8_t small[FALCONET_N], const uint8_t *sk, falconet_key_part part);

/*
 * Put the NTT of h = g/f in scratch->h. Returns 0, or a secret non-zero value if a field of f or g
 * is forbidden, or if f has no inverse.
 */
uint32_t falconet_key_quotient(falconet_key_scratch *scratch, const uint8_t *sk);

/*
 * Apply every rule of the encoding to a key of the right length, and compare FN-DSA's stored hash.
 * The NTRU equation is not tested here.
 *
 * Ensures: on success scratch->small holds G, and scratch->h the NTT values of h.
 */
falconet_status falconet_key_open(falconet_key_scratch *scratch, const uint8_t *sk);

#endif
