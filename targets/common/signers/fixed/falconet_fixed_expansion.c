/*
 * The fixed-point signer's expanded key, and an attempt with it. falconet_fixed_signer.c has the
 * same steps for an encoded key, and describes them.
 */
#include "falconet_fixed_ffsampling.h"
#include "falconet_fixed_open.h"
#include "falconet_signer.h"

/* A stored format: any change needs a new revision of the signer. */
typedef struct {
    falconet_fixed ratio[FALCONET_N];
    falconet_fixed tree[FALCONET_FIXED_TREE_SIZE(FALCONET_FIXED_LEVELS)];
    falconet_poly h; /* NTT values */
} fixed_expansion;

typedef struct {
    falconet_fixed_opening opening;
    int16_t a[FALCONET_FIXED_FFT_SIZE];
} expanding_area;

/* It takes 15n bytes. No diagonal needs room, so the fractions are always kept. */
typedef struct {
    union {
        falconet_fixed t[FALCONET_N];
        falconet_fixed_vector vector;
    } phase;
    falconet_poly w[2];
    int16_t samples[FALCONET_N]; /* z1, then z0 */
    int8_t z1[FALCONET_N];
} expanded_area;

typedef union {
    expanding_area expanding;
    expanded_area signing;
    falconet_signing_scratch between_attempts;
} expansion_areas;

FALCONET_STATIC_ASSERT(fixed_expansion_fits, FALCONET_AT_EXPANSION + sizeof(fixed_expansion) ==
                                                 sizeof(falconet_expanded_key));
FALCONET_STATIC_ASSERT(fixed_expanded_signer_fits,
                       sizeof(falconet_signing) + sizeof(expansion_areas) <=
                           sizeof(falconet_sign_expanded_work));

falconet_status falconet_signer_expand(void *memory, falconet_signing *signing, const uint8_t *sk)
{
    fixed_expansion *expansion = memory;
    expanding_area *area = falconet_signer_area(signing);
    falconet_fixed *e = area->opening.opened.e;
    falconet_status status = falconet_fixed_decode_key(&area->opening, area->a, &expansion->h, sk);
    if (status == FALCONET_OK) {
        status = falconet_fixed_open(&area->opening);
    }
    if (status != FALCONET_OK) {
        return status;
    }
    falconet_fixed_cross_fft(expansion->ratio, area->opening.opened.b);
    falconet_fixed_diagonal_fft(e, area->a, FALCONET_FIXED_FFT_SIZE);
    falconet_fixed_ratio(expansion->ratio, e);
    falconet_fixed_ffldl(expansion->tree, e, area->opening.opened.t);
    return FALCONET_OK;
}

/* ffSampling on a stored child of the top node. The mirror image takes them in the other order. */
static void stored_quarter(falconet_fixed_ffsampling_state *state, falconet_fixed *t,
                           const fixed_expansion *expansion, falconet_fixed_quarter quarter)
{
    size_t child = quarter == FALCONET_Z1_LOWER || quarter == FALCONET_Z0_UPPER;
    falconet_fixed_node node;
    node.stored = expansion->tree + FALCONET_FIXED_HALF +
                  child * FALCONET_FIXED_TREE_SIZE(FALCONET_FIXED_LEVELS - 1);
    falconet_fixed_ffsampling(state, t, node, NULL, quarter);
}

falconet_status falconet_signer_attempt_expanded(falconet_signing *signing,
                                                 const falconet_signing_key *key)
{
    const fixed_expansion *expansion = key->expansion;
    expanded_area *area = falconet_signer_area(signing);
    falconet_fixed_vector *vector = &area->phase.vector;
    falconet_fixed *t = area->phase.t;
    falconet_fixed_ffsampling_state state;
    falconet_status status = falconet_leaf_sampler_start(&state.sampler, &signing->random);
    if (status != FALCONET_OK) {
        /* Untracked: Only an external sampler can fail to start, and its stand-in never does. */
        return status;
    }
    state.length = 0;
    falconet_fixed_transform_copy(vector->pair, &signing->point.c);
    falconet_fixed_fractions(area->w, vector->pair, key->sk, vector->pair + 1);
    falconet_reuse(area);

    state.fractions = area->w[1].signed_at + FALCONET_N;
    state.samples = area->samples + FALCONET_N;
    stored_quarter(&state, t, expansion, FALCONET_Z1_UPPER);
    falconet_fixed_keep_z1(area->z1 + FALCONET_N / 2, state.samples);
    falconet_fixed_first_coupling(t, expansion->tree);
    stored_quarter(&state, t, expansion, FALCONET_Z1_LOWER);
    falconet_fixed_keep_z1(area->z1, state.samples);

    falconet_fixed_miss_fft(t, area->w[1].signed_at, area->z1, FALCONET_FIXED_FFT_SIZE);
    falconet_fixed_second_target(t, expansion->ratio, FALCONET_FIXED_FFT_SIZE);

    state.fractions = area->w[0].signed_at + FALCONET_N;
    state.samples = area->samples + FALCONET_N;
    FALCONET_YIELD();
    falconet_fixed_splitfft(t, FALCONET_FIXED_HALF);
    stored_quarter(&state, t + 2 * FALCONET_FIXED_HALF, expansion, FALCONET_Z0_UPPER);
    FALCONET_YIELD();
    falconet_fixed_couple(t, FALCONET_FIXED_HALF, expansion->tree, 0);
    stored_quarter(&state, t, expansion, FALCONET_Z0_LOWER);
    status = falconet_leaf_sampler_end(&state.sampler);
    if (status != FALCONET_OK) {
        /* Untracked: The limit on trials is reached with a probability below 2^-180. */
        return status;
    }

    falconet_reuse(area);
    falconet_fixed_coordinates(vector->pair, area->w, area->samples, area->z1);
    falconet_fixed_short_vector(vector, key->sk, falconet_fixed_is_spoiled(&state));
    falconet_fixed_verifier_product(vector->pair, &expansion->h);
    return FALCONET_OK;
}
