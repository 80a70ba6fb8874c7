/*
 * Division of public values, a bit at a time. For C's own, even by a constant, a compiler uses a
 * divider, a long multiply or a helper in its run-time library.
 *
 * Requires: the divisor is not 0, and both values are below 2^32.
 */
#ifndef FALCONET_NARROW_DIVIDE_H
#define FALCONET_NARROW_DIVIDE_H

#include "falconet_compiler.h"

FALCONET_LOCAL uint32_t falconet_public_quotient(uint32_t dividend, uint32_t divisor)
{
    uint32_t quotient = 0;
    for (unsigned bit = 32; bit-- > 0;) {
        if (dividend >> bit >= divisor) {
            dividend -= divisor << bit;
            quotient |= UINT32_C(1) << bit;
        }
    }
    return quotient;
}

FALCONET_INLINE uint32_t falconet_public_remainder(uint32_t dividend, uint32_t divisor)
{
    return dividend - divisor * falconet_public_quotient(dividend, divisor);
}

#endif
