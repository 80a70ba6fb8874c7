/*
 * The size of the bottom nodes, which ffSampling and ffLDL hand to the functions of
 * falconet_node.h. A kernel may replace this file.
 */
#ifndef FALCONET_BOTTOM_H
#define FALCONET_BOTTOM_H

#include "falconet_node.h"

/* A power of two, and at most FALCONET_FFT_SIZE / 2. */
#define FALCONET_BOTTOM_VALUES 1

/* The complex numbers that falconet_ffldl_bottom writes: k (1 + log k) for k FFT values. */
#define FALCONET_BELOW_BOTTOM 1

#endif
