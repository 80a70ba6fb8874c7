/* Makes one call on the host, and measures its time and its stack. Not part of any library. */
#define _POSIX_C_SOURCE 199309L /* NOLINT: the name is POSIX's */

#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define PAINTED_WORDS 65536
#define PAINT UINT32_C(0xC5A3E917)

/* Every call of the library takes at most ten pointers and sizes, and may be given spare ones. */
typedef int (*probed_function)(size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t,
                               size_t, size_t);

int probe_call(probed_function function, const size_t words[10], uint64_t results[2]);
__attribute__((visibility("default"))) int probe_hide_avx2(int hidden);

#if defined(__x86_64__)
/* What __builtin_cpu_supports reads. Each shared object has its own; the layout is fixed by ABI. */
#define AVX2_IN_CPU_MODEL "$10, __cpu_model+12(%%rip)"

/* Make the library beside this probe see a CPU without AVX2, or the real one. 1 if that has AVX2.
 */
int probe_hide_avx2(int hidden)
{
    static int has_avx2;
    has_avx2 |= __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    if (hidden) {
        __asm__ volatile("btrl " AVX2_IN_CPU_MODEL : : : "cc", "memory");
    } else if (has_avx2) {
        __asm__ volatile("btsl " AVX2_IN_CPU_MODEL : : : "cc", "memory");
    }
    return has_avx2;
}
#else
int probe_hide_avx2(int hidden)
{
    (void)hidden;
    return 0;
}
#endif

/* With `paint`, mark the stack below the caller. Without, say how many bytes lost the mark. */
__attribute__((noinline)) static size_t visit_stack(int paint)
{
    uint32_t area[PAINTED_WORDS];
    volatile uint32_t *words = area;
    /* Makes the compiler assume that the words have been set. */
    __asm__ volatile("" : "+r"(words) : : "memory");
    size_t untouched = 0;
    for (size_t i = 0; paint && i < PAINTED_WORDS; i++) {
        words[i] = PAINT;
    }
    while (untouched < PAINTED_WORDS && words[untouched] == PAINT) { /* NOLINT: set on purpose */
        untouched++;
    }
    return (PAINTED_WORDS - untouched) * sizeof *words;
}

static uint64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

/* Ensures: results holds the nanoseconds, then the bytes of stack. */
int probe_call(probed_function function, const size_t words[10], uint64_t results[2])
{
    static volatile const int paint = 1; /*
                                          * Called through a pointer, so that painting and counting
                                          * run the very same code.
                                          */
    visit_stack(paint);
    uint64_t start = nanoseconds();
    int value = function(words[0], words[1], words[2], words[3], words[4], words[5], words[6],
                         words[7], words[8], words[9]);
    results[0] = nanoseconds() - start;
    results[1] = visit_stack(!paint);
    return value;
}
