/*
 * Turns the fixed-point signer into its overflow-checking build, and records the sampler's calls.
 * It is included after the real definitions, and before all their users.
 */
#include "falconet_fixed_ffsampling.h"

__extension__ typedef __int128 watch_wide;

struct {
    /* Results beyond 64 bits: all of them, and those that state->length had not announced. */
    uint64_t overflows, silent_overflows;
    /* The largest part of a target that was split, as held. */
    uint64_t largest_target;
    /* state->length before the latest sample. */
    uint64_t length;
    uint64_t calls, scripted;
    uint64_t centre[2 * FALCONET_N], kappa[2 * FALCONET_N];
    int64_t sample[2 * FALCONET_N];
    /* If `scripted`, each sample misses its centre by about this much. */
    double script[2 * FALCONET_N];
} watch;

static int watch_announced;

static falconet_fixed watched(watch_wide exact, falconet_fixed held)
{
    if (exact != (int64_t)held) {
        watch.overflows++;
        watch.silent_overflows += !watch_announced;
    }
    return held;
}

#define WIDE(a) ((watch_wide)(int64_t)(a))

static falconet_digits watched_digits(falconet_fixed a)
{
    falconet_digits digits = falconet_fixed_digits(a);
    (void)watched(WIDE(digits.high) * (INT64_C(1) << 32) + digits.low, a);
    return digits;
}

static int32_t watched_sample(falconet_fixed_sampler *sampler, falconet_fixed_gaussian *gaussian)
{
    uint64_t centre = gaussian->centre;
    size_t call = watch.calls++ % (2 * FALCONET_N);
    int32_t z = falconet_fixed_samplerz(sampler, gaussian);
    if (watch.scripted) {
        z = (int32_t)(centre * 0x1p-64 - watch.script[call] + 64.5) - 64;
    }
    char *state = (char *)sampler - offsetof(falconet_fixed_ffsampling_state, sampler);
    watch.length = ((falconet_fixed_ffsampling_state *)state)->length;
    watch_announced = watch.length > FALCONET_FIXED_LENGTH_LIMIT;
    watch.centre[call] = centre;
    watch.kappa[call] = gaussian->kappa;
    watch.sample[call] = z;
    return z;
}

static void watched_split(falconet_fixed *t, size_t half)
{
    for (size_t i = 0; i < 4 * half; i++) {
        uint64_t size = (int64_t)t[i] < 0 ? -t[i] : t[i];
        watch.largest_target = size > watch.largest_target ? size : watch.largest_target;
    }
    falconet_fixed_splitfft(t, half);
}

#define falconet_fixed_add(a, b) watched(WIDE(a) + WIDE(b), falconet_fixed_add(a, b))
#define falconet_fixed_sub(a, b) watched(WIDE(a) - WIDE(b), falconet_fixed_sub(a, b))
#define falconet_fixed_up(a, n) watched(WIDE(a) * (INT64_C(1) << (n)), falconet_fixed_up(a, n))
#define falconet_fixed_raise(a, n)                                                                 \
    watched(WIDE(a) * (INT64_C(1) << (n)), falconet_fixed_raise(a, n))
#define falconet_fixed_of(i, unit) watched(WIDE(i) * (unit), falconet_fixed_of(i, unit))
#define falconet_fixed_scaled_product(a, b, shift)                                                 \
    watched(((WIDE(a) * WIDE(b) >> ((shift)-1)) + 1) >> 1,                                         \
            falconet_fixed_scaled_product(a, b, shift))
#define falconet_fixed_digits watched_digits
#define falconet_fixed_samplerz watched_sample
