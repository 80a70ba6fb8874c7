#include "falconet_point.h"
#include "falconet_portable.h"
#include "falconet_scheme.h"

/* The loop of HashToPoint (Falcon specification, Algorithm 3), over one block. */
FALCONET_PORTABLE(size_t, falconet_take_draws)
(falconet_poly *c, size_t count, const falconet_keccak_block *block)
{
    const uint8_t *bytes = block->bytes;
    uint16_t *out = c->at + count;
    for (size_t left = FALCONET_SHAKE_RATE / 2; left > 0 && count < FALCONET_N;) {
        /* Take as many draws as are left in the block, but no more than c still lacks. */
        size_t taken = FALCONET_N - count < left ? FALCONET_N - count : left;
        const uint8_t *end = bytes + 2 * taken;
        left -= taken;
        do {
            uint32_t draw = falconet_point_draw(bytes);
            bytes += 2;
            if (draw < FALCONET_DRAW_LIMIT) {
                *out++ = (uint16_t)falconet_short_residue(draw);
            }
        } while (bytes != end);
        count = (size_t)(out - c->at);
    }
    return count;
}
