/* Python acts on Ctrl-C only while it runs, so a hook calls it several times a second. */
#ifndef HEARTBEAT_H
#define HEARTBEAT_H

#include <stdbool.h>
#include <stdint.h>

enum {
    INSTRUCTIONS_PER_BEAT = 1 << 23
};

struct heartbeat {
    void (*beat)(void);
    uint64_t next; /* Set it to 0 whenever the count or the limit is set anew. */
};

static inline bool is_over_limit(struct heartbeat *heartbeat, uint64_t executed, uint64_t limit)
{
    if (executed <= heartbeat->next) {
        return false;
    }
    if (executed > limit) {
        return true;
    }
    heartbeat->beat();
    heartbeat->next =
        limit - executed < INSTRUCTIONS_PER_BEAT ? limit : executed + INSTRUCTIONS_PER_BEAT;
    return false;
}

#endif
