/*
 * The two integer steps of a sampler trial.
 *
 * Timing: no branch or address depends on an argument.
 */
#ifndef FALCONET_SAMPLER_KERNELS_H
#define FALCONET_SAMPLER_KERNELS_H

#include <stdint.h>

/*
 * How many entries of the scheme's base table exceed low + 2^32 middle + 2^64 high.
 *
 * Requires: that number has no more bits than the table (72 for Falcon, 79 for FN-DSA).
 */
uint32_t falconet_basesampler(uint32_t low, uint32_t middle, uint32_t high);

/*
 * About 2^63 k e^-r, by the FACCT polynomial in integers. rho = 2^64 r for r in [0, ln 2], and
 * kappa = 2^64 k. Any other arguments give the same integer recurrence, modulo 2^64.
 */
uint64_t falconet_approxexp(uint64_t rho, uint64_t kappa);

#endif
