/*
 * Words of which some bits are secret. A result bit is public only if it is the same for every
 * value of the secret bits. These are the "tristate numbers" of Linux's BPF verifier.
 */
#ifndef BITS_H
#define BITS_H

#include <stdbool.h>
#include <stdint.h>

/* `value` holds the public bits, and zeros in place of the secret ones. */
struct bits {
    uint32_t value, secret;
};

struct sum {
    struct bits bits;
    bool carry_is_secret;
};

static inline struct bits bits_of(uint32_t value, uint32_t secret)
{
    return (struct bits){value & ~secret, secret};
}

static inline struct bits bits_not(struct bits a)
{
    return bits_of(~a.value, a.secret);
}

static inline struct bits bits_and(struct bits a, struct bits b)
{
    uint32_t surely = a.value & b.value;
    uint32_t possibly = (a.value | a.secret) & (b.value | b.secret);
    return (struct bits){surely, possibly & ~surely};
}

static inline struct bits bits_or(struct bits a, struct bits b)
{
    uint32_t surely = a.value | b.value;
    return (struct bits){surely, (a.secret | b.secret) & ~surely};
}

static inline struct bits bits_xor(struct bits a, struct bits b)
{
    return bits_of(a.value ^ b.value, a.secret | b.secret);
}

/* Carries grow with the operands, so one that is the same in the two extreme sums is public. */
static inline struct sum bits_add(struct bits a, struct bits b, struct bits carry)
{
    uint64_t least = (uint64_t)a.value + b.value + carry.value;
    uint64_t most = least + a.secret + b.secret + carry.secret;
    uint64_t secret = (least ^ most) | a.secret | b.secret | carry.secret;
    return (struct sum){bits_of((uint32_t)least, (uint32_t)secret), secret >> 32 != 0};
}

/* Public if the least and the greatest values that the operands can have give one answer. */
static inline struct bits bits_below(struct bits a, struct bits b)
{
    bool surely = (a.value | a.secret) < b.value;
    bool possibly = a.value < (b.value | b.secret);
    return (struct bits){surely, possibly && !surely};
}

static inline bool may_be_zero_or_not(struct bits a)
{
    return a.secret != 0 && a.value == 0;
}

static inline uint32_t shift_left(uint32_t word, uint32_t count)
{
    return count < 32 ? word << count : 0;
}

static inline uint32_t shift_right(uint32_t word, uint32_t count)
{
    return count < 32 ? word >> count : 0;
}

static inline uint32_t shift_signed(uint32_t word, uint32_t count)
{
    return (uint32_t)((int32_t)word >> (count < 32 ? count : 31));
}

static inline uint32_t rotate(uint32_t word, uint32_t count)
{
    return word >> (count & 31) | word << (-count & 31);
}

/* The count is the lowest byte, as in Thumb. */
static inline struct bits bits_shift(uint32_t (*shift)(uint32_t, uint32_t), struct bits a,
                                     struct bits count)
{
    if ((uint8_t)count.secret != 0) {
        return (struct bits){0, UINT32_MAX};
    }
    return (struct bits){shift(a.value, (uint8_t)count.value),
                         shift(a.secret, (uint8_t)count.value)};
}

#endif
