/*
 * Compress (Falcon specification, Algorithm 17) with AVX2. It writes the same bytes as
 * falconet_compress.c.
 */
#ifndef FALCONET_WIDE_COMPRESS_H
#define FALCONET_WIDE_COMPRESS_H

#include "falconet_bit_order_tables.h"
#include "falconet_codec.h"
#include "falconet_format_tables.h"

#include <string.h>

FALCONET_AVX2_ENTRY uint32_t falconet_body_overflows_avx2(const falconet_poly *s2)
{
    __m256i margins = _mm256_setzero_si256();
    __m256i zeros = _mm256_setzero_si256();
    for (size_t i = 0; i < FALCONET_N; i += 16) {
        __m256i sizes = _mm256_abs_epi16(falconet_load256(s2->at + i));
        margins = _mm256_or_si256(
            margins, _mm256_sub_epi16(_mm256_set1_epi16(FALCONET_COEFFICIENT_LIMIT), sizes));
        zeros = _mm256_add_epi16(zeros, _mm256_srli_epi16(sizes, FALCONET_GOLOMB_LOW_BITS));
    }
    uint16_t counts[16];
    falconet_store256(counts, zeros);
    uint32_t room = 8 * FALCONET_BODY_BYTES - (FALCONET_GOLOMB_LOW_BITS + 2) * FALCONET_N;
    for (size_t i = 0; i < 16; i++) {
        room -= counts[i];
    }
    return falconet_nonzero((uint32_t)_mm256_movemask_epi8(_mm256_srai_epi16(margins, 15))) |
           room >> 31;
}

/* Eight codes. Each starts at the top or the bottom of its word, as the scheme orders bits. */
FALCONET_AVX2_INLINE void golomb_codes(uint32_t codes[8], uint32_t lengths[8],
                                       const int16_t *values)
{
    __m256i x = _mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)values));
    __m256i sizes = _mm256_abs_epi32(x);
    __m256i signs = _mm256_srli_epi32(x, 31);
    __m256i lows = _mm256_and_si256(sizes, _mm256_set1_epi32((1 << FALCONET_GOLOMB_LOW_BITS) - 1));
    __m256i zeros = _mm256_srli_epi32(sizes, FALCONET_GOLOMB_LOW_BITS);
    __m256i heads = FALCONET_TOP_BIT_FIRST
                        ? _mm256_or_si256(_mm256_slli_epi32(signs, 31), _mm256_slli_epi32(lows, 24))
                        : _mm256_or_si256(signs, _mm256_slli_epi32(lows, 1));
    __m256i stops = FALCONET_TOP_BIT_FIRST ? _mm256_srlv_epi32(_mm256_set1_epi32(1 << 23), zeros)
                                           : _mm256_sllv_epi32(_mm256_set1_epi32(1 << 8), zeros);
    falconet_store256(codes, _mm256_or_si256(heads, stops));
    falconet_store256(lengths,
                      _mm256_add_epi32(zeros, _mm256_set1_epi32(FALCONET_GOLOMB_LOW_BITS + 2)));
}

/*
 * No branch depends on the codes: after every two, a whole word is stored. That can write past the
 * body's end, so the output goes to a draft first.
 */
FALCONET_AVX2_ENTRY size_t falconet_encode_body_avx2(uint8_t body[FALCONET_BODY_BYTES],
                                                     const falconet_poly *s2)
{
    uint8_t draft[FALCONET_BODY_BYTES + 8] = {0};
    uint64_t bits = 0;
    size_t count = 0;
    size_t length = 0;
    for (size_t i = 0; i < FALCONET_N; i += 8) {
        uint32_t codes[8];
        uint32_t lengths[8];
        golomb_codes(codes, lengths, s2->signed_at + i);
        for (size_t pair = 0; pair < 8; pair += 2) {
            /* At most 7 bits wait, and a code has at most 9 + 15. */
            for (size_t j = pair; j < pair + 2; j++) {
                uint64_t code = codes[j];
                bits |= FALCONET_TOP_BIT_FIRST ? code << 32 >> count : code << count;
                count += lengths[j];
            }
            uint64_t word = FALCONET_TOP_BIT_FIRST ? __builtin_bswap64(bits) : bits;
            memcpy(draft + length, &word, sizeof word);
            bits = FALCONET_TOP_BIT_FIRST ? bits << (count & 56) : bits >> (count & 56);
            length += count / 8;
            count %= 8;
        }
    }
    length = FALCONET_BODY_IS_PADDED ? FALCONET_BODY_BYTES : length + (count > 0);
    memcpy(body, draft, length);
    return length;
}

#endif
