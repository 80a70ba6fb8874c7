/* Encoding and decoding of keys and signatures. falconet_scheme.h sets the order of the bits. */
#ifndef FALCONET_CODEC_H
#define FALCONET_CODEC_H

#include "falconet.h"
#include "falconet_ntt.h"

#define FALCONET_PUBLIC_KEY_HEADER FALCONET_LOGN
#define FALCONET_SECRET_KEY_HEADER (0x50 + FALCONET_LOGN)

/* Where the parts of a secret key start. FN-DSA's hash of the public key comes last. */
#define FALCONET_FG_BYTES (FALCONET_FG_BITS * FALCONET_N / 8)
#define FALCONET_AT_SMALL_F 1
#define FALCONET_AT_SMALL_G (FALCONET_AT_SMALL_F + FALCONET_FG_BYTES)
#define FALCONET_AT_BIG_F (FALCONET_AT_SMALL_G + FALCONET_FG_BYTES)
#define FALCONET_AT_KEY_HASH (FALCONET_AT_BIG_F + FALCONET_N)

/* A signature is a header byte, the nonce, and a body that holds s2. */
#define FALCONET_NONCE_BYTES 40
#define FALCONET_AT_BODY (1 + FALCONET_NONCE_BYTES)
#define FALCONET_BODY_BYTES (FALCONET_SIGNATURE_BYTES - FALCONET_AT_BODY)

/* Read n fields of 14 bits. Returns 0 if all are below q, and otherwise 1. */
uint32_t falconet_unpack_residues(falconet_poly *h, const uint8_t *bytes);

/* Decode a public key to the NTT values of h. */
falconet_status falconet_decode_public_key(falconet_poly *ntt_values, const uint8_t *pk,
                                           size_t pk_len);

/* Encode the public key h from its NTT values, which are destroyed. Constant time. */
void falconet_encode_public_key(uint8_t pk[FALCONET_PUBLIC_KEY_BYTES], falconet_poly *ntt_values);

/*
 * Decode or encode f, g or F as signed fields of `width` bits, in constant time. Decoding returns
 * 0, or a secret non-zero value if a field holds the forbidden -2^(width - 1).
 *
 * Requires: width <= 8, and n fields fill whole bytes.
 */
uint32_t falconet_decode_small(int8_t small[FALCONET_N], const uint8_t *bytes, uint32_t width);
void falconet_encode_small(uint8_t *bytes, const int8_t small[FALCONET_N], uint32_t width);

/*
 * Decode s2 from a signature's body, as residues modulo q, and give its squared norm (below 2^32).
 * Returns 0 if the body is malformed. The time depends on the body, which is public.
 */
int falconet_decode_body(falconet_poly *s2, uint32_t *norm, const uint8_t *body, size_t length);

/*
 * Decompress (Falcon specification, Algorithm 18), for the compressed and padded formats. Returns
 * the address after the n codes. Returns NULL if a code is malformed or cut short, or if the unused
 * bits of the last byte are not zeros.
 *
 * Differs:  The caller checks the length and the padding bytes, since the two formats differ in
 *           those. As in the reference implementation, a coefficient above
 *           FALCONET_COEFFICIENT_LIMIT is refused. s2 comes out modulo q and with its squared norm,
 *           which saves the verifier a pass.
 */
#define FALCONET_GOLOMB_LOW_BITS 7
const uint8_t *falconet_decompress(falconet_poly *s2, uint32_t *norm, const uint8_t *body,
                                   size_t length);

/*
 * Returns 0 if s2, given as signed coefficients, can be encoded in FALCONET_BODY_BYTES, and
 * otherwise a secret non-zero value. Constant time, since s2 stays secret until it is accepted.
 */
uint32_t falconet_body_overflows(const falconet_poly *s2);

/*
 * Encode s2, given as signed coefficients, and return the length of the body.
 *
 * Requires: falconet_body_overflows has returned 0, and s2 has been declassified.
 */
size_t falconet_encode_body(uint8_t body[FALCONET_BODY_BYTES], const falconet_poly *s2);

#endif
