/* SamplerZ, the Gaussian sampler over the integers of Howe, Prest, Ricosset and Rossi. */
#ifndef FALCONET_SAMPLER_H
#define FALCONET_SAMPLER_H

#include "falconet_binary64.h"
#include "falconet_random.h"

typedef struct {
    falconet_random *random;
    /* Set when a sample found no trial to accept. What it returned must then not be used. */
    uint32_t stalled;
} falconet_sampler;

/*
 * Requires: 1/inverse_width in [sigma_min, sigma_max], and |centre| < 2^30.
 * Timing:   reveals the trials' verdicts, whose law depends on neither centre, width nor result.
 */
int32_t falconet_samplerz(falconet_sampler *sampler, falconet_f64 centre,
                          falconet_f64 inverse_width);

#endif
