/* Cycles of the Cortex-M4 at zero wait states: the rules of docs/timing-model.md, and no more. */
#ifndef TIMING_M4_H
#define TIMING_M4_H

#include "instruction.h"

static inline bool produces_address(const struct instruction *producer,
                                    const struct instruction *access)
{
    return (producer->results & (UINT64_C(1) << access->base | UINT64_C(1) << access->index)) != 0;
}

/* What an instruction costs after `previous`, before any address is known. */
static inline unsigned issue_cycles(const struct instruction *previous,
                                    const struct instruction *current)
{
    if (current->kind == ALU) {
        return 1;
    }
    bool after_load = previous->kind == LOAD;
    bool dependent = produces_address(previous, current);
    unsigned address_stall = dependent && !accesses_memory(previous);

    switch (current->kind) {
    case LOAD:
        return (after_load && !previous->writes_back && !dependent ? 1 : 2) + address_stall;
    case STORE:
        return (current->index != NO_REGISTER && !after_load ? 2 : 1) + address_stall;
    case LOAD_MANY:
    case STORE_MANY:
        return 1 + current->count + address_stall;
    case IF_THEN:
        return previous->size == 2 ? 0 : 1;
    case MULTIPLY:
    case LONG_MULTIPLY:
        return 1;
    case MOVE_PAIR:
        return 2;
    case DIVIDE:
        return 7;
    case FLOAT_MULTIPLY_ADD:
        return 3;
    default: /* FLOAT_DIVIDE */
        return 14;
    }
}

/* An instruction whose condition in an `it` block fails. */
enum {
    SKIPPED_CYCLES = 1
};

/* Extra cycles of a single load or store at this address. */
static inline unsigned alignment_cycles(const struct instruction *access, uint32_t address)
{
    if (access->width < 2 || (address & (access->width - 1U)) == 0) {
        return 0;
    }
    return access->width == 4 && (address & 1) ? 2 : 1;
}

/* Extra cycles of a load from flash, which competes with the fetch of `next`. */
static inline unsigned flash_load_cycles(const struct instruction *next)
{
    return next->size == 4;
}

/* Extra cycles of a branch that is taken. */
static inline unsigned refill_cycles(const struct instruction *branch,
                                     const struct instruction *target, uint32_t target_address)
{
    unsigned straddles = target->size == 4 && (target_address & 2);

    switch (branch->jump) {
    case JUMP_MEMORY:
        return 3 + straddles;
    case JUMP_REGISTER:
        return 2 + straddles;
    default:
        return 1 + straddles;
    }
}

#endif
