/*
 * The public key's codec, 16 residues at a time. Each 64-bit place holds seven bytes, which are
 * four fields of 14 bits. Where the scheme starts at the top bit, bytes and fields are reversed.
 */
#ifndef FALCONET_WIDE_PUBLIC_KEY_H
#define FALCONET_WIDE_PUBLIC_KEY_H

#include "falconet_bit_order_tables.h"
#include "falconet_codec.h"
#include "falconet_scheme.h"
#include "falconet_wide_modq.h"

/* A byte shuffle gives 0 for this index. */
#define KEY_NO_BYTE (-128)

FALCONET_AVX2_INLINE __m256i key_fields_in_order(__m256i fields)
{
    return FALCONET_TOP_BIT_FIRST
               ? _mm256_shufflehi_epi16(_mm256_shufflelo_epi16(fields, 0x1B), 0x1B)
               : fields;
}

/* The second half is read two bytes early, so as not to pass the end of the 28. */
FALCONET_AVX2_INLINE __m256i key_unpack(const uint8_t bytes[28])
{
    __m128i order =
        FALCONET_TOP_BIT_FIRST
            ? _mm_setr_epi8(6, 5, 4, 3, 2, 1, 0, KEY_NO_BYTE, 13, 12, 11, 10, 9, 8, 7, KEY_NO_BYTE)
            : _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, KEY_NO_BYTE, 7, 8, 9, 10, 11, 12, 13, KEY_NO_BYTE);
    __m256i x = _mm256_loadu2_m128i((const void *)(bytes + 12), (const void *)bytes);
    x = _mm256_shuffle_epi8(x, _mm256_setr_m128i(order, _mm_add_epi8(order, _mm_set1_epi8(2))));
    x = _mm256_blend_epi32(x, _mm256_slli_epi64(x, 4), 0xAA);
    x = _mm256_blend_epi16(x, _mm256_slli_epi32(x, 2), 0xAA);
    return key_fields_in_order(x & modq_all(0x3FFF));
}

FALCONET_AVX2_INLINE void key_pack(uint8_t bytes[28], __m256i fields)
{
    __m128i order = FALCONET_TOP_BIT_FIRST ? _mm_setr_epi8(6, 5, 4, 3, 2, 1, 0, 14, 13, 12, 11, 10,
                                                           9, 8, KEY_NO_BYTE, KEY_NO_BYTE)
                                           : _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12,
                                                           13, 14, KEY_NO_BYTE, KEY_NO_BYTE);
    __m256i x = _mm256_madd_epi16(key_fields_in_order(fields), _mm256_set1_epi32(1 << 30 | 1));
    x = (x & _mm256_set1_epi64x(UINT32_MAX)) | _mm256_slli_epi64(_mm256_srli_epi64(x, 32), 28);
    x = _mm256_shuffle_epi8(x, _mm256_broadcastsi128_si256(order));
    __m128i first = _mm256_castsi256_si128(x);
    __m128i second = _mm256_extracti128_si256(x, 1);
    _mm_storeu_si128((void *)bytes, first);
    _mm_storeu_si128((void *)(bytes + 12), _mm_alignr_epi8(second, _mm_slli_si128(first, 2), 14));
}

FALCONET_AVX2_ENTRY falconet_status falconet_decode_public_key_avx2(falconet_poly *ntt_values,
                                                                    const uint8_t *pk,
                                                                    size_t pk_len)
{
    if (pk_len != FALCONET_PUBLIC_KEY_BYTES || pk[0] != FALCONET_PUBLIC_KEY_HEADER) {
        return FALCONET_ERROR_PUBLIC_KEY;
    }
    __m256i largest = _mm256_setzero_si256();
    for (size_t i = 0; i < FALCONET_N / 16; i++) {
        __m256i h = key_unpack(pk + 1 + 28 * i);
        largest = _mm256_max_epi16(largest, h);
        falconet_store256(ntt_values->at + 16 * i, h);
    }
    if (_mm256_movemask_epi8(_mm256_cmpgt_epi16(largest, modq_all(FALCONET_Q - 1))) != 0) {
        return FALCONET_ERROR_PUBLIC_KEY;
    }
    falconet_public_key_to_ntt(ntt_values);
    return FALCONET_OK;
}

FALCONET_AVX2_ENTRY void falconet_encode_public_key_avx2(uint8_t pk[FALCONET_PUBLIC_KEY_BYTES],
                                                         falconet_poly *ntt_values)
{
    falconet_public_key_from_ntt(ntt_values);
    pk[0] = FALCONET_PUBLIC_KEY_HEADER;
    for (size_t i = 0; i < FALCONET_N / 16; i++) {
        key_pack(pk + 1 + 28 * i, falconet_load256(ntt_values->at + 16 * i));
    }
}

#endif
