/* The portable NTT. Every sum below stays under q^2 + q < 2^28, as the reduction requires. */
#include "falconet_modq.h"
#include "falconet_ntt_tables.h"
#include "falconet_portable.h"

FALCONET_PORTABLE(void, falconet_ntt)(falconet_poly *a)
{
    for (size_t groups = 1, gap = FALCONET_N / 2; gap > 0; groups *= 2, gap /= 2) {
        for (size_t i = 0; i < groups; i++) {
            uint32_t twiddle = falconet_ntt_twiddles[groups + i];
            uint16_t *low = a->at + 2 * i * gap;
            for (size_t j = 0; j < gap; j++) {
                uint32_t x = low[j];
                uint32_t y = low[j + gap] * twiddle;
                low[j] = (uint16_t)falconet_modq_reduce(x + y);
                low[j + gap] = (uint16_t)falconet_modq_reduce(x + FALCONET_Q * FALCONET_Q - y);
            }
        }
    }
}

FALCONET_PORTABLE(void, falconet_inverse_ntt)(falconet_poly *a)
{
    for (size_t groups = FALCONET_N / 2, gap = 1; groups > 0; groups /= 2, gap *= 2) {
        for (size_t i = 0; i < groups; i++) {
            /* The inverse of twiddle i of a layer is minus twiddle i from that layer's end. */
            uint32_t twiddle = falconet_ntt_twiddles[2 * groups - 1 - i];
            uint16_t *low = a->at + 2 * i * gap;
            for (size_t j = 0; j < gap; j++) {
                int32_t x = low[j];
                int32_t y = low[j + gap];
                low[j] = (uint16_t)falconet_modq_lift(x + y - FALCONET_Q);
                low[j + gap] = (uint16_t)falconet_modq_reduce(falconet_modq_lift(y - x) * twiddle);
            }
        }
    }
    for (size_t i = 0; i < FALCONET_N; i++) {
        a->at[i] = (uint16_t)falconet_modq_reduce(a->at[i] * (uint32_t)FALCONET_N_INVERSE);
    }
}

FALCONET_PORTABLE(void, falconet_ntt_multiply)(falconet_poly *a, const falconet_poly *b)
{
    for (size_t i = 0; i < FALCONET_N; i++) {
        a->at[i] = (uint16_t)falconet_modq_reduce((uint32_t)a->at[i] * b->at[i]);
    }
}
