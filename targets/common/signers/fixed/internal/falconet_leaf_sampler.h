/* SamplerZ from the library itself, behind the same calls as an external sampler. */
#ifndef FALCONET_LEAF_SAMPLER_H
#define FALCONET_LEAF_SAMPLER_H

#include "falconet.h"
#include "falconet_fixed_sampler.h"

typedef falconet_fixed_sampler falconet_leaf_sampler;

/* The sampler's offset in falconet_fixed_ffsampling_state. The assembly relies on it. */
#define FALCONET_LEAF_SAMPLER_AT 20

FALCONET_INLINE falconet_status falconet_leaf_sampler_start(falconet_leaf_sampler *sampler,
                                                            falconet_random *random)
{
    sampler->random = random;
    sampler->stalled = 0;
    return FALCONET_OK;
}

FALCONET_INLINE falconet_status falconet_leaf_sampler_end(const falconet_leaf_sampler *sampler)
{
    return sampler->stalled ? FALCONET_ERROR_SAMPLER : FALCONET_OK;
}

#endif
