/* The norm test of Sign and Verify. Timing: no branch or address depends on a value. */
#ifndef FALCONET_WIDE_NORM_H
#define FALCONET_WIDE_NORM_H

#include "falconet_norm.h"
#include "falconet_wide_modq.h"

/* Eight unsigned 32-bit values, added in pairs to four of 64 bits. */
FALCONET_AVX2_INLINE __m256i norm_widened(__m256i x)
{
    return _mm256_add_epi64(x & _mm256_set1_epi64x(UINT32_MAX), _mm256_srli_epi64(x, 32));
}

FALCONET_AVX2_INLINE uint64_t norm_total(__m256i sums)
{
    __m128i two = _mm_add_epi64(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    return (uint64_t)_mm_cvtsi128_si64(_mm_add_epi64(two, _mm_unpackhi_epi64(two, two)));
}

/* Not 0 if one of 16 sizes exceeds the scheme's limit. */
FALCONET_AVX2_INLINE uint32_t norm_over_limit(__m256i sizes)
{
    __m256i over = _mm256_cmpgt_epi16(sizes, modq_all(FALCONET_COEFFICIENT_LIMIT));
    return (uint32_t)_mm256_movemask_epi8(over);
}

FALCONET_AVX2_ENTRY uint32_t falconet_too_long_avx2(const falconet_poly *c,
                                                    const falconet_poly *product, uint64_t s2_norm)
{
    __m256i sums = _mm256_setzero_si256();
    __m256i largest = _mm256_setzero_si256();
    for (size_t i = 0; i < FALCONET_N; i += 16) {
        __m256i apart = _mm256_abs_epi16(
            _mm256_sub_epi16(falconet_load256(c->at + i), falconet_load256(product->at + i)));
        __m256i size = _mm256_min_epi16(apart, _mm256_sub_epi16(modq_all(FALCONET_Q), apart));
        largest = _mm256_max_epi16(largest, size);
        sums = _mm256_add_epi64(sums, norm_widened(_mm256_madd_epi16(size, size)));
    }
    uint64_t margin = FALCONET_NORM_BOUND - (s2_norm + norm_total(sums));
    uint32_t over = FALCONET_S1_IS_LIMITED ? falconet_nonzero(norm_over_limit(largest)) : 0;
    return over | (uint32_t)(margin >> 63);
}

#endif
