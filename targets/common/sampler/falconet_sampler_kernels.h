/*
 * The two steps of a SamplerZ trial that both signers do in integers.
 *
 * Timing:   no branch or address depends on an argument.
 */
#ifndef FALCONET_SAMPLER_KERNELS_H
#define FALCONET_SAMPLER_KERNELS_H

#include <stdint.h>

/*
 * BaseSampler (Falcon specification, Algorithm 12): z0, the number of entries of the table RCDT
 * that exceed u = low + 2^32 middle + 2^64 high.
 *
 * Differs:  The caller draws u, so that this kernel serves both schemes' random streams. FN-DSA has
 *           its own table.
 * Requires: u has no more bits than the table (72 for Falcon, 79 for FN-DSA).
 */
uint32_t falconet_basesampler(uint32_t low, uint32_t middle, uint32_t high);

/*
 * ApproxExp (Falcon specification, Algorithm 13): about 2^63 ccs e^-r, by the FACCT polynomial.
 * rho = 2^64 r for r in [0, ln 2], and kappa = 2^64 ccs. Any other arguments give the same integer
 * recurrence, modulo 2^64.
 *
 * Differs:  The arguments are already integers, and are scaled by 2^64 in place of 2^63. Each
 *           product's shift by 63 bits thus becomes taking its high 64 bits, which needs no shift.
 */
uint64_t falconet_approxexp(uint64_t rho, uint64_t kappa);

#endif
