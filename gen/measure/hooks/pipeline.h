/*
 * An in-order core at zero wait states. It holds no core's numbers: each instruction brings its
 * price, which timing/price.py takes from the core's description.
 *
 * timing/pipeline.py does the same for the builder.
 */
#ifndef PIPELINE_H
#define PIPELINE_H

#include <stdbool.h>
#include <stdint.h>

enum {
    TICKS = 2, /* In a cycle. */
    FLAGS = 64,
    SLOTS = FLAGS + 1,
    MOST_READS = 8,
    MOST_WRITES = 6,
    NO_BANK = 2,
    /* More ticks than any result takes. */
    LONG_AGO = 1 << 10
};

struct use {
    uint8_t slot;
    int8_t time;
};

/* timing/price.py explains the fields; prices.py declares the same layout. */
struct price {
    uint32_t results, address_registers;
    uint16_t unpaired_as_first, unpaired_as_second;
    uint8_t overlaps_as_first, overlaps_as_second, overlaps_if_dependent, overlaps_if_taken;
    uint8_t cycles, early_slots, banked, taken, unaligned, odd_word;
    uint8_t read_count, write_count;
    struct use reads[MOST_READS], writes[MOST_WRITES];
};

/* Times are in ticks. A wait for memory holds the whole pipeline, and so does not count here. */
struct pipeline {
    int64_t started, free; /* When the last instruction started, and when the core is free. */
    int64_t ready[SLOTS];
    const struct price *previous;
    bool dual_issue;
    bool has_room;      /* For a second instruction beside the last. */
    bool owes_if_taken; /* The last overlapped the one before, but not if it branches. */
    uint8_t bank;
};

static const struct price NO_PRICE;

static inline void reset_pipeline(struct pipeline *pipeline)
{
    pipeline->started = pipeline->free += LONG_AGO;
    pipeline->previous = &NO_PRICE;
    pipeline->has_room = pipeline->owes_if_taken = false;
    pipeline->bank = NO_BANK;
}

static inline int64_t inputs_ready(const struct pipeline *pipeline, const struct price *price)
{
    int64_t ready = 0;

    for (unsigned i = 0; i < price->read_count; i++) {
        int64_t time = pipeline->ready[price->reads[i].slot] - price->reads[i].time;
        ready = time > ready ? time : ready;
    }
    return ready;
}

static inline bool overlaps_previous(struct pipeline *pipeline, const struct price *price)
{
    const struct price *previous = pipeline->previous;
    bool is_dependent = (previous->results & price->address_registers) != 0;
    unsigned found = previous->overlaps_as_first &
                     (is_dependent ? price->overlaps_if_dependent : price->overlaps_as_second);

    pipeline->owes_if_taken = found != 0 && (found & price->overlaps_if_taken) == 0;
    return found != 0;
}

static unsigned issue_in_full(struct pipeline *pipeline, const struct price *price, unsigned bank)
{
    int64_t inputs = inputs_ready(pipeline, price);
    int64_t was_free = pipeline->free;
    bool is_second = pipeline->has_room && inputs <= pipeline->started &&
                     (pipeline->previous->unpaired_as_first & price->unpaired_as_second) == 0 &&
                     (bank == NO_BANK || bank != pipeline->bank);
    int64_t start = is_second           ? pipeline->started
                    : inputs > was_free ? inputs + inputs % TICKS
                                        : was_free;
    int64_t head_start = price->early_slots > is_second && inputs + TICKS <= start ? TICKS : 0;
    int64_t end = start + (int64_t)TICKS * price->cycles;

    for (unsigned i = 0; i < price->write_count; i++) {
        struct use write = price->writes[i];
        pipeline->ready[write.slot] = start + write.time - (write.slot == FLAGS ? 0 : head_start);
    }
    unsigned saved = overlaps_previous(pipeline, price);
    pipeline->started = start;
    pipeline->free = end > was_free ? end : was_free;
    pipeline->has_room = pipeline->dual_issue && !is_second;
    pipeline->previous = price;
    pipeline->bank = (uint8_t)bank;
    return (unsigned)(pipeline->free - was_free) / TICKS - saved;
}

/* Returns the cycles that this instruction adds. `bank` is bit 2 of its address, or NO_BANK. */
static inline unsigned issue(struct pipeline *pipeline, const struct price *price, unsigned bank)
{
    if (pipeline->dual_issue ||
        (price->read_count | price->overlaps_as_second | price->early_slots) != 0) {
        return issue_in_full(pipeline, price, bank);
    }
    /* Most instructions neither wait nor overlap, and this is the same for them, but quicker. */
    for (unsigned i = 0; i < price->write_count; i++) {
        pipeline->ready[price->writes[i].slot] = pipeline->free + price->writes[i].time;
    }
    pipeline->started = pipeline->free;
    pipeline->free += (int64_t)TICKS * price->cycles;
    pipeline->previous = price;
    pipeline->owes_if_taken = false;
    return price->cycles;
}

/* Nothing starts for `cycles`, nor beside the last instruction. Results under way still arrive. */
static inline unsigned idle(struct pipeline *pipeline, unsigned cycles)
{
    pipeline->free += (int64_t)TICKS * cycles;
    pipeline->has_room = false;
    return cycles;
}

/* Extra cycles of a single load or store of `width` bytes at this address. */
static inline unsigned alignment_cycles(const struct price *price, unsigned width, uint32_t address)
{
    if (width < 2 || (address & (width - 1U)) == 0) {
        return 0;
    }
    return width == 4 && (address & 1) ? price->odd_word : price->unaligned;
}

#endif
