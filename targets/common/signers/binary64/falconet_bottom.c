#include "falconet_bottom.h"
#include "falconet_portable.h"
#include "falconet_signer_tables.h"

/* A faulty leaf is noted and replaced, so the walk ends as usual and does not tell which it was. */
static falconet_f64 leaf_inverse_width(falconet_walker *walker, falconet_f64 e)
{
    uint32_t faulty = falconet_opaque(0U - falconet_leaf_faults(e));
    uint64_t bits = falconet_f64_bits(e);
    bits ^= (bits ^ FALCONET_LEAF_MIN) & ((uint64_t)faulty << 32 | faulty);
    walker->faults |= faulty;
    return falconet_f64_mul(falconet_f64_sqrt(falconet_f64_from_bits(bits)),
                            falconet_f64_from_bits(FALCONET_INVERSE_SIGMA));
}

FALCONET_PORTABLE(void, falconet_store_bottom)
(falconet_walker *walker, falconet_complex *below, const falconet_node *node)
{
    below->re = leaf_inverse_width(walker, *node->d_prime);
    below->im = leaf_inverse_width(walker, *node->a);
}

static falconet_complex sample_slot(falconet_walker *walker, const falconet_complex *t,
                                    falconet_f64 inverse_width)
{
    falconet_complex z;
    z.re = falconet_f64_from_int(falconet_sample(&walker->sampler, t->re, inverse_width));
    z.im = falconet_f64_from_int(falconet_sample(&walker->sampler, t->im, inverse_width));
    return z;
}

/* Not inlined: the passes would lie on top of its locals. */
FALCONET_PORTABLE(FALCONET_NOINLINE void, falconet_walk_bottom)
(falconet_walker *walker, falconet_complex *t, const falconet_complex *m,
 const falconet_complex *below)
{
    falconet_correct(t, t + 1, sample_slot(walker, t + 1, below->re), m);
    t[0] = sample_slot(walker, t, below->im);
}

FALCONET_PORTABLE(FALCONET_NOINLINE void, falconet_walk_fresh_bottom)
(falconet_walker *walker, falconet_complex *t, const falconet_node *node)
{
    falconet_complex widths;
    falconet_store_bottom(walker, &widths, node);
    falconet_walk_bottom(walker, t, node->m, &widths);
}
