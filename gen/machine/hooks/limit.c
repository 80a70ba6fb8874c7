/* Counts instructions a block at a time, to end a run that would never end by itself. */
#include <unicorn/unicorn.h>

#include "heartbeat.h"

enum {
    SLOTS = 4096,
    LARGEST_BLOCK = 4096
};

/* limit.py declares the same layout. */
struct counter {
    uint64_t limit, executed;
    struct heartbeat heartbeat;
    /* An instruction takes sizes[code[size_byte]] bytes. */
    uint64_t size_byte;
    uint8_t sizes[256];
    struct block {
        uint32_t address;
        uint16_t size, instructions;
    } seen[SLOTS];
};

static uint16_t count_instructions(const struct counter *counter, uc_engine *engine,
                                   uint64_t address, uint32_t size)
{
    uint8_t code[LARGEST_BLOCK];
    uint16_t count = 0;

    if (size > sizeof code || uc_mem_read(engine, address, code, size)) {
        return 1;
    }
    for (uint32_t at = 0; at + 1 < size; at += counter->sizes[code[at + counter->size_byte]]) {
        count++;
    }
    return count;
}

static void on_block(uc_engine *engine, uint64_t address, uint32_t size, void *context)
{
    struct counter *counter = context;
    struct block *block = &counter->seen[address / 2 % SLOTS];

    if (block->address != address || block->size != size) {
        *block = (struct block){(uint32_t)address, (uint16_t)size,
                                count_instructions(counter, engine, address, size)};
    }
    counter->executed += block->instructions;
    if (is_over_limit(&counter->heartbeat, counter->executed, counter->limit)) {
        uc_emu_stop(engine);
    }
}

uc_err counter_attach(uc_engine *engine, struct counter *counter)
{
    uc_hook hook = 0;

    return uc_hook_add(engine, &hook, UC_HOOK_BLOCK, (void *)on_block, counter, 1, 0);
}
