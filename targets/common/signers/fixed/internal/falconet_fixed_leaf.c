#include "falconet_fixed_leaf.h"
#include "falconet_portable.h"

FALCONET_PORTABLE(void, falconet_fixed_leaf)
(falconet_fixed_ffsampling_state *state, falconet_fixed t[2], const falconet_fixed *leaf)
{
    falconet_fixed_gaussian gaussian;
    falconet_fixed_set_width(&gaussian, leaf_kappa(*leaf, state->mirror));
    state->fractions -= 2;
    state->samples -= 2;
    for (size_t part = 0; part < 2; part++) {
        falconet_fixed centre = leaf_centre(t[part], state->fractions[part]);
        gaussian.centre = leaf_fraction(centre);
        int32_t z = falconet_fixed_samplerz(&state->sampler, &gaussian);
        t[part] = leaf_settle(state, part, centre, gaussian.kappa, z);
    }
}
