/* The portable NTT modulo q. */
#include "falconet_modq.h"
#include "falconet_ntt_tables.h"
#include "falconet_portable.h"
#include "falconet_transforms.h"

static const falconet_ntt_prime prime_q = FALCONET_NTT_PRIME(FALCONET_Q, FALCONET_Q_INVERSE);

FALCONET_PORTABLE(void, falconet_ntt)(falconet_poly *a)
{
    falconet_forward_transform(a, falconet_ntt_twiddles, &prime_q);
}

FALCONET_PORTABLE(void, falconet_inverse_ntt)(falconet_poly *a)
{
    falconet_inverse_transform(a, falconet_ntt_twiddles, &prime_q);
}

FALCONET_PORTABLE(void, falconet_ntt_multiply)(falconet_poly *a, const falconet_poly *b)
{
    for (size_t i = 0; i < FALCONET_N; i++) {
        a->at[i] = (uint16_t)falconet_modq_reduce((uint32_t)a->at[i] * b->at[i]);
    }
}
