/*
 * The fixed-point signer with an encoded key: the top two levels of ffSampling, and the order of an
 * attempt's phases. The first half of an attempt samples z1, and the second half z0. "The root"
 * here is the top node of the tree of a. falconet_fixed_area.h shows where everything lies.
 */
#include "falconet_fixed_area.h"
#include "falconet_fixed_ffsampling.h"
#include "falconet_string.h"

#define HALF FALCONET_FIXED_HALF

/* An attempt under way. Unless the fractions are kept, the signing's point holds its NTT values. */
typedef struct {
    falconet_fixed_ffsampling_state state;
    falconet_signing *signing;
    const uint8_t *sk;
} fixed_attempt;

/* The work area, without the barrier of falconet_signer_area. */
FALCONET_INLINE falconet_fixed_area *area_of(const fixed_attempt *attempt)
{
    return (void *)(attempt->signing + 1);
}

falconet_status falconet_signer_check(falconet_signing *signing, const uint8_t *sk)
{
    falconet_fixed_area *area = falconet_signer_area(signing);
    falconet_fixed_opening *opening = &area->phase.opening;
    falconet_poly *h = FALCONET_SIGNER_KEEPS_H ? area->kept + FALCONET_FIXED_KEPT_H : NULL;
    falconet_status status = falconet_fixed_decode_key(opening, area->diagonal.a, h, sk);
    if (status != FALCONET_OK) {
        return status;
    }
    if (FALCONET_SIGNER_KEEPS_DIAGONAL) {
        memcpy(area->diagonal.fft, opening->opened.e, sizeof area->diagonal.fft);
    }
    return falconet_fixed_open(opening);
}

/* The FFT of a, which is computed into e unless it is kept. */
FALCONET_INLINE const falconet_fixed *root_diagonal(falconet_fixed *e,
                                                    const falconet_fixed_area *area)
{
    if (FALCONET_SIGNER_KEEPS_DIAGONAL) {
        return area->diagonal.fft;
    }
    falconet_fixed_diagonal_fft(e, area->diagonal.a, FALCONET_FIXED_FFT_SIZE);
    return e;
}

/* Put the root's D11 in e, and its lambdas after that. */
static void root_ldl(falconet_fixed *e, const falconet_fixed_area *area)
{
    if (FALCONET_SIGNER_KEEPS_DIAGONAL) {
        memcpy(e, area->diagonal.fft, sizeof area->diagonal.fft);
    } else {
        falconet_fixed_diagonal_fft(e, area->diagonal.a, FALCONET_FIXED_FFT_SIZE);
    }
    FALCONET_YIELD();
    falconet_fixed_ldl(e, HALF, e);
    FALCONET_YIELD();
}

/* Put the root's D00 in e. */
FALCONET_INLINE void root_d00(falconet_fixed *e, const falconet_fixed_area *area)
{
    if (FALCONET_SIGNER_KEEPS_DIAGONAL) {
        const falconet_fixed *fft = root_diagonal(e, area);
        for (size_t j = 0; j < HALF; j++) {
            e[j] = falconet_fixed_add(fft[j], fft[HALF + j]);
        }
    } else {
        falconet_fixed_diagonal_fft(e, area->diagonal.a, HALF);
    }
}

/*
 * Make w0 or w1 ready, as `which` is 0 or 1, and return its upper or its lower half. A tight layout
 * computes just that half, into `room`. Any other computes both when the upper one is asked for.
 * `spare` has 2n bytes.
 */
static const int16_t *half_fraction(const fixed_attempt *attempt, size_t which, size_t upper,
                                    int16_t *room, void *spare)
{
    falconet_fixed_area *area = area_of(attempt);
    if (FALCONET_SIGNER_KEEPS_FRACTIONS) {
        return area->kept[which].signed_at + upper * (FALCONET_N / 2);
    }
    if (FALCONET_SIGNER_IS_TIGHT || upper) {
        falconet_reuse(area);
        falconet_fixed_point_product(spare, &attempt->signing->point.c, attempt->sk, which);
        if (FALCONET_SIGNER_IS_TIGHT) {
            falconet_fixed_half_fraction(room, spare, which, upper);
        } else {
            falconet_fixed_fraction(area->phase.tail.w, spare, which);
        }
        falconet_reuse(area);
    }
    return FALCONET_SIGNER_IS_TIGHT ? room : area->phase.tail.w + upper * (FALCONET_N / 2);
}

