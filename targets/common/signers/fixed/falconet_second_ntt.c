/* The portable NTT modulo the second prime p. */
#include "falconet_fixed_kernels.h"
#include "falconet_fixed_kernels_tables.h"
#include "falconet_portable.h"
#include "falconet_transforms.h"

static const falconet_ntt_prime prime_p =
    FALCONET_NTT_PRIME(FALCONET_SECOND_PRIME, FALCONET_SECOND_PRIME_INVERSE);

FALCONET_PORTABLE(void, falconet_second_ntt)(falconet_poly *a)
{
    falconet_forward_transform(a, falconet_second_twiddles, &prime_p);
}

FALCONET_PORTABLE(void, falconet_second_inverse_ntt)(falconet_poly *a)
{
    falconet_inverse_transform(a, falconet_second_twiddles, &prime_p);
}
