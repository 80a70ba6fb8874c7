/* Fixed-point division, a bit at a time. */
#include "falconet_q32.h"

/* All ones if the number is negative, else 0. */
FALCONET_INLINE uint64_t q32_sign(uint64_t a)
{
    uint32_t mask = falconet_mask_negative((uint32_t)(a >> 32));
    return falconet_mask64(mask);
}

falconet_q32 falconet_q32_div(falconet_q32 a, falconet_q32 b)
{
    uint64_t a_sign = q32_sign(a);
    uint64_t b_sign = q32_sign(b);
    a = (a ^ a_sign) - a_sign;
    b = (b ^ b_sign) - b_sign;

    /* Each half of the quotient enters a word from below, as the dividend leaves it at the top. */
    uint64_t remainder = a >> 32;
    uint64_t quotient = 0;
    uint32_t bits = (uint32_t)a;
    for (unsigned half = 0; half < 2; half++) {
        for (unsigned step = 0; step < 32; step++) {
            remainder = (remainder << 1 | bits >> 31) - b;
            uint64_t short_of_b = q32_sign(remainder);
            remainder += b & short_of_b;
            bits = (bits << 1) - (uint32_t)short_of_b;
        }
        quotient = quotient << 32 | (uint32_t)~bits;
        bits = 0;
    }
    quotient += 1 + q32_sign((remainder << 1) - b);
    uint64_t sign = a_sign ^ b_sign;
    return (quotient ^ sign) - sign;
}
