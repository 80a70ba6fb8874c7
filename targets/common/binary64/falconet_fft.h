/*
 * The FFT of real polynomials modulo x^n + 1, in the reference implementation's order of
 * operations.
 *
 * A polynomial of degree below n has n/2 complex FFT values; the other n/2 are their conjugates,
 * and are not stored. `fft_size` always counts the stored ones. Before the FFT, entry j holds a[j]
 * in its real part and a[j + n/2] in its imaginary part.
 *
 * Requires: `fft_size` is a power of two from 1 to FALCONET_N / 2.
 * Timing:   no branch or address depends on a value.
 */
#ifndef FALCONET_FFT_H
#define FALCONET_FFT_H

#include "falconet_binary64.h"
#include "falconet_params.h"

#define FALCONET_FFT_SIZE (FALCONET_N / 2)

void falconet_fft(falconet_complex *v, size_t fft_size);
void falconet_inverse_fft(falconet_complex *v, size_t fft_size);

/* The FFT of a polynomial of the full degree with small coefficients. */
void falconet_fft_of_small(falconet_complex v[FALCONET_FFT_SIZE], const int8_t small[FALCONET_N]);

#endif
