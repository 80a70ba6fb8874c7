/*
 * HashToPoint (Falcon specification, Algorithm 3). The time depends on the hash of nonce and
 * message, which anyone who has the message can compute.
 */
#include "falconet_point.h"
#include "falconet_portable.h"
#include "falconet_scheme.h"

#define DRAWS_IN_BLOCK (FALCONET_SHAKE_RATE / 2)

FALCONET_PORTABLE(void, falconet_hash_to_point)(falconet_point *point, falconet_shake *shake)
{
    uint16_t *out = point->c.at;
    size_t used = 0;
    for (unsigned blocks = 0; blocks < FALCONET_MOST_POINT_BLOCKS;) {
        /* Take as many draws as are left in the block, but no more than c still lacks. */
        size_t missing = (size_t)(point->c.at + FALCONET_N - out);
        if (missing == 0) {
            return;
        }
        if (used == DRAWS_IN_BLOCK) {
            falconet_shake_next_block(shake);
            used = 0;
            blocks++;
        }
        const uint8_t *bytes = shake->block.bytes + 2 * used;
        used = missing < DRAWS_IN_BLOCK - used ? used + missing : DRAWS_IN_BLOCK;
        do {
            uint32_t draw = falconet_point_draw(bytes);
            bytes += 2;
            if (draw < FALCONET_DRAW_LIMIT) {
                *out++ = (uint16_t)falconet_short_residue(draw);
            }
        } while (bytes != shake->block.bytes + 2 * used);
    }
}
