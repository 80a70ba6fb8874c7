/* The inner loops of products of big integers. */
#include "falconet_big.h"
#include "falconet_portable.h"

void falconet_big_multiply_add(uint32_t *sum, const uint32_t *a, int32_t x, const uint32_t *b,
                               int32_t y, size_t length)
{
    uint64_t carry = 0;
    for (size_t at = 0; at < length; at++) {
        carry += sum[at];
        carry += falconet_big_product(a[at], x);
        carry += falconet_big_product(b[at], y);
        sum[at] = (uint32_t)carry & FALCONET_WORD_MASK;
        carry = falconet_big_carry(carry);
    }
}

FALCONET_PORTABLE(FALCONET_ALIGNED_CODE void, falconet_big_add_products)
(uint32_t *sum, size_t stride, const int32_t *digits, size_t step, const int32_t factors[4],
 size_t length)
{
    int32_t x0 = factors[0];
    int32_t x1 = factors[1];
    int32_t x2 = factors[2];
    int32_t x3 = factors[3];
    uint64_t carry = 0;
    for (;; sum += stride, digits += step) {
        carry += *sum;
        carry += (uint64_t)falconet_mul_wide_signed(digits[0], x0);
        carry += (uint64_t)falconet_mul_wide_signed(digits[1], x1);
        carry += (uint64_t)falconet_mul_wide_signed(digits[2], x2);
        carry += (uint64_t)falconet_mul_wide_signed(digits[3], x3);
        *sum = (uint32_t)carry & FALCONET_WORD_MASK;
        if (--length == 0) {
            return;
        }
        carry = falconet_big_carry(carry);
    }
}

FALCONET_PORTABLE(FALCONET_ALIGNED_CODE void, falconet_big_pair_product)
(uint32_t *product, const int32_t *digits, const int32_t k[2], size_t length)
{
    int32_t x = k[0];
    int32_t y = (int32_t)(0U - (uint32_t)k[1]);
    for (size_t j = 0; j < 2; j++) {
        uint64_t carry = 0;
        for (size_t at = 0; at < 2 * length; at += 2) {
            carry += (uint64_t)falconet_mul_wide_signed(digits[at], x);
            carry += (uint64_t)falconet_mul_wide_signed(digits[at + 1], y);
            product[at + j] = (uint32_t)carry & FALCONET_WORD_MASK;
            carry = falconet_big_carry(carry);
        }
        x = k[1];
        y = k[0];
    }
}

/* *target -= word factor + owed, for a factor up to 2^30. Returns the next word's borrow. */
FALCONET_INLINE uint32_t subtract_word(uint32_t *target, uint32_t word, uint32_t factor,
                                       uint32_t owed)
{
    /* Adding to the complement subtracts, and keeps every term unsigned. */
    uint64_t sum = falconet_mul_wide(word, factor) + ((*target ^ FALCONET_WORD_MASK) + owed);
    *target = ~(uint32_t)sum & FALCONET_WORD_MASK;
    return (uint32_t)(sum >> FALCONET_WORD_BITS);
}

FALCONET_PORTABLE(FALCONET_ALIGNED_CODE void, falconet_big_subtract_rows)
(uint32_t *target, const uint32_t *source, size_t degree, uint32_t factor, size_t rows,
 size_t further_rows)
{
    size_t source_end = rows * degree;
    size_t target_end = source_end + further_rows * degree;
    for (size_t j = 0; j < degree; j++) {
        size_t at = j;
        uint32_t word;
        uint32_t owed = 0;
        do {
            word = source[at];
            owed = subtract_word(&target[at], word, factor, owed);
            at += degree;
        } while (at < source_end);
        /* Untracked: A compiler may move this into the loop below, which alone uses it. */
        word = falconet_big_sign(word) >> 1;
        while (at < target_end) {
            /* Untracked: At the lean solver's sizes, the source reaches to the target's end. */
            owed = subtract_word(&target[at], word, factor, owed);
            /* Untracked: At the lean solver's sizes, the source reaches to the target's end. */
            at += degree;
        }
    }
}

FALCONET_PORTABLE(void, falconet_big_subtract_shifted)
(const falconet_big_poly *a, const falconet_big_poly *b, size_t shift)
{
    size_t skipped = falconet_public_quotient(shift, FALCONET_WORD_BITS);
    uint32_t factor = falconet_opaque(1U << falconet_public_remainder(shift, FALCONET_WORD_BITS));
    if (skipped >= a->length) {
        return;
    }
    size_t reached = a->length - skipped;
    size_t held = b->length;
    size_t rows = held < reached ? held : reached;
    falconet_big_subtract_rows(falconet_big_row(a, skipped), b->words, falconet_big_degree(a),
                               factor, rows, reached - rows);
}
