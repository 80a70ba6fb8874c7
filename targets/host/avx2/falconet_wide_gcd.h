/*
 * Modular inversion, with both numbers and both cofactors in one vector.
 *
 * Timing: only the length steers branches and addresses.
 */
#include "falconet_gcd.h"

/* The scratch holds word w of a, b and their cofactors side by side, at 4w. */
enum {
    GCD_A,
    GCD_B,
    GCD_A_COFACTOR,
    GCD_B_COFACTOR,
    GCD_NUMBERS
};

/* Makes every signed sum positive, since AVX2 has no arithmetic shift of 64 bits. */
#define GCD_BIAS (UINT64_C(1) << 63)

/* The lanes are those of the new a, its cofactor, the new b, and its cofactor. */
typedef struct {
    __m256i of_a, of_b, of_modulus;
} gcd_factors;

FALCONET_AVX2_INLINE __m256i gcd_words(const uint32_t *four)
{
    return _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)four));
}

FALCONET_AVX2_INLINE __m256i gcd_products(__m256i words, const gcd_factors *factors)
{
    return _mm256_add_epi64(_mm256_mul_epi32(words, factors->of_a),
                            _mm256_mul_epi32(_mm256_srli_epi64(words, 32), factors->of_b));
}

/* The next biased sum. The carry already holds 2^-31 of the bias, so that much less is added. */
FALCONET_AVX2_INLINE __m256i gcd_next_sum(__m256i sum, __m256i words, uint32_t modulus,
                                          const gcd_factors *factors)
{
    __m256i bias = _mm256_set1_epi64x((int64_t)(GCD_BIAS - (GCD_BIAS >> FALCONET_WORD_BITS)));
    __m256i multiple = _mm256_mul_epi32(_mm256_set1_epi32((int32_t)modulus), factors->of_modulus);
    __m256i fresh =
        _mm256_add_epi64(_mm256_add_epi64(multiple, bias), gcd_products(words, factors));
    return _mm256_add_epi64(fresh, _mm256_srli_epi64(sum, FALCONET_WORD_BITS));
}

FALCONET_AVX2_INLINE void gcd_store(uint32_t *four, __m256i sum)
{
    __m128i b = _mm_slli_epi64(_mm256_extracti128_si256(sum, 1), 32);
    __m128i both = _mm_blend_epi32(_mm256_castsi256_si128(sum), b, 0xA);
    _mm_storeu_si128((void *)four, _mm_and_si128(both, _mm_set1_epi32(FALCONET_WORD_MASK)));
}

/* falconet_gcd_combine and falconet_gcd_combine_modular, for both rows of the matrix. */
FALCONET_AVX2_INLINE void gcd_apply(uint32_t *numbers, const falconet_gcd_matrix *matrix,
                                    const uint32_t *modulus, size_t length,
                                    uint32_t negated_inverse)
{
    const int32_t(*rows)[2] = matrix->rows;
    gcd_factors factors;
    factors.of_a = _mm256_setr_epi32(rows[0][0], 0, rows[0][0], 0, rows[1][0], 0, rows[1][0], 0);
    factors.of_b = _mm256_setr_epi32(rows[0][1], 0, rows[0][1], 0, rows[1][1], 0, rows[1][1], 0);
    __m256i words = gcd_words(numbers);
    /* Twice the multiple that clears the lowest word: halving it gives it its sign. */
    int32_t twice = (int32_t)(negated_inverse << 1);
    __m256i for_cofactors = _mm256_setr_epi32(0, 0, twice, 0, 0, 0, twice, 0);
    factors.of_modulus =
        _mm256_srai_epi32(_mm256_mul_epu32(gcd_products(words, &factors), for_cofactors), 1);

    __m256i sum = gcd_next_sum(_mm256_set1_epi64x((int64_t)GCD_BIAS), words, modulus[0], &factors);
    size_t w = 1;
    for (; w + 1 < length; w++, numbers += GCD_NUMBERS) {
        sum = gcd_next_sum(sum, gcd_words(numbers + GCD_NUMBERS), modulus[w], &factors);
        gcd_store(numbers, sum);
    }
    __m256i tops = _mm256_srai_epi32(_mm256_slli_epi32(gcd_words(numbers + GCD_NUMBERS), 1), 1);
    sum = gcd_next_sum(sum, tops, modulus[w], &factors);
    gcd_store(numbers, sum);
    gcd_store(numbers + GCD_NUMBERS, _mm256_srli_epi64(sum, FALCONET_WORD_BITS));
}

FALCONET_AVX2_ENTRY falconet_gcd_outcome falconet_gcd_run_avx2(const uint32_t *value,
                                                               const uint32_t *modulus,
                                                               size_t length, uint32_t *spare,
                                                               uint32_t *scratch)
{
    for (size_t w = 0; w < length; w++) {
        __m128i words = _mm_setr_epi32((int32_t)modulus[w], (int32_t)value[w], 0, w == 0);
        _mm_storeu_si128((void *)(scratch + GCD_NUMBERS * w), words);
    }
    uint32_t negated_inverse = falconet_big_negated_inverse(modulus[0]);
    uint32_t balance = UINT32_MAX;
    for (size_t rounds = falconet_gcd_rounds(length); rounds > 0; rounds--) {
        falconet_gcd_matrix matrix;
        balance = falconet_gcd_steps(&matrix, balance, scratch[GCD_A], scratch[GCD_B]);
        gcd_apply(scratch, &matrix, modulus, length, negated_inverse);
    }
    for (size_t w = 0; w < length; w++) {
        spare[w] = scratch[GCD_NUMBERS * w + GCD_A];
        scratch[w] = scratch[GCD_NUMBERS * w + GCD_A_COFACTOR];
    }
    falconet_gcd_outcome outcome = {spare, scratch, scratch + length};
    return outcome;
}
