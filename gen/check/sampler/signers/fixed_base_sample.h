/* How the probe reaches BaseSampler in the fixed-point signer, or in its stand-in sampler. */
#include "falconet_fixed_sampler.h"

/* A kernel may have BaseSampler inside its trial, so this goes through a whole one, with b = 0. */
static uint32_t probe_base_sample(const uint32_t u[3])
{
#ifdef FALCONET_RANDOM_SEED_BYTES
    const uint32_t words[3] = {u[0], u[1], u[2]};
#else
    const uint32_t words[3] = {u[0] << 1, u[1] << 1 | u[0] >> 31, u[2] << 1 | u[1] >> 31};
#endif
    uint8_t bytes[FALCONET_TRIAL_BYTES];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (uint8_t)(words[i / 4] >> 8 * (i % 4));
    }
    falconet_fixed_gaussian gaussian;
    gaussian.centre = 0;
    falconet_fixed_set_width(&gaussian, UINT64_MAX);
    (void)falconet_fixed_candidate(&gaussian, bytes);
    return (uint32_t)-gaussian.z;
}
