/*
 * Shifts of 64-bit values by a count that is not a literal, made of 32-bit shifts. For C's own,
 * some compilers call a helper in their run-time library.
 *
 * Requires: the count is in [1, 63], and is public.
 */
#ifndef FALCONET_NARROW_SHIFTS_H
#define FALCONET_NARROW_SHIFTS_H

#include "falconet_barriers.h"

FALCONET_INLINE uint64_t falconet_shift_left64(uint64_t value, unsigned count)
{
    uint32_t low = (uint32_t)value;
    uint32_t high = (uint32_t)(value >> 32);
    if (count >= 32) {
        return falconet_join(low << (count & 31), 0);
    }
    return falconet_join(high << count | low >> (32 - count), low << count);
}

FALCONET_INLINE uint64_t falconet_shift_right64(uint64_t value, unsigned count)
{
    uint32_t low = (uint32_t)value;
    uint32_t high = (uint32_t)(value >> 32);
    if (count >= 32) {
        return high >> (count & 31);
    }
    return falconet_join(high >> count, low >> count | high << (32 - count));
}

FALCONET_INLINE int64_t falconet_shift_right_signed64(int64_t value, unsigned count)
{
    uint32_t low = (uint32_t)value;
    int32_t high = (int32_t)(value >> 32);
    if (count >= 32) {
        return high >> (count & 31);
    }
    low = low >> count | (uint32_t)high << (32 - count);
    return (int64_t)falconet_join((uint32_t)(high >> count), low);
}

#endif
