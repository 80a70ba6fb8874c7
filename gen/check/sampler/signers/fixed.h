/* How the probe draws one sample from the fixed-point signer. */
#include "falconet_fixed_sampler.h"
#include "fixed_base_sample.h"

/* 0 if the sampler gave up. */
static int probe_one_sample(int32_t *sample, falconet_random *random, const probe_case *asked)
{
    falconet_fixed_sampler sampler = {random, 0};
    falconet_fixed_gaussian gaussian;
    gaussian.centre = (uint64_t)asked->centre << (64 - PROBE_CENTRE_BITS);
    falconet_fixed_set_width(&gaussian, asked->kappa);
    *sample = (asked->centre >> PROBE_CENTRE_BITS) + falconet_fixed_samplerz(&sampler, &gaussian);
    return !sampler.stalled;
}
