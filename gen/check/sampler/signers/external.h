/* How the probe draws one sample from the software that stands in for an external sampler. */
#include "falconet.h"
#include "fixed_base_sample.h"

/* 0 if the sampler gave up. It gives samples in pairs, of which this takes the second. */
static int probe_one_sample(int32_t *sample, falconet_random *random, const probe_case *asked)
{
    falconet_sampler_session session = {.stream = random};
    uint64_t centre = (uint64_t)asked->centre << (64 - PROBE_CENTRE_BITS);
    int32_t pair[2] = {0, 0};
    falconet_status status =
        falconet_sampler_draw(&session, pair, (const uint64_t[]){centre, centre}, asked->kappa);
    *sample = (asked->centre >> PROBE_CENTRE_BITS) + pair[1];
    return status == FALCONET_OK;
}
