#include "falconet_point.h"
#include "falconet_portable.h"
#include "falconet_scheme.h"

/* The loop of HashToPoint (Falcon specification, Algorithm 3), over one block. */
FALCONET_PORTABLE(size_t, falconet_take_draws)
(falconet_poly *c, size_t count, const falconet_keccak_block *block)
{
    for (size_t at = 0; at < FALCONET_SHAKE_RATE && count < FALCONET_N; at += 2) {
        uint32_t draw = falconet_point_draw(block->bytes + at);
        if (draw < FALCONET_DRAW_LIMIT) {
            c->at[count++] = (uint16_t)falconet_short_residue(draw);
        }
    }
    return count;
}
