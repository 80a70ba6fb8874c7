/* The mask from which all others are made, in one Thumb-2 instruction. */
#ifndef FALCONET_MASKS_H
#define FALCONET_MASKS_H

#include "falconet_barriers.h"

/*
 * All ones if bit 31 is set, else 0. The argument is hidden too: of the sign of a difference, clang
 * makes a comparison and an `it` block.
 */
FALCONET_INLINE uint32_t falconet_mask_negative(uint32_t value)
{
#if defined(__GNUC__) && defined(__thumb2__)
    uint32_t mask;
    __asm__("asr %0, %1, #31" : "=r"(mask) : "r"(value));
    return mask;
#else
    return falconet_opaque(0U - (falconet_opaque(value) >> 31));
#endif
}

#endif
