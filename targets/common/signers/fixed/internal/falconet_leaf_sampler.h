/* Where an attempt gets its samples: from the library's own sampler. */
#ifndef FALCONET_LEAF_SAMPLER_H
#define FALCONET_LEAF_SAMPLER_H

#include "falconet.h"
#include "falconet_fixed_sampler.h"

typedef falconet_fixed_sampler falconet_leaf_sampler;

/* Its place in falconet_fixed_ffsampling_state, for the assembly. */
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
