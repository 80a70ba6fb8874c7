/*
 * FN-DSA's randomness. With H for SHAKE256:
 *
 *   alpha = 40 bytes of H(the encoded f and g)
 *   beta  = 40 bytes of H(label, alpha, mu, seed)
 *   H(beta, attempt) gives the nonce, then SamplerZ's bytes.
 *
 * The scheme itself has no label, so the label is empty for the signer that must give exactly the
 * scheme's signatures. With a label, alpha covers the rest of the key too, since a different F
 * could change a rounding.
 */
#include "falconet_label_tables.h"
#include "falconet_mu.h"
#include "falconet_signing.h"
#include "falconet_bytes.h"

#define FNDSA_ATTEMPTS 27
#define DERIVED_BYTES 40
#define DIGESTED_KEY_BYTES                                                                         \
    (sizeof FALCONET_LABEL > 1 ? (size_t)FALCONET_SECRET_KEY_BYTES - FALCONET_AT_SMALL_F           \
                               : (size_t)2 * FALCONET_FG_BYTES)

void falconet_key_digest(uint8_t digest[FALCONET_DIGEST_BYTES], falconet_shake *shake,
                         const uint8_t *sk)
{
    falconet_shake_start(shake);
    falconet_shake_absorb(shake, sk + FALCONET_AT_SMALL_F, DIGESTED_KEY_BYTES);
    falconet_shake_finish(shake);
    falconet_shake_squeeze(shake, digest, FALCONET_DIGEST_BYTES);
}

void falconet_derive(falconet_derived *derived, falconet_shake *shake,
                     const falconet_signing_call *call)
{
    (void)shake;
    falconet_copy(derived->binding, call->key.sk + FALCONET_AT_KEY_HASH, FALCONET_KEY_HASH_BYTES);
    falconet_declassify_bytes(FALCONET_PUBLIC_PUBLIC_KEY, derived->binding,
                              FALCONET_KEY_HASH_BYTES);
}

falconet_status falconet_sign_message(uint8_t *sig, size_t *sig_len, falconet_message *message,
                                      const falconet_signing_call *call)
{
    falconet_signing *signing = call->work;
    falconet_shake *stream = &signing->random;
    uint8_t *mu = signing->message_digest;
    falconet_status status = falconet_message_to_mu(mu, message);
    if (status != FALCONET_OK) {
        return status;
    }
    falconet_shake_start(stream);
    falconet_shake_absorb(stream, FALCONET_LABEL, sizeof FALCONET_LABEL - 1);
    falconet_shake_absorb(stream, signing->derived.secret, DERIVED_BYTES);
    falconet_shake_absorb(stream, mu, FALCONET_MU_BYTES);
    falconet_shake_absorb(stream, call->seed, call->seed_len);
    falconet_shake_finish(stream);
    falconet_shake_squeeze(stream, signing->derived.secret, DERIVED_BYTES);

    status = FALCONET_ERROR_ATTEMPTS;
    for (uint8_t attempt = 0; attempt < FNDSA_ATTEMPTS && status == FALCONET_ERROR_ATTEMPTS;
         attempt++) {
        falconet_shake_start(stream);
        falconet_shake_absorb(stream, signing->derived.secret, DERIVED_BYTES);
        falconet_shake_absorb(stream, &attempt, 1);
        falconet_shake_finish(stream);
        falconet_shake_squeeze(stream, signing->nonce, FALCONET_NONCE_BYTES);
        falconet_declassify_bytes(FALCONET_PUBLIC_NONCE, signing->nonce, FALCONET_NONCE_BYTES);

        falconet_signing_scratch *scratch = falconet_signer_area(signing);
        falconet_hash_mu(&scratch->message.shake, signing->nonce, mu);
        falconet_hash_to_point(&signing->point, &scratch->message.shake);
        status = falconet_signing_try(sig, sig_len, signing, &call->key);
    }
    return status;
}
