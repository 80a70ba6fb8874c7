/* BerExp, the Bernoulli test that accepts or rejects a trial of SamplerZ. */
#ifndef FALCONET_BEREXP_H
#define FALCONET_BEREXP_H

#include "falconet_random.h"

/*
 * A bound on SamplerZ's loop. More than 4 trials in 10 are accepted, so this many rejections in a
 * row have a probability below 2^-180.
 */
#define FALCONET_MOST_TRIALS 256

/*
 * BerExp (Falcon specification, Algorithm 14): 1 with probability ((2y - 1) >> min(s, 63)) / 2^64,
 * else 0.
 *
 * Differs:  The caller does the first steps, since each signer has its own arithmetic for them. It
 *           writes x as s ln 2 + r, and passes s and y = ApproxExp(r, ccs).
 * Timing:   declassifies the result, and how many bytes were read. A uniform byte equals any given
 *           byte once in 256 times, so that count says nothing about y.
 */
FALCONET_INLINE uint32_t falconet_berexp(falconet_random *random, uint64_t y, uint32_t s)
{
    /* Cap s at 63, and shift in 32-bit words: a 64-bit shift may be a call that branches. */
    s |= falconet_mask_nonzero(s >> 6);
    uint64_t threshold = 2 * y - 1;
    uint32_t far = falconet_mask_negative(s << 26);
    uint32_t high = (uint32_t)(threshold >> 32);
    uint32_t low = falconet_select(far, high, (uint32_t)threshold);
    uint32_t shift = s & 31;
    high &= ~far;
    low = low >> shift | high << 1 << (31 - shift);
    high >>= shift;

    uint32_t difference = 0;
    for (unsigned count = 0; count < 8; count++) {
        difference = falconet_random_byte(random) - (high >> 24);
        if (falconet_declassify_any(FALCONET_PUBLIC_BEREXP_BYTES, difference)) {
            break;
        }
        high = high << 8 | low >> 24;
        low <<= 8;
    }
    return falconet_declassify(FALCONET_PUBLIC_TRIAL_REJECTED, ~difference >> 31) ^ 1;
}

#endif
