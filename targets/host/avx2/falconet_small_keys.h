/* From the fields of a secret key to NTT values modulo q. Constant time throughout. */
#ifndef FALCONET_SMALL_KEYS_H
#define FALCONET_SMALL_KEYS_H

#include "falconet_bit_order_tables.h"
#include "falconet_codec.h"
#include "falconet_modq.h"
#include "falconet_wide_modq.h"

/* Each of 16 fields gets the two bytes that hold it. A product then moves it to the top. */
FALCONET_AVX2_ENTRY uint32_t falconet_decode_small_avx2(int8_t small[FALCONET_N],
                                                        const uint8_t *bytes, uint32_t width)
{
    const __m256i fields = _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m256i starts = _mm256_mullo_epi16(fields, modq_all((int)width));
    const __m256i first_bytes = _mm256_mullo_epi16(_mm256_srli_epi16(starts, 3), modq_all(0x0101));
    const __m256i pairs =
        _mm256_add_epi16(first_bytes, modq_all(FALCONET_TOP_BIT_FIRST ? 1 : 0x0100));
    /* 2^s, or 2^(16 - width - s), for a field that starts s bits into a byte. */
    const __m256i powers = _mm256_set1_epi64x(FALCONET_TOP_BIT_FIRST ? (int64_t)0x8040201008040201
                                                                     : 0x0102040810204080);
    const __m256i skipped =
        _mm256_or_si256(_mm256_and_si256(starts, modq_all(7)), modq_all(INT16_MIN));
    const __m256i factors =
        _mm256_mullo_epi16(_mm256_shuffle_epi8(powers, skipped),
                           modq_all(FALCONET_TOP_BIT_FIRST ? 1 : 1 << (9 - width)));
    const __m128i excess = _mm_cvtsi32_si128((int)(16 - width));
    const size_t last_load = FALCONET_N / 8 * width - 16;

    __m256i least = _mm256_setzero_si256();
    for (size_t i = 0, at = 0; i < FALCONET_N; i += 16, at += 2 * width) {
        size_t from = at < last_load ? at : last_load;
        __m256i both = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)(bytes + from)));
        __m256i order = _mm256_add_epi8(pairs, _mm256_set1_epi8((char)(at - from)));
        __m256i x =
            _mm256_sra_epi16(_mm256_mullo_epi16(_mm256_shuffle_epi8(both, order), factors), excess);
        least = _mm256_min_epi16(least, x);
        _mm_storeu_si128((void *)(small + i), _mm_packs_epi16(_mm256_castsi256_si128(x),
                                                              _mm256_extracti128_si256(x, 1)));
    }
    __m256i forbidden = _mm256_cmpeq_epi16(least, modq_all(-(1 << (width - 1))));
    return falconet_nonzero((uint32_t)_mm256_movemask_epi8(forbidden));
}

FALCONET_AVX2_ENTRY void falconet_ntt_of_small_avx2(falconet_poly *ntt_values,
                                                    const int8_t small[FALCONET_N])
{
    for (size_t i = 0; i < FALCONET_N; i += 16) {
        __m256i x = _mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)(small + i)));
        falconet_store256(ntt_values->at + i, modq_below(x, -FALCONET_Q));
    }
    falconet_ntt(ntt_values);
}

/* The power q - 2 of every NTT value. Across lanes, that is quicker than Montgomery's trick. */
FALCONET_AVX2_ENTRY uint32_t falconet_ntt_invert_avx2(falconet_poly *ntt_values,
                                                      falconet_poly *scratch)
{
    __m256i zeros = _mm256_setzero_si256();
    for (size_t i = 0; i < FALCONET_N; i += 16) {
        __m256i x = falconet_load256(ntt_values->at + i);
        zeros = _mm256_or_si256(zeros, _mm256_cmpeq_epi16(x, _mm256_setzero_si256()));
        falconet_store256(scratch->at + i, x);
    }
    /* The exponent is odd, so the result can start as the input itself. */
    for (uint32_t exponent = (FALCONET_Q - 2) / 2; exponent > 0; exponent /= 2) {
        falconet_ntt_multiply(scratch, scratch);
        if (exponent & 1) {
            falconet_ntt_multiply(ntt_values, scratch);
        }
    }
    return falconet_mask_nonzero((uint32_t)_mm256_movemask_epi8(zeros));
}

#endif
