/*
 * The NTT modulo a 31-bit prime, with no table of twiddles. Taken in bit-reversed order, the groups
 * of a layer need the odd powers of one root in turn, so each twiddle costs one multiplication.
 */
#include "falconet_portable.h"
#include "falconet_rns.h"

/* Add 1 to an offset below `degree` whose bits are read backwards. */
FALCONET_INLINE size_t rns_next_offset(size_t offset, size_t degree)
{
    size_t bit = degree;
    do {
        bit >>= 1;
        offset ^= bit;
    } while (bit > (offset & bit));
    return offset;
}

FALCONET_PORTABLE(void, falconet_rns_ntt)(uint32_t *a, unsigned logn, const falconet_prime *prime)
{
    falconet_modulus m = prime->modulus;
    size_t degree = (size_t)1 << logn;
    const uint32_t *root = prime->roots;
    for (size_t gap = degree / 2; gap > 0; gap /= 2, root++) {
        FALCONET_YIELD_IF(degree >= 256);
        uint32_t twiddle = root[1];
        /* After the last group, the count carries into the bit `gap`. */
        for (size_t offset = 0; offset != gap; offset = rns_next_offset(offset, degree)) {
            uint32_t *x = a + offset;
            const uint32_t *end = x + gap;
            do {
                uint32_t turned = falconet_rns_mul(x[gap], twiddle, m);
                uint32_t kept = *x;
                x[gap] = falconet_rns_sub(kept, turned, m);
                *x++ = falconet_rns_add(kept, turned, m);
            } while (x != end);
            twiddle = falconet_rns_mul(twiddle, root[0], m);
        }
    }
}

FALCONET_PORTABLE(void, falconet_rns_inverse_ntt)
(uint32_t *a, unsigned logn, const falconet_prime *prime)
{
    falconet_modulus m = prime->modulus;
    size_t degree = (size_t)1 << logn;
    const uint32_t *root = prime->roots + logn;
    for (size_t gap = 1; gap < degree; gap *= 2, root--) {
        /* The inverse of a group's twiddle is minus that of the group in the mirrored place. */
        uint32_t twiddle = root[0];
        uint32_t *last = a + degree - 2 * gap;
        for (size_t offset = 0; offset != gap; offset = rns_next_offset(offset, degree)) {
            uint32_t *x = last - offset;
            const uint32_t *end = x + gap;
            do {
                uint32_t low = *x;
                uint32_t high = x[gap];
                x[gap] = falconet_rns_mul(high + m.p - low, twiddle, m);
                *x++ = falconet_rns_add(low, high, m);
            } while (x != end);
            twiddle = falconet_rns_mul(twiddle, root[-1], m);
        }
        FALCONET_YIELD_IF(degree >= 256);
    }
    /* p is 1 modulo the degree, so p - (p - 1)/degree is the degree's inverse. */
    uint32_t scale = falconet_rns_mul(m.p - ((m.p - 1) >> logn), prime->r_squared, m);
    scale = falconet_rns_mul(scale, prime->r_squared, m);
    for (size_t j = 0; j < degree; j++) {
        a[j] = falconet_rns_mul(a[j], scale, m);
    }
}
