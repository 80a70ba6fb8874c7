#include "falconet_fixed_leaf.h"
#include "falconet_portable.h"

FALCONET_PORTABLE(void, falconet_fixed_leaf)
(falconet_fixed_walker *walker, falconet_fixed t[2], const falconet_fixed *leaf)
{
    falconet_fixed_gaussian gaussian;
    falconet_fixed_set_width(&gaussian, leaf_kappa(*leaf, walker->mirror));
    walker->fractions -= 2;
    walker->samples -= 2;
    for (size_t part = 0; part < 2; part++) {
        falconet_fixed centre = leaf_centre(t[part], walker->fractions[part]);
        gaussian.centre = leaf_fraction(centre);
        int32_t z = falconet_fixed_sample(&walker->sampler, &gaussian);
        t[part] = leaf_settle(walker, part, centre, gaussian.kappa, z);
    }
}
