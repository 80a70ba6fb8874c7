/* One decoded instruction. timing/facts.py explains the fields; prices.py fills them in. */
#ifndef INSTRUCTION_H
#define INSTRUCTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "pipeline.h"

enum {
    NO_REGISTER = 32
};

enum jump {
    JUMP_NONE,
    JUMP_CONDITIONAL,
    JUMP_DIRECT,
    JUMP_REGISTER,
    JUMP_MEMORY
};

/* What a predictor remembers of a branch. */
struct history {
    uint32_t run, target, counter;
};

struct instruction {
    uint32_t function; /* Its row in the profile. */
    int32_t offset;
    uint8_t size; /* 0 until decoded. */
    uint8_t jump;
    uint8_t count;
    uint8_t width;
    uint8_t base;
    uint8_t index;
    uint8_t shift;
    bool links;
    bool needs_alignment;
    bool moves_sp;
    bool starts_function;
    bool is_if_then;
    bool is_single_load;
    bool reads_flags;
    bool has_variable_target;
    struct price price;
    struct history history;
};

static inline bool accesses_memory(const struct instruction *instruction)
{
    return instruction->base != NO_REGISTER;
}

static inline unsigned access_bytes(const struct instruction *access)
{
    return access->width != 0 ? access->width : 4U * access->count;
}

#endif
