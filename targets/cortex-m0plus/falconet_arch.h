/*
 * The primitives that depend on the core, for the Cortex-M0, M0+ and M23: optimiser barriers,
 * masks, 64-bit products and shifts, division, and the wiping of stack and registers.
 *
 * For C's own long products, long shifts and divisions, a compiler calls helpers that branch on
 * their operands. None of these calls a helper.
 */
#ifndef FALCONET_ARCH_H
#define FALCONET_ARCH_H

#include "falconet_barriers.h"
#include "falconet_masks.h"
#include "falconet_narrow_divide.h"
#include "falconet_narrow_shifts.h"
#include "falconet_thumb_wiping.h"

#if defined(__GNUC__) && defined(__thumb__)

/*
 * (high, low) = low high, from four products of 16-bit halves, in 17 instructions and 5 registers.
 * `down` is the shift that takes an upper half: lsrs for unsigned words, asrs for signed ones.
 */
/* clang-format off */
#define FALCONET_MUL_BY_HALVES(high, low, down)                                           \
    do {                                                                                  \
        uint32_t first, second, spare;                                                    \
        __asm__(".syntax unified\n"                                                       \
                "uxth  %[second], %[b]\n"            /* b0 */                             \
                down " %[b], %[b], #16\n"            /* b1 */                             \
                down " %[spare], %[a], #16\n"        /* a1 */                             \
                "uxth  %[a], %[a]\n"                 /* a0 */                             \
                "movs  %[first], %[a]\n"                                                  \
                "muls  %[first], %[b], %[first]\n"   /* a0 b1 */                          \
                "muls  %[a], %[second], %[a]\n"      /* a0 b0 */                          \
                "muls  %[second], %[spare], %[second]\n" /* a1 b0 */                      \
                "muls  %[b], %[spare], %[b]\n"       /* a1 b1 */                          \
                "lsls  %[spare], %[first], #16\n"                                         \
                down " %[first], %[first], #16\n"                                         \
                "adds  %[a], %[a], %[spare]\n"                                            \
                "adcs  %[b], %[b], %[first]\n"                                            \
                "lsls  %[spare], %[second], #16\n"                                        \
                down " %[second], %[second], #16\n"                                       \
                "adds  %[a], %[a], %[spare]\n"                                            \
                "adcs  %[b], %[b], %[second]"                                             \
                : [a] "+&l"(low), [b] "+&l"(high), [first] "=&l"(first),                  \
                  [second] "=&l"(second), [spare] "=&l"(spare)                            \
                :                                                                         \
                : "cc");                                                                  \
    } while (0)
/* clang-format on */

FALCONET_INLINE uint64_t falconet_mul_wide(uint32_t a, uint32_t b)
{
    FALCONET_MUL_BY_HALVES(b, a, "lsrs");
    return falconet_join(b, a);
}

FALCONET_INLINE int64_t falconet_mul_wide_signed(int32_t a, int32_t b)
{
    FALCONET_MUL_BY_HALVES(b, a, "asrs");
    return (int64_t)falconet_join((uint32_t)b, (uint32_t)a);
}

#else
#include "falconet_halves.h"
#endif

#include "falconet_narrow_multiply.h"

#endif
