/*
 * The passes over FFT values from which the tree and the walk are made. Each rounds exactly where
 * the scheme does: another order could give a second signature on one point, and so the key.
 *
 * Requires: arrays do not overlap, unless a comment allows it.
 * Timing:   no branch or address depends on a value.
 */
#ifndef FALCONET_PASSES_H
#define FALCONET_PASSES_H

#include "falconet_fft.h"

/* v(x) = even(x^2) + x odd(x^2). `halves` holds even, then odd, in FFT values/2 FFT values each. */
void falconet_splitfft(falconet_complex *halves, const falconet_complex *v, size_t fft_size);
void falconet_mergefft(falconet_complex *v, const falconet_complex *halves, size_t fft_size);

/* Split a self-adjoint e, whose FFT values are real. The even half replaces the first half of e. */
void falconet_splitfft_diagonal(falconet_f64 *e, falconet_complex *odd, size_t fft_size);

/* LDL of the Gram matrix (a, b; b*, d): b becomes m = b/a, and d' = d - m b*. d' may be d. */
void falconet_ldl(falconet_complex *g01, falconet_f64 *d11, const falconet_f64 *g00,
                  const falconet_f64 *g11, size_t fft_size);

/* t0 += (t1 - z1) m*; then t1 = z1. */
FALCONET_INLINE void falconet_correct(falconet_complex *t0, falconet_complex *t1,
                                      falconet_complex z1, const falconet_complex *l10_adj)
{
    falconet_complex miss = falconet_complex_sub(*t1, z1);
    *t0 = falconet_complex_add(*t0, falconet_complex_mul(miss, falconet_complex_conj(*l10_adj)));
    *t1 = z1;
}

/* falconet_correct on every FFT value, with z1 merged from `halves` on the way. */
void falconet_mergefft_and_correct(falconet_complex *t0, falconet_complex *t1,
                                   const falconet_complex *halves, const falconet_complex *l10_adj,
                                   size_t fft_size);

#endif
