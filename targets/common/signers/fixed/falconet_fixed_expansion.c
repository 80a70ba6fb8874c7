/* The fixed-point signer's expanded key. */
#include "falconet_fixed_signer.h"

FALCONET_STATIC_ASSERT(fixed_expansion_fits,
                       FALCONET_AT_EXPANSION + sizeof(falconet_fixed_expansion) ==
                           sizeof(falconet_expanded_key));
FALCONET_STATIC_ASSERT(fixed_expanded_signer_fits,
                       sizeof(falconet_signing) + sizeof(falconet_fixed_area) <=
                           sizeof(falconet_sign_expanded_work));

falconet_status falconet_signer_expand(void *memory, falconet_signing *signing, const uint8_t *sk)
{
    falconet_fixed_expansion *expansion = memory;
    falconet_fixed_area *area = falconet_signer_area(signing);
    falconet_status status = falconet_fixed_open(area, sk);
    if (status != FALCONET_OK) {
        return status;
    }
    falconet_fixed *e = area->phase.first.e;
    falconet_fixed_cross_fft(expansion->ratio, area->phase.first.b);
    falconet_fixed_diagonal_fft(e, area->a, FALCONET_FIXED_FFT_SIZE);
    falconet_fixed_ratio(expansion->ratio, e);
    falconet_fixed_ffldl(expansion->tree, e, area->phase.first.t);

    falconet_reuse(area);
    (void)falconet_key_quotient(&area->phase.vector.spare.key, sk);
    expansion->h = area->phase.vector.spare.key.h;
    return FALCONET_OK;
}

falconet_status falconet_signer_attempt_expanded(falconet_signing *signing,
                                                 const falconet_signing_key *key)
{
    return falconet_fixed_attempt(signing, key->sk, key->expansion);
}
