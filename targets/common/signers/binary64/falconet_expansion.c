/* The binary64 signer, from an expanded key. */
#include "falconet_basis.h"
#include "falconet_signer.h"

/* A stored format: any change needs a new revision of the signer. */
typedef struct {
    falconet_complex spectra[FALCONET_N];
    falconet_complex tree[FALCONET_TREE_VALUES];
    int8_t big_g[(FALCONET_N + 7) / 8 * 8]; /* not every ABI would pad it */
} key_expansion;

typedef struct {
    union {
        falconet_vector_scratch vector;
        falconet_root_scratch root;
        falconet_complex ffsampling[2 * FALCONET_FFT_SIZE];
    } spare;
    union {
        falconet_complex t[FALCONET_N];
        falconet_f64 diagonals[FALCONET_N];
    } main;
} expanded_area;

FALCONET_STATIC_ASSERT(expansion_fits, FALCONET_AT_EXPANSION + sizeof(key_expansion) ==
                                           sizeof(falconet_expanded_key));
FALCONET_STATIC_ASSERT(expanded_signer_fits, sizeof(falconet_signing) + sizeof(expanded_area) <=
                                                 sizeof(falconet_sign_expanded_work));

falconet_status falconet_signer_expand(void *memory, falconet_signing *signing, const uint8_t *sk)
{
    key_expansion *expansion = memory;
    expanded_area *area = falconet_signer_area(signing);
    falconet_node root = {expansion->tree, area->main.diagonals,
                          area->main.diagonals + FALCONET_FFT_SIZE};
    falconet_ffsampling_state state = {{NULL, 0}, 0};
    falconet_f64_state saved = falconet_f64_enter();
    falconet_status status =
        falconet_root_node(&root, expansion->spectra, expansion->big_g, sk, &area->spare.root);
    if (status == FALCONET_OK) {
        falconet_ffldl(&state, &root);
        if (falconet_declassify_any(FALCONET_PUBLIC_KEY_INVALID, state.faults)) {
            status = FALCONET_ERROR_KEY_RANGE;
        }
    }
    falconet_f64_leave(saved);
    return status;
}

falconet_status falconet_signer_attempt_expanded(falconet_signing *signing,
                                                 const falconet_signing_key *key)
{
    const key_expansion *expansion = key->expansion;
    expanded_area *area = falconet_signer_area(signing);
    falconet_ffsampling_state state = {{&signing->random, 0}, 0};
    falconet_f64_state saved = falconet_f64_enter();
    falconet_target(area->main.t, expansion->spectra, &signing->point.c, area->spare.ffsampling);
    falconet_ffsampling_stored(&state, area->main.t, expansion->tree, area->spare.ffsampling);
    falconet_status status =
        falconet_short_vector(&area->spare.vector, &state, area->main.t, key->sk, expansion->big_g);
    falconet_f64_leave(saved);
    return status;
}
