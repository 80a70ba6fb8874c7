/* SamplerZ, the Gaussian sampler over the integers, without floating point. */
#ifndef FALCONET_FIXED_SAMPLER_H
#define FALCONET_FIXED_SAMPLER_H

#include "falconet_fixed_kernels.h"
#include "falconet_random.h"

typedef struct {
    falconet_random *random;
    /* Set when a sample found no trial to accept. What it returned must then not be used. */
    uint32_t stalled;
} falconet_fixed_sampler;

/* Set the width sigma, by kappa = 2^64 sigma_min/sigma. Requires: sigma <= sigma_max. */
FALCONET_INLINE void falconet_fixed_set_width(falconet_fixed_gaussian *gaussian, uint64_t kappa)
{
    gaussian->kappa = kappa;
    gaussian->slope = falconet_fixed_high(kappa, FALCONET_FIXED_SLOPE_FACTOR);
}

/*
 * Ensures: a result from -18 to 19.
 * Timing:  reveals the trials' verdicts, whose law depends on neither centre, width nor result.
 */
int32_t falconet_fixed_samplerz(falconet_fixed_sampler *sampler, falconet_fixed_gaussian *gaussian);

#endif
