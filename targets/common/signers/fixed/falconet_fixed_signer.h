/* The fixed-point signer's memory, and the functions that serve both encoded and expanded keys. */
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
 * The work area, of 18n bytes. Data that passes from one phase to the next has the same offset in
 * both: b is at byte 8n, and the fractions at byte 14n. To save room, the FFT of `a` is computed
 * again each time it is needed.
 */
typedef struct {
    union {
        falconet_gram_scratch gram;
        falconet_poly poly;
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
                falconet_poly poly;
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
 * Decode a key, and apply every test to it.
 *
 * Ensures:  on success area->a and phase.first.b are set, and phase.first.e starts with the D00 of
 *           the top node of a's tree.
 */
falconet_status falconet_fixed_open(falconet_fixed_area *area, const uint8_t *sk);

/*
 * One attempt of Sign (Falcon specification, Algorithm 10): compute the target, run ffSampling, and
 * form s2. Without an expansion, this must directly follow falconet_fixed_open.
 *
 * Differs:  w0/q and w1/q are never transformed; they are added to the centres just before
 *           SamplerZ. s2 is computed exactly from integers, not by an inverse FFT. Both keep the
 *           fixed-point values small.
 */
falconet_status falconet_fixed_attempt(falconet_signing *signing, const uint8_t *sk,
                                       const falconet_fixed_expansion *expansion);

#endif
