/* The fixed-point FFT. The inverse halves in every layer. */
#include "falconet_portable.h"
#include "falconet_q32.h"
#include "falconet_q32_tables.h"

/*
 * The root of group i in a layer of `groups` has the index groups + i. An odd index is a quarter
 * turn from the one before it, which lies in the first quadrant and is the one in the table.
 */
FALCONET_INLINE falconet_q32_complex q32_root(size_t index)
{
    falconet_q32_complex root = {falconet_q32_roots[index], falconet_q32_roots[index ^ 1]};
    if (index > 1 && index % 2 == 1) {
        root.re = 0 - root.re;
    }
    return root;
}

FALCONET_PORTABLE(void, falconet_q32_fft)(falconet_q32_complex *v, size_t fft_size)
{
    FALCONET_YIELD_IF(fft_size >= 16);
    for (size_t groups = 1, gap = fft_size / 2; gap > 0; groups *= 2, gap /= 2) {
        for (size_t i = 0; i < groups; i++) {
            falconet_q32_complex root = q32_root(groups + i);
            falconet_q32_complex *low = v + 2 * i * gap;
            for (falconet_q32_complex *x = low, *y = low + gap; x < low + gap; x++, y++) {
                falconet_q32_complex turned = falconet_q32_complex_mul(*y, root);
                y->re = x->re - turned.re;
                x->re += turned.re;
                y->im = x->im - turned.im;
                x->im += turned.im;
            }
        }
        FALCONET_YIELD_IF(fft_size >= 16);
    }
}

FALCONET_PORTABLE(void, falconet_q32_inverse_fft)(falconet_q32_complex *v, size_t fft_size)
{
    FALCONET_YIELD_IF(fft_size >= 16);
    for (size_t groups = fft_size / 2, gap = 1; groups > 0; groups /= 2, gap *= 2) {
        for (size_t i = 0; i < groups; i++) {
            falconet_q32_complex root = q32_root(groups + i);
            root.im = 0 - root.im;
            falconet_q32_complex *low = v + 2 * i * gap;
            for (falconet_q32_complex *x = low, *y = low + gap; x < low + gap; x++, y++) {
                falconet_q32_complex difference;
                difference.re = falconet_q32_half(x->re - y->re);
                x->re = falconet_q32_half(x->re + y->re);
                difference.im = falconet_q32_half(x->im - y->im);
                x->im = falconet_q32_half(x->im + y->im);
                *y = falconet_q32_complex_mul(difference, root);
            }
        }
        FALCONET_YIELD_IF(fft_size >= 16);
    }
}
