/* The size of the bottom nodes for the FPU's kernels, which handle two FFT values at once. */
#ifndef FALCONET_BOTTOM_H
#define FALCONET_BOTTOM_H

#include "falconet_node.h"

#define FALCONET_BOTTOM_VALUES 2

/* The complex numbers that falconet_ffldl_bottom writes: each child's L10* and inverse widths. */
#define FALCONET_BELOW_BOTTOM 4

/* The range of a leaf, and 1/sigma. */
extern const uint64_t falconet_leaf_constants[3];

#endif
