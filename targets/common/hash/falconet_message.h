/* The state of hashing a message for HashToPoint. It holds nothing derived from a secret key. */
#ifndef FALCONET_MESSAGE_H
#define FALCONET_MESSAGE_H

#include "falconet.h"
#include "falconet_shake.h"

/*
 * What a stream was started for. Stray memory is unlikely to hold one of the open values, so using
 * a stream that was never started is noticed.
 */
#define FALCONET_STREAM_CLOSED 0
#define FALCONET_STREAM_VERIFYING UINT32_C(0x56564646)
#define FALCONET_STREAM_SIGNING UINT32_C(0x53534646)
#define FALCONET_STREAM_HASHING UINT32_C(0x48484646)

#define FALCONET_KEY_HASH_BYTES 64

typedef struct {
    falconet_shake shake;
    uint32_t purpose;
    /* FN-DSA only: the kind of input, and how many bytes of a digest are still to come. */
    int16_t input;
    int16_t awaited;
} falconet_message;

/*
 * Start hashing. Falcon absorbs the nonce here, and ignores key_hash. FN-DSA absorbs key_hash, and
 * ignores the nonce until the end. key_hash may point to the start of message->shake.block.
 */
falconet_status falconet_message_start(falconet_message *message, const uint8_t *nonce,
                                       const uint8_t *key_hash, const falconet_mode *mode);

/*
 * Absorb a piece of the message. A failure closes the stream, so that the final call fails too even
 * if the caller ignores this status.
 */
falconet_status falconet_message_update(falconet_message *message, uint32_t purpose,
                                        const uint8_t *data, size_t length);

/* Finish the hash, ready for falconet_hash_to_point. FN-DSA absorbs the nonce here. */
falconet_status falconet_message_finish(falconet_message *message, const uint8_t *nonce);

/* FN-DSA: hash a public key to the start of shake->block. Falcon: do nothing. */
void falconet_hash_public_key(falconet_shake *shake, const uint8_t pk[FALCONET_PUBLIC_KEY_BYTES]);

#endif
