/* What a branch costs beyond its own cycles: the refill of the pipeline, or a wrong guess. */
#ifndef BRANCHES_H
#define BRANCHES_H

#include "instruction.h"
#include "pipeline.h"

enum predictor {
    NO_PREDICTOR,
    /* Only the last backward branch that was taken is expected to be taken again. */
    LAST_LOOP,
    /* Each branch has a two-bit counter, and is expected to go where it last went. */
    COUNTERS
};

enum {
    WEAKLY_NOT_TAKEN = 1,
    STRONGLY_TAKEN = 3
};

/* `Branches` in timing/description.py explains the fields; prices.py declares the same layout. */
struct branch_rules {
    uint32_t straddling_target, predictor, mispredicted, early_flags, early_flags_save;
};

struct branches {
    struct branch_rules rules;
    uint32_t run; /* What was learnt in another run is forgotten. */
    const struct instruction *last_loop;
};

static inline void reset_branches(struct branches *branches)
{
    branches->run++;
    branches->last_loop = NULL;
}

static inline bool counters_are_wrong(const struct branches *branches, struct instruction *branch,
                                      bool is_taken, uint32_t target)
{
    struct history *history = &branch->history;

    if (history->run != branches->run) {
        *history = (struct history){.run = branches->run, .counter = WEAKLY_NOT_TAKEN};
    }
    if (branch->jump == JUMP_CONDITIONAL) {
        bool is_expected = history->counter > WEAKLY_NOT_TAKEN;
        history->counter += is_taken ? history->counter < STRONGLY_TAKEN : -(history->counter > 0);
        return is_taken != is_expected;
    }
    bool is_wrong = branch->has_variable_target && history->target != target;
    history->target = target;
    return is_wrong;
}

static inline bool last_loop_is_wrong(struct branches *branches, const struct instruction *branch,
                                      bool is_taken, bool is_backward)
{
    bool is_expected = branch == branches->last_loop;

    if (is_taken && is_backward) {
        branches->last_loop = branch;
    } else if (is_expected) {
        branches->last_loop = NULL;
    }
    return is_taken != is_expected;
}

/* Extra cycles of the `branch` at `from`, now that the core has reached `next`, at `to`. */
static inline unsigned branch_cycles(struct branches *branches, struct pipeline *pipeline,
                                     struct instruction *branch, uint32_t from,
                                     const struct instruction *next, uint32_t to, bool is_taken)
{
    const struct branch_rules *rules = &branches->rules;
    bool is_conditional = branch->jump == JUMP_CONDITIONAL;
    bool is_wrong = false;
    unsigned cycles = 0;

    if (rules->predictor == COUNTERS) {
        is_wrong = counters_are_wrong(branches, branch, is_taken, to);
    } else if (rules->predictor == LAST_LOOP && is_conditional) {
        is_wrong = last_loop_is_wrong(branches, branch, is_taken, to <= from);
    }
    if (is_wrong) {
        /* Flags are ready a cycle after the start of the instruction that sets them. */
        int64_t age = (pipeline->started - pipeline->ready[FLAGS]) / TICKS + 1;
        bool is_early = is_conditional && branch->reads_flags && age >= rules->early_flags;
        cycles += rules->mispredicted - (is_early ? rules->early_flags_save : 0);
    }
    if (is_taken) {
        cycles += branch->price.taken + pipeline->owes_if_taken;
    }
    if (!is_taken && !is_wrong) {
        return 0;
    }
    if (next->size == 4 && (to & 2) != 0) {
        cycles += rules->straddling_target;
    }
    return idle(pipeline, cycles);
}

#endif
