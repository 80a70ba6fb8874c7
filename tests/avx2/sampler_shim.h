/* Calls into the AVX2 sampler, and into the portable one. It follows all of a library's sources. */
#define SHIM FALCONET_AVX2_TARGET __attribute__((externally_visible))

static void start_stream(falconet_random *random, const uint8_t seed[64])
{
#ifdef FALCONET_RANDOM_SEED_BYTES
    falconet_random_start(random, seed);
#else
    falconet_shake_start(random);
    falconet_shake_absorb(random, seed, 64);
    falconet_shake_finish(random);
#endif
}

/* The bytes of the stream's first trial. */
SHIM void first_bytes(uint8_t bytes[16], const uint8_t seed[64])
{
    falconet_random random;
    start_stream(&random, seed);
    for (size_t i = 0; i < 16; i++) {
        bytes[i] = (uint8_t)falconet_random_byte(&random);
    }
}

/* Both replace pairs of centres by samples, and return whether the sampler stalled. */
SHIM int sample_portably(double *pairs, const double *inverse_widths, size_t count,
                         const uint8_t seed[64])
{
    falconet_random random;
    falconet_sampler sampler = {&random, 0};
    start_stream(&random, seed);
    for (size_t i = 0; i < 2 * count; i++) {
        pairs[i] = falconet_samplerz(&sampler, pairs[i], inverse_widths[i / 2]);
    }
    return (int)sampler.stalled;
}

SHIM int sample_from_queue(double *pairs, const double *inverse_widths, size_t count,
                           const uint8_t seed[64])
{
    falconet_random random;
    falconet_sampler sampler = {&random, 0};
    trial_queue queue;
    leaf_group leaves;
    start_stream(&random, seed);
    start_queue(&queue, &sampler, count);
    for (size_t i = 0; i < count; i++) {
        describe_leaves(&leaves, _mm256_set1_pd(inverse_widths[i]));
        f64x2_store(pairs + 2 * i, sample_two(&queue, f64x2_load(pairs + 2 * i), &leaves, i % 4));
    }
    return (int)sampler.stalled;
}

/* For eight trials of 16 bytes each: the candidates, then the two bounds. */
SHIM void prepare(double results[24], const uint8_t bytes[128])
{
    const uint16_t at[8] = {0, 16, 32, 48, 64, 80, 96, 112};
    int32_t squares[8];
    int32_t berexp_bytes[8];
    draw_eight_trials(results, squares, berexp_bytes, bytes, at);
    bound_eight_trials(results + 8, results + 16, squares, berexp_bytes);
}

SHIM void log_of_four(double x[4])
{
    f64x4_store(x, f64x4_log(f64x4_load(x)));
}
