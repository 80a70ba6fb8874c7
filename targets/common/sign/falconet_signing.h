/*
 * Sign (Falcon specification, Algorithm 10), apart from the signer's arithmetic. The work is shared
 * by three layers. The public calls say which key to use. The scheme derives the randomness and
 * repeats attempts. The signer makes one attempt, which is one run of ffSampling.
 *
 * Differs:  The nonce (the salt r) and all random bytes are derived from the key and the caller's
 *           seed, so that a repeated seed cannot expose the key. The number of attempts is bounded.
 */
#ifndef FALCONET_SIGNING_H
#define FALCONET_SIGNING_H

#include "falconet_codec.h"
#include "falconet_message.h"
#include "falconet_point.h"
#include "falconet_random.h"

#define FALCONET_DIGEST_BYTES 64

/* What is derived from the key and the seed before the message is known. */
typedef struct {
    /* Public, and hashed ahead of the message: Falcon's nonce, or FN-DSA's hash of the key. */
    uint8_t binding[FALCONET_KEY_HASH_BYTES];
    uint8_t secret[FALCONET_DIGEST_BYTES];
} falconet_derived;

/* The head of a work area. It lasts through all attempts. The signer's memory follows it. */
typedef struct {
    falconet_random random;
    falconet_point point;
    falconet_derived derived;
    uint8_t message_digest[FALCONET_DIGEST_BYTES];
    uint8_t nonce[FALCONET_NONCE_BYTES];
} falconet_signing;

/* The start of the signer's memory, between attempts. */
typedef union {
    falconet_message message;
    struct {
        falconet_poly s2, product;
    } vector;
} falconet_signing_scratch;

typedef struct falconet_signing_key {
    const uint8_t *sk;
    /* An expanded key has these two; otherwise both are NULL. */
    const uint8_t *digest;
    const void *expansion;
    /* Run ffSampling for signing->point. Leaves s2 and s2 h, modulo q, in the scratch's vector. */
    falconet_status (*attempt)(falconet_signing *signing, const struct falconet_signing_key *key);
} falconet_signing_key;

/* The arguments of one public call. If `status` says that the key is bad, the call returns that. */
typedef struct {
    falconet_status status;
    falconet_signing_key key;
    const uint8_t *seed;
    size_t seed_len;
    void *work;
    size_t work_len;
} falconet_signing_call;

/* The signer's memory, which each phase uses under a type of its own. */
FALCONET_INLINE void *falconet_signer_area(falconet_signing *signing)
{
    falconet_reuse(signing);
    return signing + 1;
}

/*
 * Sign a whole message, start a stream, or finish one, with either kind of key. These wipe all
 * secrets except those on the stack.
 */
falconet_status falconet_signing_whole(const falconet_signing_call *call, uint8_t *sig,
                                       size_t *sig_len, const uint8_t *msg, size_t msg_len,
                                       const falconet_mode *mode);
falconet_status falconet_signing_open(const falconet_signing_call *call, falconet_stream *stream,
                                      const falconet_mode *mode);
falconet_status falconet_signing_close(const falconet_signing_call *call, uint8_t *sig,
                                       size_t *sig_len, falconet_stream *stream);

/* Wipe the work area; and on failure, the signature. Returns the status. */
falconet_status falconet_signing_end(const falconet_signing_call *call, falconet_status status,
                                     uint8_t *sig, size_t *sig_len);

/*
 * One round of Sign's loop: an attempt on signing->point with signing->random, the norm test, and
 * Compress. Returns FALCONET_ERROR_ATTEMPTS if the scheme calls for another round.
 *
 * Differs:  Only the padded format tries again when s2 cannot be encoded. As in the reference
 *           implementation, the other formats report an error.
 */
falconet_status falconet_signing_try(uint8_t *sig, size_t *sig_len, falconet_signing *signing,
                                     const falconet_signing_key *key);

/* Each scheme implements these three. `shake` is scratch, and is left holding secrets. */
void falconet_key_digest(uint8_t digest[FALCONET_DIGEST_BYTES], falconet_shake *shake,
                         const uint8_t *sk);

/* Requires: derived->secret holds the key's digest. */
void falconet_derive(falconet_derived *derived, falconet_shake *shake,
                     const falconet_signing_call *call);

/*
 * Sign, from HashToPoint on, for a message that has been absorbed whole. It may lie in the scratch.
 */
falconet_status falconet_sign_message(uint8_t *sig, size_t *sig_len, falconet_message *message,
                                      const falconet_signing_call *call);

#endif
