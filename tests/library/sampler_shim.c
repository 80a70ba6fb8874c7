/*
 * Reaches the binary64 sampler inside a built library. Linked with --wrap=falconet_samplerz, it
 * also records every call that the signer makes.
 */
#include "falconet_sampler.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int32_t __real_falconet_samplerz(falconet_sampler *sampler, falconet_f64 centre,
                                 falconet_f64 width);

static uint64_t *next_record;

int32_t __wrap_falconet_samplerz(falconet_sampler *sampler, falconet_f64 centre, falconet_f64 width)
{
    int32_t z = __real_falconet_samplerz(sampler, centre, width);
    *next_record++ = falconet_f64_bits(centre);
    *next_record++ = falconet_f64_bits(width);
    *next_record++ = (uint64_t)(int64_t)z;
    return z;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

int falconet_record_into(uint64_t *records)
{
    next_record = records;
    return 0;
}

/* Fill in each record's sample, from a seed or from the very bytes given. Returns the offset. */
int falconet_sample_records(uint64_t *records, size_t count, int seeded, const uint8_t *bytes,
                            size_t length)
{
    falconet_random random;
    falconet_sampler sampler = {&random, 0};
    memset(&random, 0, sizeof random);
#ifdef FALCONET_RANDOM_SEED_BYTES
    if (seeded) {
        falconet_random_start(&random, bytes);
    } else {
        memcpy(random.buffer, bytes, length);
    }
#else
    falconet_shake_absorb(&random, bytes, length);
    if (seeded) {
        falconet_shake_finish(&random);
    }
    random.offset = 0;
#endif
    next_record = records;
    while (count-- > 0) {
        __wrap_falconet_samplerz(&sampler, falconet_f64_from_bits(next_record[0]),
                                 falconet_f64_from_bits(next_record[1]));
    }
    return (int)random.offset;
}
