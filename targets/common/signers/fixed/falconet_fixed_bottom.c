#include "falconet_fixed_bottom.h"
#include "falconet_portable.h"

FALCONET_PORTABLE(void, falconet_fixed_bottom)
(falconet_fixed_walker *walker, falconet_fixed t[4], const falconet_fixed node[3])
{
    size_t mirrored = walker->mirror & 1;
    falconet_fixed_split(t, 1);
    falconet_fixed_leaf(walker, t + 2, node + 2 - mirrored);
    falconet_fixed_couple(t, 1, node, walker->mirror);
    falconet_fixed_leaf(walker, t, node + 1 + mirrored);
    falconet_fixed_merge(t, 1, node, walker->mirror);
}
