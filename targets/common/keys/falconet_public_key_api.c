/* The public key of a secret key. */
#include "falconet_cleanup.h"
#include "falconet_secret_key.h"
#include "falconet_secrets.h"

FALCONET_STATIC_ASSERT(key_work_fits, sizeof(falconet_key_scratch) <= sizeof(falconet_key_work));

static FALCONET_NOINLINE falconet_status derive_public_key(uint8_t *pk, const uint8_t *sk,
                                                           size_t sk_len,
                                                           falconet_key_scratch *scratch)
{
    falconet_status status = FALCONET_ERROR_SECRET_KEY;
    if (sk_len == FALCONET_SECRET_KEY_BYTES) {
        status = falconet_key_open(scratch, sk);
    }
    if (status == FALCONET_OK) {
        falconet_encode_public_key(pk, &scratch->h);
        falconet_declassify_bytes(FALCONET_PUBLIC_PUBLIC_KEY, pk, FALCONET_PUBLIC_KEY_BYTES);
    } else {
        falconet_wipe(pk, FALCONET_PUBLIC_KEY_BYTES);
    }
    return status;
}

falconet_status falconet_public_key(uint8_t pk[FALCONET_PUBLIC_KEY_BYTES], const uint8_t *sk,
                                    size_t sk_len, falconet_key_work *work)
{
    falconet_status status = derive_public_key(pk, sk, sk_len, (falconet_key_scratch *)work);
    falconet_wipe(work, sizeof *work);
    falconet_clean_after_signing();
    return status;
}
