/*
 * The primitives that depend on the core, for the Cortex-M3: optimiser barriers, masks, 64-bit
 * products and shifts, division, and the wiping of stack and registers.
 *
 * This core's umull, smull, umlal and smlal end early for small operands. So every long product is
 * made from four products of 16-bit halves, as Greconici, Kannwischer and Sprenkels do in "Compact
 * Dilithium Implementations on Cortex-M3 and Cortex-M4". That takes 12 instructions.
 */
#ifndef FALCONET_ARCH_H
#define FALCONET_ARCH_H

#include "falconet_barriers.h"
#include "falconet_masks.h"
#include "falconet_narrow_divide.h"
#include "falconet_shifts.h"
#include "falconet_thumb_wiping.h"

#if defined(__GNUC__) && defined(__thumb2__)

/*
 * (high, low) += 2^16 cross, where `down` is the shift that extends cross. Only this step is
 * assembly, so that the compiler can share halves between products.
 */
#define FALCONET_ADD_CROSS(high, low, cross, down)                                                 \
    __asm__("adds %0, %0, %2, lsl #16\n adc %1, %1, %2, " down " #16"                              \
            : "+&r"(low), "+r"(high)                                                               \
            : "r"(cross)                                                                           \
            : "cc")

FALCONET_INLINE uint64_t falconet_mul_wide(uint32_t a, uint32_t b)
{
    uint32_t low = (a & 0xFFFFU) * (b & 0xFFFFU);
    uint32_t high = (a >> 16) * (b >> 16);
    FALCONET_ADD_CROSS(high, low, (a >> 16) * (b & 0xFFFFU), "lsr");
    FALCONET_ADD_CROSS(high, low, (a & 0xFFFFU) * (b >> 16), "lsr");
    return (uint64_t)high << 32 | low;
}

FALCONET_INLINE int64_t falconet_mul_wide_signed(int32_t a, int32_t b)
{
    uint32_t low = ((uint32_t)a & 0xFFFFU) * ((uint32_t)b & 0xFFFFU);
    uint32_t high = (uint32_t)((a >> 16) * (b >> 16));
    FALCONET_ADD_CROSS(high, low, (a >> 16) * (b & 0xFFFF), "asr");
    FALCONET_ADD_CROSS(high, low, (a & 0xFFFF) * (b >> 16), "asr");
    return (int64_t)((uint64_t)high << 32 | low);
}

#else
#include "falconet_halves.h"
#endif

#include "falconet_narrow_multiply.h"

#endif
