/*
 * HashToPoint (Falcon specification, Algorithm 3), eight draws at a time. As in the portable C, the
 * time depends on the draws.
 */
#ifndef FALCONET_WIDE_POINT_H
#define FALCONET_WIDE_POINT_H

#include "falconet_bit_order_tables.h"
#include "falconet_point.h"
#include "falconet_scheme.h"
#include "falconet_wide_modq.h"
#include "falconet_wide_point_tables.h"

/* Of eight draws, append those that are wanted and small enough. Returns the new count. */
FALCONET_AVX2_INLINE size_t point_append(falconet_poly *c, size_t count, const uint8_t *bytes,
                                         uint32_t wanted)
{
    __m128i draws = _mm_loadu_si128((const void *)bytes);
    if (FALCONET_TOP_BIT_FIRST) {
        draws = _mm_slli_epi16(draws, 8) | _mm_srli_epi16(draws, 8);
    }
    __m128i capped = _mm_min_epu16(draws, _mm_set1_epi16((short)(FALCONET_DRAW_LIMIT - 1)));
    __m128i small = _mm_cmpeq_epi16(draws, capped);
    size_t kept = (uint32_t)_mm_movemask_epi8(_mm_packs_epi16(small, small)) & wanted;
    __m128i order = _mm_loadu_si128((const void *)(falconet_kept_draws + 16 * kept));
    _mm_storeu_si128((void *)(c->at + count), _mm_shuffle_epi8(draws, order));
    return count + (size_t)__builtin_popcountll(kept);
}

/* The draws are reduced only when the point is full. */
FALCONET_AVX2_ENTRY size_t falconet_take_draws_avx2(falconet_poly *c, size_t count,
                                                    const falconet_keccak_block *block)
{
    const uint8_t *bytes = block->bytes;
    const uint8_t *end = bytes + FALCONET_SHAKE_RATE;
    for (; end - bytes >= 16 && count <= FALCONET_N - 8; bytes += 16) {
        count = point_append(c, count, bytes, 0xFF);
    }
    if (count <= FALCONET_N - 8) {
        /* The last four of a block's 68 draws. */
        count = point_append(c, count, end - 16, 0xF0);
        bytes = end;
    }
    for (; bytes < end && count < FALCONET_N; bytes += 2) {
        uint32_t draw = falconet_point_draw(bytes);
        c->at[count] = (uint16_t)draw;
        count += draw < FALCONET_DRAW_LIMIT;
    }
    for (size_t i = 0; count == FALCONET_N && i < FALCONET_N; i += 16) {
        __m256i draws = modq_below(falconet_load256(c->at + i), 4 * FALCONET_Q);
        falconet_store256(c->at + i, modq_canonical(draws));
    }
    return count;
}

FALCONET_AVX2_ENTRY void falconet_hash_to_point_avx2(falconet_point *point, falconet_shake *shake)
{
    size_t count = falconet_take_draws_avx2(&point->c, 0, &shake->block);
    for (unsigned blocks = 1; count < FALCONET_N && blocks < FALCONET_MOST_POINT_BLOCKS; blocks++) {
        falconet_shake_next_block(shake);
        count = falconet_take_draws_avx2(&point->c, count, &shake->block);
    }
}

#endif
