/*
 * Decompress (Falcon specification, Algorithm 18) with AVX2. A first pass only finds where the
 * codes start. Vectors then take them apart, and test them. The time depends on the body, which is
 * public.
 */
#ifndef FALCONET_WIDE_DECOMPRESS_H
#define FALCONET_WIDE_DECOMPRESS_H

#include "falconet_bit_order_tables.h"
#include "falconet_codec.h"
#include "falconet_wide_norm.h"

#include <string.h>

/* Sign and low bits make a code's head. The zeros after it and a one make its tail. */
#define GOLOMB_HEAD_BITS (1 + FALCONET_GOLOMB_LOW_BITS)
/* The fewest bits that a window holds. A valid code has at most 24. */
#define GOLOMB_WINDOW_BITS 57

/* The bits from `position` on, the first at the scheme's end of the word. Zeros follow the body. */
FALCONET_AVX2_INLINE uint64_t golomb_window(const uint8_t *body, size_t length, size_t position)
{
    size_t at = position / 8;
    uint64_t word = 0;
    if (__builtin_expect(at + sizeof word <= length, 1)) {
        memcpy(&word, body + at, sizeof word);
    } else {
        for (size_t i = length; i > at; i--) {
            word = word << 8 | body[i - 1];
        }
    }
    return FALCONET_TOP_BIT_FIRST ? __builtin_bswap64(word) << position % 8 : word >> position % 8;
}

/*
 * Take one code from the window, and store its head below the count of its zeros, which is
 * returned. Zeros up to the end of the window give a count far above the limit.
 */
FALCONET_AVX2_INLINE size_t golomb_take(uint16_t *out, uint64_t *window)
{
    uint64_t bits = *window;
    size_t zeros;
    if (FALCONET_TOP_BIT_FIRST) {
        zeros = (size_t)__builtin_clzll(bits << GOLOMB_HEAD_BITS | 1);
        *window = bits << (GOLOMB_HEAD_BITS + 1) << zeros;
        bits >>= 64 - GOLOMB_HEAD_BITS;
    } else {
        zeros = _tzcnt_u64(bits >> GOLOMB_HEAD_BITS);
        *window = bits >> (GOLOMB_HEAD_BITS + 1) >> zeros % 64;
    }
    uint8_t *bytes = (uint8_t *)out;
    bytes[0] = (uint8_t)bits;
    bytes[1] = (uint8_t)zeros;
    return zeros;
}

/* Returns the bits that the n codes take. */
FALCONET_AVX2_INLINE size_t golomb_split(falconet_poly *codes, const uint8_t *body, size_t length)
{
    size_t position = 0;
    for (uint16_t *out = codes->at; out < codes->at + FALCONET_N;) {
        uint64_t window = golomb_window(body, length, position);
        size_t first = GOLOMB_HEAD_BITS + 1 + golomb_take(out, &window);
        if (codes->at + FALCONET_N - out >= 5) {
            /* Five codes nearly always fit. If not, only the first counts. */
            size_t five = first + (size_t)4 * (GOLOMB_HEAD_BITS + 1);
            five += golomb_take(out + 1, &window);
            five += golomb_take(out + 2, &window);
            five += golomb_take(out + 3, &window);
            five += golomb_take(out + 4, &window);
            if (__builtin_expect(five <= GOLOMB_WINDOW_BITS, 1)) {
                position += five;
                out += 5;
                continue;
            }
        }
        position += first;
        out++;
    }
    return position;
}

FALCONET_AVX2_ENTRY const uint8_t *falconet_decompress_avx2(falconet_poly *s2, uint32_t *norm,
                                                            const uint8_t *body, size_t length)
{
    size_t bits = golomb_split(s2, body, length);

    const __m256i zero = _mm256_setzero_si256();
    __m256i sums = zero;
    __m256i largest = zero;
    __m256i minus_zeros = zero;
    for (size_t i = 0; i < FALCONET_N; i += 16) {
        __m256i code = falconet_load256(s2->at + i);
        __m256i size = _mm256_srli_epi16(code, 1);
        if (FALCONET_TOP_BIT_FIRST) {
            const __m256i low = modq_all((1 << FALCONET_GOLOMB_LOW_BITS) - 1);
            size = (size & ~low) | (code & low);
        }
        __m256i sign = _mm256_slli_epi16(code, FALCONET_TOP_BIT_FIRST ? 16 - GOLOMB_HEAD_BITS : 15);
        __m256i negative = _mm256_srai_epi16(sign, 15);
        __m256i negated = _mm256_sub_epi16(modq_all(FALCONET_Q), size);
        falconet_store256(s2->at + i, _mm256_blendv_epi8(size, negated, negative));
        minus_zeros |= negative & _mm256_cmpeq_epi16(size, zero);
        largest = _mm256_max_epi16(largest, size);
        sums = _mm256_add_epi32(sums, _mm256_madd_epi16(size, size));
    }
    /* Every valid code ends in a one, so none lies past the end of the body. */
    if (norm_over_limit(largest) != 0 || _mm256_movemask_epi8(minus_zeros) != 0) {
        return NULL;
    }
    *norm = (uint32_t)norm_total(norm_widened(sums));
    size_t used = (bits + 7) / 8;
    return golomb_window(body, used, bits) == 0 ? body + used : NULL;
}

#endif
