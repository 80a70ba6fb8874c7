/* SamplerZ, the Gaussian sampler over the integers of Howe, Prest, Ricosset and Rossi. */
#ifndef FALCONET_SAMPLER_H
#define FALCONET_SAMPLER_H

#include "falconet_binary64.h"
#include "falconet_random.h"

typedef struct {
    falconet_random *random;
    /*
     * Set once all FALCONET_MOST_TRIALS trials of a sample were rejected. No result is valid then.
     */
    uint32_t stalled;
} falconet_sampler;

/*
 * SamplerZ (Falcon specification, Algorithm 15), with mu = centre and sigma' = 1/inverse_width.
 *
 * Differs:  It takes 1/sigma', which saves its divisions. The loop is bounded.
 * Requires: 1/inverse_width in [sigma_min, sigma_max], and |centre| < 2^30.
 * Timing:   declassifies whether each trial is accepted. The distribution of those verdicts depends
 *           on neither centre, width nor result.
 */
int32_t falconet_samplerz(falconet_sampler *sampler, falconet_f64 centre,
                          falconet_f64 inverse_width);

#endif
