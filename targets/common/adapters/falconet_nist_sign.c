#include "falconet_codec.h"
#include "falconet_nist.h"
#include "falconet_nist_tables.h"
#include "falconet_secrets.h"
#include "falconet_bytes.h"
#include "falconet_string.h"

int falconet_crypto_sign(unsigned char *sm, unsigned long long *smlen, const unsigned char *m,
                         unsigned long long mlen, const unsigned char *sk)
{
    falconet_sign_work work;
    uint8_t seed[FALCONET_NIST_SIGN_SEED_BYTES];
    uint8_t sig[FALCONET_SIGNATURE_BYTES];
    size_t sig_len = 0;
    size_t msg_len = (size_t)mlen;
    *smlen = 0;
    int failed = mlen > SIZE_MAX - FALCONET_CRYPTO_BYTES ||
                 falconet_randombytes(seed, sizeof seed) != 0 ||
                 falconet_sign(sig, &sig_len, m, msg_len, sk, FALCONET_SECRET_KEY_BYTES, seed,
                               sizeof seed, &work) != FALCONET_OK;
    falconet_wipe(seed, sizeof seed);
    size_t overhead = sig_len + FALCONET_NIST_LENGTH_BYTES;
    if (failed || overhead > FALCONET_CRYPTO_BYTES) {
        return -1;
    }

    size_t before = FALCONET_NIST_LENGTH_BYTES ? FALCONET_NIST_AT_MESSAGE : sig_len;
    if (msg_len > 0) {
        memmove(sm + before, m, msg_len);
    }
    if (FALCONET_NIST_LENGTH_BYTES) {
        size_t tail = sig_len - FALCONET_NONCE_BYTES;
        sm[0] = (uint8_t)(tail >> 8);
        sm[1] = (uint8_t)tail;
        falconet_copy(sm + FALCONET_NIST_LENGTH_BYTES, sig + 1, FALCONET_NONCE_BYTES);
        sm[before + msg_len] = FALCONET_NIST_TAIL_HEADER;
        falconet_copy(sm + before + msg_len + 1, sig + FALCONET_AT_BODY, tail - 1);
    } else {
        falconet_copy(sm, sig, sig_len);
    }
    *smlen = overhead + msg_len;
    return 0;
}
