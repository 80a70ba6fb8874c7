/* The fixed-point signer's memory, and what its two kinds of key share. */
#ifndef FALCONET_FIXED_SIGNER_H
#define FALCONET_FIXED_SIGNER_H

#include "falconet_fixed_fft.h"
#include "falconet_fixed_lattice.h"
#include "falconet_fixed_ffsampling.h"
#include "falconet_signer.h"

/* A stored format: any change needs a new revision of the signer. */
typedef struct {
    falconet_fixed ratio[FALCONET_N];
    falconet_fixed tree[FALCONET_FIXED_TREE_SIZE(FALCONET_FIXED_LEVELS)];
    falconet_poly h; /* NTT values */
} falconet_fixed_expansion;

/*
 * 18n bytes. Each phase takes what it inherits from the same offset: b at 8n, fractions at 14n.
 * To stay this small, the root's diagonal is worked out from `a` each time that it is needed.
 */
typedef struct {
    union {
        falconet_gram_scratch gram;
        falconet_poly polys[2];
        struct {
            falconet_fixed t[FALCONET_FIXED_FFT_SIZE], e[FALCONET_FIXED_FFT_SIZE];
            int32_t b[FALCONET_N];
            int16_t z1[FALCONET_N], w1[FALCONET_N];
        } first;
        struct {
            falconet_fixed t[FALCONET_N], spare[FALCONET_N];
        } middle;
        struct {
            falconet_fixed t[FALCONET_N];
            union {
                falconet_fixed e[3 * FALCONET_FIXED_HALF];
                falconet_poly polys[2];
            } spare;
            int16_t w0[FALCONET_N]; /* then z0 */
        } second;
        falconet_fixed_vector vector;
        falconet_signing_scratch between_attempts;
    } phase;
    int8_t z1[FALCONET_N];
    int16_t a[FALCONET_FIXED_FFT_SIZE];
} falconet_fixed_area;

/*
 * Apply every test to a key.
 *
 * Ensures: on success area->a and phase.first.b are set, and phase.first.e starts with the root's
 *          first diagonal.
 */
falconet_status falconet_fixed_open(falconet_fixed_area *area, const uint8_t *sk);

/* One attempt, with an expansion; or if that is NULL, straight after falconet_fixed_open. */
falconet_status falconet_fixed_attempt(falconet_signing *signing, const uint8_t *sk,
                                       const falconet_fixed_expansion *expansion);

#endif
