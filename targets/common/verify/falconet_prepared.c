/* Prepared keys: public keys whose NTT and hash have been computed beforehand. */
#include "falconet_secrets.h"
#include "falconet_stored.h"
#include "falconet_verifier.h"
#include "falconet_string.h"

typedef struct {
    falconet_stored_header header;
    falconet_poly ntt_values;
    uint8_t hash[FALCONET_KEY_HASH_BYTES]; /* zeros for Falcon */
} prepared_key;

FALCONET_STATIC_ASSERT(prepared_key_fits, sizeof(prepared_key) == sizeof(falconet_prepared_key));

falconet_status falconet_prepare_key(falconet_prepared_key *key, const uint8_t *pk, size_t pk_len,
                                     falconet_verify_work *work)
{
    prepared_key *prepared = (prepared_key *)key;
    falconet_message *message = &((falconet_verifier *)work)->message;
    memset(message, 0, sizeof *message);
    falconet_status status = falconet_decode_public_key(&prepared->ntt_values, pk, pk_len);
    if (status != FALCONET_OK) {
        memset(key, 0, sizeof *key);
        return status;
    }
    falconet_hash_public_key(&message->shake, pk);
    memcpy(prepared->hash, message->shake.block.bytes, sizeof prepared->hash);
    falconet_stored_seal(key, FALCONET_PREPARED_MAGIC, FALCONET_PREPARED_PARAMETERS, sizeof *key);
    return FALCONET_OK;
}

falconet_status falconet_verify_init_prepared(falconet_verify_work *work, const uint8_t *sig,
                                              size_t sig_len, const falconet_mode *mode,
                                              const falconet_prepared_key *key)
{
    falconet_verifier *verifier = (falconet_verifier *)work;
    verifier->message.purpose = FALCONET_STREAM_CLOSED;
    falconet_status status = falconet_stored_check(key, FALCONET_PREPARED_MAGIC,
                                                   FALCONET_PREPARED_PARAMETERS, sizeof *key);
    if (status != FALCONET_OK) {
        return status;
    }
    const prepared_key *prepared = (const prepared_key *)key;
    return falconet_verifier_start(verifier, sig, sig_len, mode, &prepared->ntt_values,
                                   prepared->hash);
}

falconet_status falconet_verify_prepared(const uint8_t *sig, size_t sig_len, const uint8_t *msg,
                                         size_t msg_len, const falconet_mode *mode,
                                         const falconet_prepared_key *key,
                                         falconet_verify_work *work)
{
    falconet_status status = falconet_verify_init_prepared(work, sig, sig_len, mode, key);
    return falconet_verifier_complete(status, work, msg, msg_len);
}
