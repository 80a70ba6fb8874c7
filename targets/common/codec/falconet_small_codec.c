#include "falconet_bytes.h"
#include "falconet_codec.h"
#include "falconet_portable.h"
#include "falconet_scheme.h"

FALCONET_PORTABLE(uint32_t, falconet_decode_small)
(int8_t small[FALCONET_N], const uint8_t *bytes, uint32_t width)
{
    const falconet_lone_byte *next = bytes;
    const uint32_t sign = UINT32_C(1) << (width - 1);
    falconet_bits queue = {0, 0};
    uint32_t borrows = 0;
    for (size_t i = 0; i < FALCONET_N; i++) {
        if (queue.count < width) {
            falconet_bits_put(&queue, *next++, 8);
        }
        /* Flipping the sign bit adds `sign` to the value, so the forbidden value becomes 0. */
        uint32_t biased = falconet_bits_take(&queue, width) ^ sign;
        borrows |= biased - 1;
        small[i] = (int8_t)(int32_t)(biased - sign);
    }
    return borrows >> 31;
}

void falconet_encode_small(uint8_t *bytes, const int8_t small[FALCONET_N], uint32_t width)
{
    falconet_lone_byte *next = bytes;
    falconet_bits queue = {0, 0};
    for (size_t i = 0; i < FALCONET_N; i++) {
        falconet_bits_put(&queue, (uint8_t)small[i] & ((UINT32_C(1) << width) - 1), width);
        if (queue.count >= 8) {
            *next++ = (uint8_t)falconet_bits_take(&queue, 8);
        }
    }
}
