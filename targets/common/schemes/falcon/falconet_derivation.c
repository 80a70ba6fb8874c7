/*
 * Falcon's randomness. With H for SHAKE256:
 *
 *   digest          = 64 bytes of H(0, the whole secret key)
 *   nonce, secret   = 40 and 64 bytes of H(1, label, 0, digest, seed)
 *   ChaCha20's seed = 56 bytes of H(2, secret, the first 64 bytes of H(nonce, message), attempt)
 *
 * The label names all that could change the result. So a repeated seed, even under another build,
 * never gives two signatures on one point.
 */
#include "falconet_label_tables.h"
#include "falconet_signing.h"
#include "falconet_string.h"

/* At degree 4, the worst, fewer than half of all attempts are rejected. */
#define FALCON_ATTEMPTS 128

enum {
    FOR_KEY_DIGEST,
    FOR_NONCE,
    FOR_ATTEMPT
};

static void start_hash_for(falconet_shake *shake, uint8_t use)
{
    falconet_shake_start(shake);
    falconet_shake_absorb(shake, &use, 1);
}

void falconet_key_digest(uint8_t digest[FALCONET_DIGEST_BYTES], falconet_shake *shake,
                         const uint8_t *sk)
{
    start_hash_for(shake, FOR_KEY_DIGEST);
    falconet_shake_absorb(shake, sk, FALCONET_SECRET_KEY_BYTES);
    falconet_shake_finish(shake);
    falconet_shake_squeeze(shake, digest, FALCONET_DIGEST_BYTES);
}

void falconet_derive(falconet_derived *derived, falconet_shake *shake,
                     const falconet_signing_call *call)
{
    start_hash_for(shake, FOR_NONCE);
    falconet_shake_absorb(shake, FALCONET_LABEL, sizeof FALCONET_LABEL);
    falconet_shake_absorb(shake, derived->secret, FALCONET_DIGEST_BYTES);
    falconet_shake_absorb(shake, call->seed, call->seed_len);
    falconet_shake_finish(shake);
    falconet_shake_squeeze(shake, derived->binding, FALCONET_NONCE_BYTES);
    falconet_shake_squeeze(shake, derived->secret, FALCONET_DIGEST_BYTES);
    falconet_declassify_bytes(FALCONET_PUBLIC_NONCE, derived->binding, FALCONET_NONCE_BYTES);
}

falconet_status falconet_sign_message(uint8_t *sig, size_t *sig_len, falconet_message *message,
                                      const falconet_signing_call *call)
{
    falconet_signing *signing = call->work;
    memcpy(signing->nonce, signing->derived.binding, FALCONET_NONCE_BYTES);
    falconet_shake_finish(&message->shake);
    memcpy(signing->message_digest, message->shake.block.bytes, FALCONET_DIGEST_BYTES);
    falconet_hash_to_point(&signing->point, &message->shake);

    falconet_status status = FALCONET_ERROR_ATTEMPTS;
    for (uint8_t attempt = 0; attempt < FALCON_ATTEMPTS && status == FALCONET_ERROR_ATTEMPTS;
         attempt++) {
        falconet_signing_scratch *scratch = falconet_signer_area(signing);
        falconet_shake *shake = &scratch->message.shake;
        start_hash_for(shake, FOR_ATTEMPT);
        falconet_shake_absorb(shake, signing->derived.secret, FALCONET_DIGEST_BYTES);
        falconet_shake_absorb(shake, signing->message_digest, FALCONET_DIGEST_BYTES);
        falconet_shake_absorb(shake, &attempt, 1);
        falconet_shake_finish(shake);
        falconet_random_start(&signing->random, shake->block.bytes);
        status = falconet_signing_try(sig, sig_len, signing, &call->key);
    }
    return status;
}
