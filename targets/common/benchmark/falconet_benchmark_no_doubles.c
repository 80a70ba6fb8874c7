/* Stands in for the table of double-precision instructions, which plain C cannot time. */
#include "falconet_benchmark_parts.h"

int falconet_time_doubles(falconet_line *line)
{
    line->print("Timing the FPU needs GCC or clang, and an export without --c-only.\n");
    return 1;
}
