/* The cycle counter of machine mode. A core without mcycle traps on the first read. */
#include "falconet_benchmark_parts.h"
#include "falconet_csr.h"

uint32_t falconet_counter_read(void)
{
    uint32_t cycles;
    FALCONET_CSR_READ(FALCONET_MCYCLE, cycles);
    return cycles;
}

int falconet_counter_runs(void)
{
    const uint32_t first = falconet_counter_read();
    return falconet_counter_read() != first;
}

/* Not every core has mcountinhibit, so a counter that it stops is left for the firmware to start.
 */
int falconet_counter_start(void)
{
    return falconet_counter_runs();
}
