/* The cycle counter of the Data Watchpoint and Trace unit. */
#include "falconet_benchmark_parts.h"
#include "falconet_dwt.h"

/* Armv7-M and Armv8-M Mainline. Elsewhere these addresses mean something else, or nothing. */
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && __ARM_ARCH_ISA_THUMB == 2

#define DEBUG_CONTROL UINT32_C(0xE000EDFC)   /* DEMCR */
#define TRACE_ENABLED (UINT32_C(1) << 24)    /* TRCENA */
#define COUNTER_CONTROL UINT32_C(0xE0001000) /* DWT_CTRL */
#define COUNTER_ENABLED UINT32_C(1)          /* CYCCNTENA */
#define COUNTER_ABSENT (UINT32_C(1) << 25)   /* NOCYCCNT */
#define LOCK_ACCESS UINT32_C(0xE0001FB0)     /* DWT_LAR */
#define LOCK_KEY UINT32_C(0xC5ACCE55)
#define LOCK_STATUS UINT32_C(0xE0001FB4) /* DWT_LSR */
#define LOCK_PRESENT UINT32_C(1)

/* A write takes a few cycles to reach the unit. */
#define MOST_READS 64

static volatile uint32_t *debug_register(uintptr_t address)
{
    return (volatile uint32_t *)address; /* NOLINT(performance-no-int-to-ptr) */
}

uint32_t falconet_counter_read(void)
{
    return *debug_register(FALCONET_CYCLE_COUNTER);
}

int falconet_counter_runs(void)
{
    const uint32_t first = falconet_counter_read();
    for (int i = 0; i < MOST_READS; i++) {
        if (falconet_counter_read() != first) {
            return 1;
        }
    }
    return 0;
}

int falconet_counter_start(void)
{
    *debug_register(DEBUG_CONTROL) |= TRACE_ENABLED;
    /* The Cortex-M7 ignores a program's writes to the unit until it gets the key. */
    if (*debug_register(LOCK_STATUS) & LOCK_PRESENT) {
        *debug_register(LOCK_ACCESS) = LOCK_KEY;
    }
    if (*debug_register(COUNTER_CONTROL) & COUNTER_ABSENT) {
        return 0;
    }
    *debug_register(COUNTER_CONTROL) |= COUNTER_ENABLED;
    return falconet_counter_runs();
}

#else

uint32_t falconet_counter_read(void)
{
    return 0;
}

int falconet_counter_runs(void)
{
    return 0;
}

int falconet_counter_start(void)
{
    return 0;
}

#endif
