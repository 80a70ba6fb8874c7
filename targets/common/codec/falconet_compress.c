/*
 * The compressed and padded formats, which use a Golomb-Rice code. The code of a coefficient is its
 * sign, the low 7 bits of its absolute value, one 0 bit for each further 128, and a 1 bit.
 */
#include "falconet_codec.h"
#include "falconet_format_tables.h"
#include "falconet_portable.h"
#include "falconet_scheme.h"

#define LOW_BITS FALCONET_GOLOMB_LOW_BITS
#define SHORTEST_CODE_BITS (1 + LOW_BITS + 1)

int falconet_decode_body(falconet_poly *s2, uint32_t *norm, const uint8_t *body, size_t length)
{
    if (FALCONET_BODY_IS_PADDED && length != FALCONET_BODY_BYTES) {
        return 0;
    }
    const uint8_t *end = body + length;
    const uint8_t *rest = falconet_decompress(s2, norm, body, length);
    if (rest == NULL) {
        return 0;
    }
    while (FALCONET_BODY_IS_PADDED && rest < end && *rest == 0) {
        rest++;
    }
    return rest == end;
}

FALCONET_PORTABLE(uint32_t, falconet_body_overflows)(const falconet_poly *s2)
{
    uint32_t room = 8 * FALCONET_BODY_BYTES - SHORTEST_CODE_BITS * FALCONET_N;
    uint32_t margins = 0;
    for (size_t i = 0; i < FALCONET_N; i++) {
        uint32_t size = falconet_magnitude(s2->signed_at[i]);
        margins |= FALCONET_COEFFICIENT_LIMIT - size;
        room -= size >> LOW_BITS;
    }
    return (margins | room) >> 31;
}

/*
 * Compress (Falcon specification, Algorithm 17).
 *
 * Differs:  The test that s2 fits is made beforehand, by falconet_body_overflows, because it must
 *           run in constant time and this need not. Only the padded format fills the body up to a
 *           fixed length.
 */
FALCONET_PORTABLE(size_t, falconet_encode_body)
(uint8_t body[FALCONET_BODY_BYTES], const falconet_poly *s2)
{
    falconet_bits queue = {0, 0};
    size_t length = 0;
    for (size_t i = 0; i < FALCONET_N; i++) {
        /* At most 7 bits wait, and a code has at most 9 + 15: the queue holds both. */
        uint32_t size = falconet_magnitude(s2->signed_at[i]);
        falconet_bits_put(&queue, s2->signed_at[i] < 0, 1);
        falconet_bits_put(&queue, size & ((1U << LOW_BITS) - 1), LOW_BITS);
        falconet_bits_put(&queue, 0, size >> LOW_BITS);
        falconet_bits_put(&queue, 1, 1);
        while (queue.count >= 8) {
            body[length++] = (uint8_t)falconet_bits_take(&queue, 8);
        }
    }
    if (queue.count > 0) {
        falconet_bits_put(&queue, 0, 8 - queue.count);
        body[length++] = (uint8_t)falconet_bits_take(&queue, 8);
    }
    while (FALCONET_BODY_IS_PADDED && length < FALCONET_BODY_BYTES) {
        /* Untracked: Only the padded format is filled up. */
        body[length++] = 0;
    }
    return length;
}
