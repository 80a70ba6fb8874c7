/*
 * The functions of string.h, for Falconet's own programs. They move words where the addresses
 * allow.
 *
 * Requires: -ffreestanding, or the compiler would turn each loop into a call of its own function.
 * Timing:   only addresses and lengths steer branches.
 */
#include <stdint.h>
#include <string.h>

typedef uint32_t __attribute__((may_alias)) any_word;

/* The compiler may add calls of these after link-time optimisation, so all three are kept. */

__attribute__((used)) void *memmove(void *to, const void *from, size_t length)
{
    uint8_t *target = to;
    const uint8_t *source = from;
    if ((uintptr_t)to - (uintptr_t)from < length) {
        while (length-- > 0) {
            target[length] = source[length];
        }
        return to;
    }
    const uint8_t *end = source + length;
    if (((uintptr_t)to | (uintptr_t)from) % 4 == 0) {
        for (const uint8_t *last = end - length % 4; source != last; source += 4, target += 4) {
            *(any_word *)target = *(const any_word *)source;
        }
    }
    while (source != end) {
        *target++ = *source++;
    }
    return to;
}

__attribute__((used)) void *memcpy(void *to, const void *from, size_t length)
{
    return memmove(to, from, length);
}

__attribute__((used)) void *memset(void *memory, int value, size_t length)
{
    uint8_t *target = memory;
    const uint8_t *end = target + length;
    const uint32_t word = (uint8_t)value * UINT32_C(0x01010101);
    if ((uintptr_t)memory % 4 == 0) {
        for (const uint8_t *last = end - length % 4; target != last; target += 4) {
            *(any_word *)target = word;
        }
    }
    while (target != end) {
        *target++ = (uint8_t)value;
    }
    return memory;
}
