/*
 * Reading the leading bits of big coefficients, when the position of those bits is secret. The 64
 * bits that are read from a coefficient are its "window".
 *
 * Timing:   only lengths and `reach` steer branches and addresses.
 */
#ifndef FALCONET_WINDOW_H
#define FALCONET_WINDOW_H

#include "falconet_big.h"
#include "falconet_q32.h"
#include "falconet_q32_tables.h"

/* The most bits that a coefficient has besides its sign. */
uint32_t falconet_window_bit_length(const falconet_big_poly *a);

/*
 * The coefficients divided by 2^scale, rounded down to fixed point and wrapped.
 *
 * Requires: the degree is at least 2; scale < 31 reach; reach <= FALCONET_WINDOW_REACH.
 */
void falconet_window_read(falconet_q32_complex *v, const falconet_big_poly *a, uint32_t scale,
                          size_t reach);

#endif
