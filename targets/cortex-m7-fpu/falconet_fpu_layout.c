/* The offsets and constants that the FPU's kernels rely on. */
#include "falconet_bottom.h"
#include "falconet_signer_tables.h"

FALCONET_STATIC_ASSERT(state_layout,
                       offsetof(falconet_ffsampling_state, sampler) == 0 &&
                           offsetof(falconet_ffsampling_state, faults) == 2 * sizeof(void *));
FALCONET_STATIC_ASSERT(node_layout, offsetof(falconet_node, l10_adj) == 0 &&
                                        offsetof(falconet_node, d00) == sizeof(void *) &&
                                        offsetof(falconet_node, d11) == 2 * sizeof(void *));

const uint64_t falconet_leaf_constants[3] = {FALCONET_LEAF_MIN, FALCONET_LEAF_MAX,
                                             FALCONET_INVERSE_SIGMA};
