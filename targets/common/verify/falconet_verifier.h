/*
 * Verify (Falcon specification, Algorithm 16), for both encoded and prepared keys.
 *
 * Differs:  Decompress and the product s2 h come before HashToPoint. So the message can arrive in
 *           pieces, and neither key nor signature need be kept while it does.
 */
#ifndef FALCONET_VERIFIER_H
#define FALCONET_VERIFIER_H

#include "falconet_codec.h"
#include "falconet_message.h"
#include "falconet_point.h"

typedef struct {
    falconet_message message;
    falconet_poly product; /* s2 h */
    union {
        falconet_poly key;                   /* in init */
        uint8_t nonce[FALCONET_NONCE_BYTES]; /* until final */
        falconet_point point;                /* in final */
    } reused;
    uint32_t s2_norm;
} falconet_verifier;

/* The steps that need no message: decode s2, and compute s2 h. Success opens the stream. */
falconet_status falconet_verifier_start(falconet_verifier *verifier, const uint8_t *sig,
                                        size_t sig_len, const falconet_mode *mode,
                                        const falconet_poly *key, const uint8_t *key_hash);

/* Absorb a whole message and give the verdict; or pass on `status`, if the init call failed. */
falconet_status falconet_verifier_complete(falconet_status status, falconet_verify_work *work,
                                           const uint8_t *msg, size_t msg_len);

#endif
