/* One decoded instruction. isa/instruction.py explains the fields; timing.py fills them in. */
#ifndef INSTRUCTION_H
#define INSTRUCTION_H

#include <stdbool.h>
#include <stdint.h>

enum {
    NO_REGISTER = 32
};

enum kind {
    ALU,
    MOVE_PAIR,
    LOAD,
    STORE,
    LOAD_MANY,
    STORE_MANY,
    IF_THEN,
    DIVIDE,
    FLOAT_MULTIPLY_ADD,
    FLOAT_DIVIDE,
    MULTIPLY,
    LONG_MULTIPLY
};

enum jump {
    JUMP_NONE,
    JUMP_CONDITIONAL,
    JUMP_DIRECT,
    JUMP_REGISTER,
    JUMP_MEMORY
};

struct instruction {
    uint32_t function; /* Its row in the profile. */
    int32_t offset;
    uint32_t results;
    uint32_t sources;
    uint8_t size; /* 0 until decoded. */
    uint8_t kind;
    uint8_t jump;
    uint8_t count;
    uint8_t width;
    uint8_t base;
    uint8_t index;
    uint8_t shift;
    bool links;
    bool writes_back;
    bool needs_alignment;
    bool moves_sp;
    bool starts_function;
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
