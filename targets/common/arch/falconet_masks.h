/* The mask from which all others are made, in C. */
#ifndef FALCONET_MASKS_H
#define FALCONET_MASKS_H

#include "falconet_barriers.h"

/*
 * All ones if bit 31 is set, else 0. The argument is hidden too: of the sign of a difference, clang
 * makes a comparison, and then a branch or a conditional instruction.
 */
FALCONET_INLINE uint32_t falconet_mask_negative(uint32_t value)
{
    return falconet_opaque(0U - (falconet_opaque(value) >> 31));
}

#endif
