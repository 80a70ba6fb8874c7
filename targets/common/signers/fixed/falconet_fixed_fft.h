/*
 * From integer polynomials to FFT values. Coefficients come in the order of the leaves; see
 * falconet_fixed_lattice.h.
 *
 * Timing: no branch or address depends on a value.
 */
#ifndef FALCONET_FIXED_FFT_H
#define FALCONET_FIXED_FFT_H

#include "falconet_fixed_kernels.h"

/*
 * The diagonal a, with FFT values = n/2; or its even part, with n/4. That is the very same as the
 * first diagonal that falconet_fixed_ldl makes of the whole.
 */
void falconet_fixed_diagonal_fft(falconet_fixed *e, const int16_t a[FALCONET_FIXED_FFT_SIZE],
                                 size_t fft_size);

/* The FFT values of b. */
void falconet_fixed_cross_fft(falconet_fixed v[FALCONET_N], const int32_t b[FALCONET_N]);

/* From the FFT values of b to those of b/(qa). */
void falconet_fixed_ratio(falconet_fixed v[FALCONET_N],
                          const falconet_fixed e[FALCONET_FIXED_FFT_SIZE]);

/*
 * The second half's target, t = (w1 - q z1) ratio. t may be `ratio`. w1 may lie at the very end of
 * `spare`.
 */
void falconet_fixed_second_target(falconet_fixed t[FALCONET_N],
                                  const falconet_fixed ratio[FALCONET_N],
                                  const int16_t w1[FALCONET_N], const int8_t z1[FALCONET_N],
                                  falconet_fixed spare[FALCONET_N]);

#endif
