/* Keccak's lanes in vectors: four of one state, or one each of four states. */
#ifndef FALCONET_WIDE_LANES_H
#define FALCONET_WIDE_LANES_H

#include "falconet_keccak.h"

#include <string.h>

/* Four vectors and one lane make a block. x86 is little-endian, as SHAKE256 is. */
#define KECCAK_LAST_LANE (FALCONET_SHAKE_RATE / 8 - 1)

FALCONET_AVX2_ENTRY void falconet_keccak_xor_block_avx2(uint64_t *state,
                                                        const falconet_keccak_block *block)
{
    size_t lane = 0;
    for (; lane < KECCAK_LAST_LANE; lane += 4) {
        falconet_store256(state + lane, falconet_load256(state + lane) ^
                                            falconet_load256(block->bytes + 8 * lane));
    }
    uint64_t last;
    memcpy(&last, block->bytes + 8 * lane, sizeof last);
    state[lane] ^= last;
}

FALCONET_AVX2_ENTRY void falconet_keccak_read_block_avx2(falconet_keccak_block *block,
                                                         const uint64_t *state)
{
    memcpy(block->bytes, state, sizeof block->bytes);
}

/* Requires, for both: count in [1, 63]. */
FALCONET_AVX2_INLINE uint64_t keccak_rotate_x1(uint64_t lane, int count)
{
    return lane << count | lane >> (64 - count);
}

FALCONET_AVX2_INLINE __m256i keccak_rotate_x4(__m256i lanes, int count)
{
    if (count == 8) {
        return _mm256_shuffle_epi8(lanes,
                                   _mm256_set_epi64x(0x0E0D0C0B0A09080F, 0x0605040302010007,
                                                     0x0E0D0C0B0A09080F, 0x0605040302010007));
    }
    if (count == 56) {
        return _mm256_shuffle_epi8(lanes,
                                   _mm256_set_epi64x(0x080F0E0D0C0B0A09, 0x0007060504030201,
                                                     0x080F0E0D0C0B0A09, 0x0007060504030201));
    }
    return _mm256_slli_epi64(lanes, count) | _mm256_srli_epi64(lanes, 64 - count);
}

/* The 25 lanes move in pairs, so the last pair overlaps the one before. */
FALCONET_AVX2_INLINE void keccak_gather_pair(__m256i lanes[25], uint64_t *const states[4], size_t i)
{
    __m256i even = _mm256_loadu2_m128i((void *)(states[2] + i), (void *)(states[0] + i));
    __m256i odd = _mm256_loadu2_m128i((void *)(states[3] + i), (void *)(states[1] + i));
    lanes[i] = _mm256_unpacklo_epi64(even, odd);
    lanes[i + 1] = _mm256_unpackhi_epi64(even, odd);
}

FALCONET_AVX2_INLINE void keccak_scatter_pair(uint64_t *const states[4], const __m256i lanes[25],
                                              size_t i)
{
    _mm256_storeu2_m128i((void *)(states[2] + i), (void *)(states[0] + i),
                         _mm256_unpacklo_epi64(lanes[i], lanes[i + 1]));
    _mm256_storeu2_m128i((void *)(states[3] + i), (void *)(states[1] + i),
                         _mm256_unpackhi_epi64(lanes[i], lanes[i + 1]));
}

/* Element k of the vector lanes[i] becomes lane i of state k. */
FALCONET_AVX2_INLINE void keccak_gather(__m256i lanes[25], uint64_t *const states[4])
{
    for (size_t i = 0; i < 24; i += 2) {
        keccak_gather_pair(lanes, states, i);
    }
    keccak_gather_pair(lanes, states, 23);
}

FALCONET_AVX2_INLINE void keccak_scatter(uint64_t *const states[4], const __m256i lanes[25])
{
    for (size_t i = 0; i < 24; i += 2) {
        keccak_scatter_pair(states, lanes, i);
    }
    keccak_scatter_pair(states, lanes, 23);
}

#endif
