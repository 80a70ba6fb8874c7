/* Times this library on a board. For development: leave it out of a product. */
#ifndef FALCONET_BENCHMARK_H
#define FALCONET_BENCHMARK_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    FALCONET_BENCHMARK_DONE = 0,
    /* The core has no cycle counter, or it does not run. */
    FALCONET_BENCHMARK_NO_COUNTER = 1,
    /* The self-test or a timed call failed. */
    FALCONET_BENCHMARK_FAILED = 2
} falconet_benchmark_result;

/*
 * Run the self-test, time each operation by the core's cycle counter, and print the cycles beside
 * Falconet's estimates. `print` gets whole lines, each ending in "\n", and never during a timing.
 * Unless the result is FALCONET_BENCHMARK_DONE, the last line says why.
 *
 * Requires: privileged mode, or machine mode; one caller at a time, as the work area is static.
 * Ensures:  the counter is left running, and is never reset.
 * Timing:   interrupts are left as they are, and their time is counted.
 */
falconet_benchmark_result falconet_benchmark(void (*print)(const char *line));

#ifdef __cplusplus
}
#endif

#endif