/* Aim the next quarter at its fractions, and at the room for its samples. */
FALCONET_INLINE void aim(fixed_attempt *attempt, size_t which, size_t upper, int16_t *samples,
                         void *spare)
{
    attempt->state.fractions = half_fraction(attempt, which, upper, samples, spare) + 2 * HALF;
    attempt->state.samples = samples + 2 * HALF;
}

/* ffSampling on the child of the root whose diagonal is at the start of e. */
FALCONET_INLINE void fresh_quarter(fixed_attempt *attempt, falconet_fixed *t, falconet_fixed *e,
                                   falconet_fixed *spare, falconet_fixed_quarter quarter)
{
    falconet_fixed_node node;
    node.diagonal = e;
    falconet_fixed_ffsampling(&attempt->state, t, node, spare, quarter);
}

/*
 * Sample z1. Apart from the fractions its target is 0, and its residue is not needed afterwards. So
 * t has room for only one child at a time.
 */
FALCONET_INLINE void first_half(fixed_attempt *attempt, falconet_fixed_area *area)
{
    falconet_fixed *t = area->phase.opening.opened.t;
    falconet_fixed *e = area->phase.opening.opened.e;
    int16_t *samples = area->phase.first.z1;
    aim(attempt, 1, 1, samples, t);
    fresh_quarter(attempt, t, e, e + HALF, FALCONET_Z1_UPPER);
    falconet_fixed_keep_z1(area->z1 + FALCONET_N / 2, samples);

    aim(attempt, 1, 0, samples, e);
    root_ldl(e, area);
    falconet_fixed_first_coupling(t, e + HALF);
    fresh_quarter(attempt, t, e, e + HALF, FALCONET_Z1_LOWER);
    falconet_fixed_keep_z1(area->z1, samples);
}

/* The FFT of the even or the odd part of w1 - q z1, in the first 4n bytes of `spare`. */
static void miss_part(const fixed_attempt *attempt, falconet_fixed *spare, size_t odd)
{
    int16_t *room = (int16_t *)(void *)(spare + 2 * HALF) - FALCONET_N / 2;
    const int16_t *w1 = half_fraction(attempt, 1, odd, room, spare);
    falconet_fixed_miss_fft(spare, w1, area_of(attempt)->z1 + odd * (FALCONET_N / 2), HALF);
    FALCONET_YIELD();
}

/*
 * Multiply t by the FFT of w1 - q z1, without room for that FFT. Each round transforms both parts,
 * and applies the last layer to one piece of them.
 */
FALCONET_INLINE void target_in_rounds(const fixed_attempt *attempt, falconet_fixed *t,
                                      falconet_fixed *spare)
{
    falconet_fixed *even = spare + 2 * HALF;
    for (size_t from = 0; from < 2 * HALF; from += 2 * FALCONET_FIXED_PIECE) {
        falconet_fixed *odd = spare + from;
        miss_part(attempt, spare, 0);
        memcpy(even, spare + from, 2 * FALCONET_FIXED_PIECE * sizeof *even);
        miss_part(attempt, spare, 1);
        falconet_fixed_twist(spare, HALF);
        for (size_t i = 0; i < 2 * FALCONET_FIXED_PIECE; i++) {
            falconet_fixed halved = falconet_fixed_down(even[i], 1);
            even[i] = falconet_fixed_add(halved, odd[i]);
            odd[i] = falconet_fixed_sub(halved, odd[i]);
        }
        falconet_fixed_second_target(t + from, even, FALCONET_FIXED_PIECE);
        falconet_fixed_second_target(t + 2 * HALF + from, odd, FALCONET_FIXED_PIECE);
    }
}

static FALCONET_NOINLINE void second_target(const fixed_attempt *attempt)
{
    falconet_fixed_area *area = area_of(attempt);
    falconet_fixed *t = area->phase.numbers.t;
    falconet_fixed *spare = area->phase.numbers.spare;
    falconet_fixed_cross_fft(t, area->phase.opening.opened.b);
    falconet_reuse(area);
    falconet_fixed_ratio(t, root_diagonal(spare, area));
    falconet_reuse(area);
    if (FALCONET_SIGNER_IS_TIGHT) {
        target_in_rounds(attempt, t, spare);
    } else {
        const int16_t *w1 = half_fraction(attempt, 1, 0, NULL, NULL);
        falconet_fixed_miss_fft(spare, w1, area->z1, FALCONET_FIXED_FFT_SIZE);
        falconet_fixed_second_target(t, spare, FALCONET_FIXED_FFT_SIZE);
    }
    falconet_reuse(area);
}

