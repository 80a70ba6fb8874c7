/*
 * HashToPoint (Falcon specification, Algorithm 3). The time depends on the hash of nonce and
 * message, which anyone who has the message can compute.
 */
#include "falconet_point.h"
#include "falconet_portable.h"

FALCONET_PORTABLE(void, falconet_hash_to_point)(falconet_point *point, falconet_shake *shake)
{
    size_t count = 0;
    for (unsigned blocks = 0;; blocks++) {
        count = falconet_take_draws(&point->c, count, &shake->block);
        if (count == FALCONET_N || blocks == FALCONET_MOST_POINT_BLOCKS) {
            return;
        }
        falconet_shake_next_block(shake);
    }
}
