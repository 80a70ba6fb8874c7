/* Carries secrets from an instruction's inputs to its outputs, and watches its memory access. */
#ifndef FLOW_H
#define FLOW_H

#include <string.h>

#include "state.h"

/* The next bytes of an access. `shadow` is NULL outside the window. */
struct cursor {
    uint8_t *shadow;
    uint32_t forced; /* All ones if the address is secret: then so is all that is moved. */
};

static inline bool is_permitted(struct tracker *tracker, uint32_t address)
{
    const struct instruction *access = tracker->current;
    uint32_t place = address - tracker->window_start;

    if (address + access->length <= tracker->stack_end) {
        /* An interrupt may overwrite whatever lies below the stack pointer. */
        return address >= value_of(tracker, tracker->isa.sp) ||
               (access->base == tracker->isa.sp && access->writes_back);
    }
    /* Buffers lie further apart than any one access reaches. */
    unsigned needed = access->stores ? WRITABLE : READABLE;
    return tracker->permissions[place] >= needed &&
           tracker->permissions[place + access->length - 1] >= needed;
}

static inline struct cursor begin_access(struct tracker *tracker)
{
    const struct instruction *access = tracker->current;
    struct cursor cursor = {NULL, 0};
    uint32_t address = value_of(tracker, access->base) + access->offset +
                       (value_of(tracker, access->index) << access->shift);

    if (tracker->tainted & (bit_of(access->base) | bit_of(access->index))) {
        complain(tracker, SECRET_ADDRESS, 0);
        cursor.forced = UINT32_MAX;
    }
    if (address & (access->alignment - 1U)) {
        complain(tracker, UNALIGNED, address);
    }
    if (address - tracker->window_start <= tracker->window_bytes - access->length) {
        cursor.shadow = tracker->shadow + (address - tracker->window_start);
        if (!is_permitted(tracker, address)) {
            complain(tracker, access->stores ? STRAY_WRITE : STRAY_READ, address);
        }
    } else if (access->stores) {
        complain(tracker, STRAY_WRITE, address);
    } else if (place_in_image(tracker, address) == NOT_IN_IMAGE) {
        complain(tracker, STRAY_READ, address);
    }
    return cursor;
}

static inline uint32_t load_secret(struct cursor *cursor, uint32_t width)
{
    uint32_t secret = 0;

    if (cursor->shadow != NULL) {
        memcpy(&secret, cursor->shadow, sizeof secret); /* The shadow has a spare word. */
        cursor->shadow += width;
    }
    return (secret | cursor->forced) & UINT32_MAX >> (32 - 8 * width);
}

static inline void store_secret(struct tracker *tracker, struct cursor *cursor, uint32_t secret,
                                uint32_t width)
{
    if (cursor->shadow == NULL) {
        return;
    }
    secret |= cursor->forced;
    if (secret != 0) {
        tracker->writers[(cursor->shadow - tracker->shadow) / 4] = tracker->address;
    }
    if (width == 4) {
        memcpy(cursor->shadow, &secret, 4);
    } else {
        cursor->shadow[width - 1] = (uint8_t)(secret >> 8);
        cursor->shadow[0] = (uint8_t)secret;
    }
    cursor->shadow += width;
}

/* Asking the emulator for a value is slow, so it is done only if the value can matter. */
static inline struct bits operand(struct tracker *tracker, unsigned slot, bool with_value)
{
    uint32_t secret = secret_of(tracker, slot);
    return bits_of(with_value && secret != UINT32_MAX ? value_of(tracker, slot) : 0, secret);
}

static inline struct bits add(struct tracker *tracker, const struct step *step)
{
    struct bits a = operand(tracker, step->a, true);
    struct bits b = operand(tracker, step->b, a.secret != UINT32_MAX || step->sets_cv);
    struct bits carry = operand(tracker, step->c, secret_of(tracker, step->c) == 0);
    struct sum sum = bits_add(a, step->operation == SUBTRACT ? bits_not(b) : b, carry);

    if (step->sets_cv) {
        set_secret(tracker, FLAG_C, sum.carry_is_secret);
        set_secret(tracker, FLAG_V, sum.bits.secret >> 31);
    }
    return sum.bits;
}

static inline void run_steps(struct tracker *tracker, struct cursor cursor)
{
    const struct step *step = tracker->current->steps;

    for (const struct step *end = step + tracker->current->step_count; step < end; step++) {
        const bool exact = step->out >= FIRST_TEMPORARY || step->sets_nz;
        struct bits result = {0, 0};

        tracker->value[CONSTANT] = step->constant;
#define A(with_value) operand(tracker, step->a, with_value)
#define B(with_value) operand(tracker, step->b, with_value)
        switch ((enum operation)step->operation) {
        case MOVE:
            result = A(exact);
            break;
        case AND:
            result = bits_and(A(true), B(true));
            break;
        case OR:
            result = bits_or(A(true), B(true));
            break;
        case XOR:
            result = bits_xor(A(exact), B(exact));
            break;
        case SHIFT_LEFT:
            result = bits_shift(shift_left, A(exact), B(true));
            break;
        case SHIFT_RIGHT:
            result = bits_shift(shift_right, A(exact), B(true));
            break;
        case SHIFT_SIGNED:
            result = bits_shift(shift_signed, A(exact), B(true));
            break;
        case ROTATE:
            result = bits_shift(rotate, A(exact), B(true));
            break;
        case BELOW:
            result = bits_below(A(true), B(true));
            break;
#undef A
#undef B
        case ADD:
        case SUBTRACT:
            result = add(tracker, step);
            break;
        case SET_SECRET:
            result.secret = step->constant;
            break;
        case ADD_SECRET:
            result.secret = secret_of(tracker, step->out) | step->constant;
            break;
        case LOAD:
            result.secret = load_secret(&cursor, step->constant);
            break;
        case LOAD_SIGNED:
            result.secret = load_secret(&cursor, step->constant) << (32 - 8 * step->constant);
            result.secret = shift_signed(result.secret, 32 - 8 * step->constant);
            break;
        case STORE:
            store_secret(tracker, &cursor, secret_of(tracker, step->a), step->constant);
            continue;
        case REQUIRE_PUBLIC:
            if (secret_of(tracker, step->a) != 0) {
                complain(tracker, step->constant, 0);
                set_secret(tracker, step->a, 0);
            }
            continue;
        case COMPLAIN:
            complain(tracker, step->constant, 0);
            continue;
        }
        set_secret(tracker, step->out, result.secret);
        if (step->out >= FIRST_TEMPORARY) {
            tracker->value[step->out] = result.value;
        }
        if (step->sets_nz) {
            set_secret(tracker, FLAG_N, result.secret >> 31);
            set_secret(tracker, FLAG_Z, may_be_zero_or_not(result));
        }
    }
}

#endif
