/*
 * How long a core waits for its memory: see "Memory" in docs/timing-model.md.
 *
 * Times are cycles since the start of the run. A read that starts at t with no wait states is
 * ready at t, since the core's own rules already pay for the cycle that it takes.
 */
#ifndef MEMORY_H
#define MEMORY_H

#include "cache.h"

enum {
    PAGE_BITS = 10,
    QUEUE = 4, /* More than any core's `words_ahead`, and the word that it executes. */
    SYSTEM_BUS_FETCH_CYCLES = 2
};

#define SYSTEM_BUS_START UINT32_C(0x20000000)
#define NO_READ UINT32_MAX

/* memory.py declares the same layout. */
struct layout {
    uint32_t wait_states, read_bytes, prefetch, ram_on_system_bus, shares_cache;
    struct geometry code_cache, data_cache;
};

struct memory {
    struct layout layout;
    unsigned read_shift;
    uint64_t now;

    /* The core's fetches. */
    uint32_t words_ahead;
    bool has_branched;
    bool on_system_bus;
    uint32_t last_word;      /* The last that it has asked for: an address over 4. */
    uint64_t arrival[QUEUE]; /* Of that word and those before it, by their number modulo QUEUE. */

    /* The flash interface. */
    uint32_t current, prefetched; /* The reads in its two buffers. */
    uint64_t prefetch_ready, flash_free;
    struct cache code, data;

    bool flash_pages[1 << (32 - PAGE_BITS)];
};

static inline uint64_t later(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

static inline bool is_flash(const struct memory *memory, uint32_t address)
{
    return memory->flash_pages[address >> PAGE_BITS];
}

static inline uint64_t *arrival_of(struct memory *memory, uint32_t word)
{
    return &memory->arrival[word % QUEUE];
}

static inline void reset_memory(struct memory *memory)
{
    const struct layout *layout = &memory->layout;

    memory->read_shift = (unsigned)__builtin_ctz(layout->read_bytes);
    memory->has_branched = true;
    memory->current = memory->prefetched = NO_READ;
    memory->flash_free = memory->now;
    for (uint32_t word = 0; word < QUEUE; word++) {
        memory->arrival[word] = memory->now;
    }
    empty_cache(&memory->code, layout->code_cache, layout->read_bytes);
    empty_cache(&memory->data, layout->data_cache, layout->read_bytes);
}

/* Flash does one read at a time, and finishes each that it has begun. Returns when it is ready. */
static inline uint64_t read_flash(struct memory *memory, uint64_t asked)
{
    uint64_t ready = later(asked, memory->flash_free) + memory->layout.wait_states;

    memory->flash_free = ready + 1;
    return ready;
}

/* When the flash interface has this code ready. */
static inline uint64_t fetch_from_flash(struct memory *memory, uint32_t address, uint64_t asked)
{
    uint32_t read = address >> memory->read_shift;
    uint64_t ready = asked;

    if (read == memory->current) {
        return ready;
    }
    bool is_cached = holds(&memory->code, read);
    if (!is_cached) {
        ready = read == memory->prefetched ? later(asked, memory->prefetch_ready)
                                           : read_flash(memory, asked);
    }
    /* What the prefetcher brought in time was no miss, and does not enter the cache. */
    if (is_cached || ready != asked) {
        keep(&memory->code, read);
    }
    memory->current = read;
    if (memory->layout.prefetch && read + 1 != memory->prefetched &&
        !holds(&memory->code, read + 1)) {
        memory->prefetched = read + 1;
        memory->prefetch_ready = read_flash(memory, ready);
    }
    return ready;
}

/* The core asks for its next word, at the time `asked`. Returns when it arrives. */
static inline uint64_t fetch_word(struct memory *memory, uint64_t asked)
{
    uint32_t address = 4 * ++memory->last_word;
    uint64_t ready = asked;

    if (memory->on_system_bus) {
        ready += SYSTEM_BUS_FETCH_CYCLES - 1;
    } else if (memory->layout.wait_states != 0 && is_flash(memory, address)) {
        ready = fetch_from_flash(memory, address, asked);
    }
    *arrival_of(memory, memory->last_word) = ready;
    return ready;
}

/* Fetch from a branch target as far as the word `needed`. The core's rules pay for the refill. */
static inline void restart_fetching(struct memory *memory, uint32_t address, uint32_t needed)
{
    /* A fetch that is under way must end first. The core drops one that it has not begun. */
    uint64_t asked = *arrival_of(memory, memory->last_word - 1);
    if (asked <= memory->now) {
        asked = later(memory->now, *arrival_of(memory, memory->last_word));
    }
    memory->has_branched = false;
    memory->on_system_bus = memory->layout.ram_on_system_bus && address >= SYSTEM_BUS_START;
    memory->last_word = address / 4 - 1;
    while (memory->last_word != needed) {
        asked = fetch_word(memory, asked);
    }
}

/* A core that does not fetch ahead of a miss waits for all of it. */
static inline unsigned miss_stall(struct memory *memory, uint32_t address, unsigned size)
{
    if (!is_flash(memory, address)) {
        return 0;
    }
    uint64_t ready = fetch_from_flash(memory, address, memory->now);
    return (unsigned)(fetch_from_flash(memory, address + size - 1, ready) - memory->now);
}

/* Extra cycles until the instruction at `address` is there to execute. */
static inline unsigned fetch_stall(struct memory *memory, uint32_t address, unsigned size)
{
    uint32_t needed = (address + size - 1) / 4;

    if (memory->words_ahead == 0) {
        return miss_stall(memory, address, size);
    }
    if (memory->has_branched || memory->last_word - needed > memory->words_ahead) {
        restart_fetching(memory, address, needed);
    }
    uint64_t start = later(memory->now, *arrival_of(memory, needed));
    while (memory->last_word != needed + memory->words_ahead) {
        fetch_word(memory, later(start, *arrival_of(memory, memory->last_word)) + 1);
    }
    return (unsigned)(start - memory->now);
}

/* Extra cycles of a load of `bytes` from flash. */
static inline unsigned load_stall(struct memory *memory, uint32_t address, unsigned bytes)
{
    if (memory->layout.wait_states == 0) {
        return 0;
    }
    struct cache *cache = memory->layout.shares_cache ? &memory->code : &memory->data;
    /* Without a cache, nothing holds the rest of a read for the next word. */
    unsigned shift = cache->lines != 0 ? memory->read_shift : 2;
    uint64_t stall = 0;

    for (uint32_t read = address >> shift; read <= (address + bytes - 1) >> shift; read++) {
        uint64_t asked = memory->now + stall + read - (address >> shift);
        if (!holds(cache, read)) {
            stall += read_flash(memory, asked) - asked;
        }
        keep(cache, read);
    }
    return (unsigned)stall;
}

/* Data goes first on the system bus: a fetch that would meet these words waits for them. */
static inline void occupy_system_bus(struct memory *memory, unsigned words)
{
    uint64_t delay = 0;

    if (!memory->on_system_bus) {
        return;
    }
    for (uint32_t word = memory->last_word + 1 - memory->words_ahead; word <= memory->last_word;
         word++) {
        uint64_t *arrival = arrival_of(memory, word);
        if (delay == 0 && *arrival > memory->now && *arrival <= memory->now + words) {
            delay = memory->now + words + 1 - *arrival;
        }
        *arrival += delay;
    }
}

#endif
