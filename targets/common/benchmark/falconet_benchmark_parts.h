/* What the files of the benchmark share. */
#ifndef FALCONET_BENCHMARK_PARTS_H
#define FALCONET_BENCHMARK_PARTS_H

#include "falconet.h"

/* Turn the cycle counter on. Returns whether it then runs. */
int falconet_counter_start(void);

int falconet_counter_runs(void);

/* The count modulo 2^32. Requires: falconet_counter_start returned 1. */
uint32_t falconet_counter_read(void);

/* A line of a table, in the making. What does not fit is dropped. */
typedef struct {
    void (*print)(const char *line);
    size_t length;
    char text[96];
} falconet_line;

void falconet_line_add(falconet_line *line, const char *text);

/* In decimal, with at least so many digits. */
void falconet_line_add_number(falconet_line *line, uint32_t value, size_t digits);

/* Move all that was added since `start` to the right, so that it ends at column `end`. */
void falconet_line_align(falconet_line *line, size_t start, size_t end);

/* Print the line, and begin another. */
void falconet_line_end(falconet_line *line);

/* `call` makes the call of this number, from 0 to runs - 1. An `estimate` of 0 is none. */
typedef struct {
    const char *name;
    falconet_status (*call)(uint32_t run, falconet_self_test_work *work);
    uint32_t runs;
    uint32_t estimate;
} falconet_timed_operation;

extern const falconet_timed_operation falconet_timed_keygen;
extern const falconet_timed_operation falconet_timed_sign;
extern const falconet_timed_operation falconet_timed_verify;

/* Print the table of double-precision instructions. Returns 0 if the counter stopped. */
int falconet_time_doubles(falconet_line *line);

#endif
