#include "falconet_fixed_bottom.h"
#include "falconet_portable.h"

FALCONET_PORTABLE(void, falconet_fixed_bottom)
(falconet_fixed_ffsampling_state *state, falconet_fixed t[4], const falconet_fixed node[3])
{
    size_t mirrored = state->mirror & 1;
    falconet_fixed_splitfft(t, 1);
    falconet_fixed_leaf(state, t + 2, node + 2 - mirrored);
    falconet_fixed_couple(t, 1, node, state->mirror);
    falconet_fixed_leaf(state, t, node + 1 + mirrored);
    falconet_fixed_mergefft(t, 1, node, state->mirror);
}