FALCONET_INLINE void second_half(fixed_attempt *attempt, falconet_fixed_area *area)
{
    falconet_fixed *t = area->phase.numbers.t;
    falconet_fixed *upper = t + 2 * HALF;
    falconet_fixed *e = area->phase.numbers.spare;
    aim(attempt, 0, 1, area->phase.tail.w + FALCONET_N / 2, e);
    root_ldl(e, area);
    falconet_fixed_splitfft(t, HALF);
    /* A tight layout has no room to keep the root's lambdas through this quarter. */
    fresh_quarter(attempt, upper, e, e + (FALCONET_SIGNER_IS_TIGHT ? HALF : 2 * HALF),
                  FALCONET_Z0_UPPER);
    if (FALCONET_SIGNER_IS_TIGHT) {
        root_ldl(e, area);
    }
    FALCONET_YIELD();
    falconet_fixed_couple(t, HALF, e + HALF, 0);
    FALCONET_YIELD();
    falconet_reuse(area);

    aim(attempt, 0, 0, area->phase.tail.w, upper);
    root_d00(upper, area);
    fresh_quarter(attempt, t, upper, upper + HALF, FALCONET_Z0_LOWER);
}

/* Make the fractions, or else the NTT of c from which they come. */
FALCONET_INLINE void prepare_fractions(falconet_fixed_area *area, falconet_poly *c,
                                       const uint8_t *sk)
{
    falconet_reuse(area);
    if (FALCONET_SIGNER_KEEPS_FRACTIONS) {
        falconet_poly *pair = area->phase.vector.pair;
        falconet_fixed_transform_copy(pair, c);
        falconet_fixed_fractions(area->kept, pair, sk, pair + 1);
        falconet_reuse(area);
    } else {
        FALCONET_YIELD();
        falconet_ntt(c);
        FALCONET_YIELD();
    }
}

/* Form s2 and s2 h, and restore c for the norm test and for another attempt. */
FALCONET_INLINE void finish(falconet_fixed_area *area, falconet_poly *c, const uint8_t *sk,
                            uint32_t spoiled)
{
    falconet_fixed_vector *vector = &area->phase.vector;
    falconet_reuse(area);
    if (!FALCONET_SIGNER_KEEPS_FRACTIONS) {
        falconet_fixed_fractions(vector->basis, c, sk, vector->pair);
        FALCONET_YIELD();
        falconet_inverse_ntt(c);
        FALCONET_YIELD();
    }
    falconet_fixed_coordinates(vector->pair,
                               FALCONET_SIGNER_KEEPS_FRACTIONS ? area->kept : vector->basis,
                               area->phase.tail.w, area->z1);
    falconet_fixed_short_vector(vector, sk, spoiled);
    falconet_reuse(area);
    if (!FALCONET_SIGNER_KEEPS_H) {
        (void)falconet_key_quotient(&area->phase.quotient.key, sk);
    }
    falconet_fixed_verifier_product(area->phase.quotient.pair,
                                    FALCONET_SIGNER_KEEPS_H ? area->kept + FALCONET_FIXED_KEPT_H
                                                            : &area->phase.quotient.key.h);
}

/*
 * One attempt of Sign (Falcon specification, Algorithm 10): compute the target, run ffSampling, and
 * form s2. Not inlined, because the tests of the key would then lie deeper in the stack.
 *
 * Differs:  w0/q and w1/q are never transformed; they are added to the centres just before
 *           SamplerZ. s2 is computed exactly from integers, not by an inverse FFT. Both keep the
 *           fixed-point values small.
 * Requires: it directly follows falconet_signer_check.
 */
static FALCONET_NOINLINE falconet_status attempt_opened(falconet_signing *signing,
                                                        const uint8_t *sk)
{
    fixed_attempt attempt;
    attempt.signing = signing;
    attempt.sk = sk;
    attempt.state.length = 0;
    falconet_fixed_area *area = area_of(&attempt);
    falconet_status status = falconet_leaf_sampler_start(&attempt.state.sampler, &signing->random);
    if (status != FALCONET_OK) {
        /* Untracked: Only an external sampler can fail to start, and its stand-in never does. */
        return status;
    }
    prepare_fractions(area, &signing->point.c, sk);
    first_half(&attempt, area);
    second_target(&attempt);
    second_half(&attempt, area);
    status = falconet_leaf_sampler_end(&attempt.state.sampler);
    if (status == FALCONET_OK) {
        finish(area, &signing->point.c, sk, falconet_fixed_is_spoiled(&attempt.state));
    }
    return status;
}

falconet_status falconet_signer_attempt(falconet_signing *signing, const falconet_signing_key *key)
{
    falconet_status status = falconet_signer_check(signing, key->sk);
    return status != FALCONET_OK ? status : attempt_opened(signing, key->sk);
}
