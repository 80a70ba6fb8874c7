#include "falconet_codec.h"
#include "falconet_format_tables.h"
#include "falconet_portable.h"
#include "falconet_scheme.h"

#define STEP (1U << FALCONET_GOLOMB_LOW_BITS)

/*
 * Decompress (Falcon specification, Algorithm 18). falconet_codec.h states the contract.
 *
 * Each code takes one new byte, and one more whenever its zeros use up the waiting bits. So only
 * those further bytes are counted against the length.
 */
FALCONET_PORTABLE(const uint8_t *, falconet_decompress)
(falconet_poly *s2, uint32_t *norm, const uint8_t *body, size_t length)
{
    if (length < FALCONET_N) {
        return NULL;
    }
    size_t spare = length - FALCONET_N;
    uint32_t window = 0;
    uint32_t waiting = 0;
    uint32_t sum = 0;
    for (uint16_t *out = s2->at; out < s2->at + FALCONET_N; out++) {
        uint32_t head = window | falconet_window_byte(*body++, waiting);
        uint32_t size = falconet_window_field(head, 1, FALCONET_GOLOMB_LOW_BITS);
        window = falconet_window_skip(head, 8);
        if (!falconet_window_field(window, 0, 1)) {
            while (window == 0) {
                size += waiting * STEP;
                if (size > FALCONET_COEFFICIENT_LIMIT || spare-- == 0) {
                    return NULL;
                }
                window = falconet_window_byte(*body++, 0);
                waiting = 8;
            }
            for (; !falconet_window_field(window, 0, 1); waiting--) {
                window = falconet_window_skip(window, 1);
                size += STEP;
            }
            if (size > FALCONET_COEFFICIENT_LIMIT) {
                return NULL;
            }
        }
        window = falconet_window_skip(window, 1);
        waiting--;
        sum += size * size;
        if (falconet_window_field(head, 0, 1)) {
            if (size == 0) {
                return NULL;
            }
            size = FALCONET_Q - size;
        }
        *out = (uint16_t)size;
    }
    *norm = sum;
    return window == 0 ? body : NULL;
}
