#include "falconet_codec.h"
#include "falconet_format_tables.h"
#include "falconet_portable.h"
#include "falconet_scheme.h"

/* Decompress (Falcon specification, Algorithm 18). falconet_codec.h states the contract. */
FALCONET_PORTABLE(const uint8_t *, falconet_decompress)
(falconet_poly *s2, uint32_t *norm, const uint8_t *body, size_t length)
{
    const uint8_t *end = body + length;
    falconet_bits queue = {0, 0};
    uint32_t sum = 0;
    for (uint16_t *out = s2->at; out < s2->at + FALCONET_N; out++) {
        if (body == end) {
            return NULL;
        }
        falconet_bits_put(&queue, *body++, 8);
        uint32_t negative = falconet_bits_take(&queue, 1);
        uint32_t size = falconet_bits_take(&queue, FALCONET_GOLOMB_LOW_BITS);
        for (;;) {
            if (queue.count == 0) {
                if (body == end) {
                    return NULL;
                }
                falconet_bits_put(&queue, *body++, 8);
            }
            if (falconet_bits_take(&queue, 1)) {
                break;
            }
            size += 1U << FALCONET_GOLOMB_LOW_BITS;
            if (size > FALCONET_COEFFICIENT_LIMIT) {
                return NULL;
            }
        }
        sum += size * size;
        if (negative) {
            if (size == 0) {
                return NULL;
            }
            size = FALCONET_Q - size;
        }
        *out = (uint16_t)size;
    }
    *norm = sum;
    return falconet_bits_take(&queue, queue.count) == 0 ? body : NULL;
}
