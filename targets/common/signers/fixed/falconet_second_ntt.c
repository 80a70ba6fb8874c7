/* The portable NTT modulo the second prime p. Every sum stays under 2p^2 < 2^30. */
#include "falconet_fixed_kernels.h"
#include "falconet_fixed_kernels_tables.h"
#include "falconet_portable.h"

FALCONET_PORTABLE(void, falconet_second_ntt)(falconet_poly *a)
{
    for (size_t groups = 1, gap = FALCONET_N / 2; gap > 0; groups *= 2, gap /= 2) {
        for (size_t i = 0; i < groups; i++) {
            uint32_t twiddle = falconet_second_twiddles[groups + i];
            uint16_t *low = a->at + 2 * i * gap;
            for (size_t j = 0; j < gap; j++) {
                uint32_t x = low[j] + FALCONET_SECOND_PRIME * FALCONET_SECOND_PRIME;
                uint32_t y = low[j + gap] * twiddle;
                low[j] = (uint16_t)falconet_second_reduce(x + y);
                low[j + gap] = (uint16_t)falconet_second_reduce(x - y);
            }
        }
    }
}

FALCONET_PORTABLE(void, falconet_second_inverse_ntt)(falconet_poly *a)
{
    for (size_t groups = FALCONET_N / 2, gap = 1; groups > 0; groups /= 2, gap *= 2) {
        for (size_t i = 0; i < groups; i++) {
            uint32_t twiddle = falconet_second_twiddles[2 * groups - 1 - i];
            uint16_t *low = a->at + 2 * i * gap;
            for (size_t j = 0; j < gap; j++) {
                uint32_t x = low[j];
                uint32_t y = low[j + gap] + (uint32_t)FALCONET_SECOND_PRIME;
                low[j] = (uint16_t)falconet_second_reduce(x + y);
                low[j + gap] = (uint16_t)falconet_second_reduce((y - x) * twiddle);
            }
        }
    }
    for (size_t i = 0; i < FALCONET_N; i++) {
        a->at[i] = (uint16_t)falconet_second_reduce(a->at[i] * (uint32_t)FALCONET_SECOND_N_INVERSE);
    }
}
