/* Where the walk hands over to the FPU's kernels, which take a node of two FFT values whole. */
#ifndef FALCONET_BOTTOM_H
#define FALCONET_BOTTOM_H

#include "falconet_node.h"

#define FALCONET_BOTTOM_VALUES 2

/* The complex numbers that falconet_ffldl_bottom writes: each child's m and widths. */
#define FALCONET_BELOW_BOTTOM 4

/* The range of a leaf, and 1/sigma. */
extern const uint64_t falconet_leaf_constants[3];

#endif
