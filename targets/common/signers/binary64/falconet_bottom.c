#include "falconet_bottom.h"
#include "falconet_portable.h"
#include "falconet_signer_tables.h"

/*
 * Keygen's normalisation of a leaf e, except that it gives 1/sigma' = sqrt(e)/sigma. A leaf that is
 * out of range is noted and replaced, so that ffSampling runs to its end and its time does not show
 * which leaf it was.
 */
static falconet_f64 leaf_inverse_width(falconet_ffsampling_state *state, falconet_f64 e)
{
    uint32_t faulty = falconet_opaque(0U - falconet_leaf_faults(e));
    uint64_t bits = falconet_f64_bits(e);
    bits ^= (bits ^ FALCONET_LEAF_MIN) & falconet_mask64(faulty);
    state->faults |= faulty;
    return falconet_f64_mul(falconet_f64_sqrt(falconet_f64_from_bits(bits)),
                            falconet_f64_from_bits(FALCONET_INVERSE_SIGMA));
}

FALCONET_PORTABLE(void, falconet_ffldl_bottom)
(falconet_ffsampling_state *state, falconet_complex *below, const falconet_node *node)
{
    below->re = leaf_inverse_width(state, *node->d11);
    below->im = leaf_inverse_width(state, *node->d00);
}

static falconet_complex sample_value(falconet_ffsampling_state *state, const falconet_complex *t,
                                     falconet_f64 inverse_width)
{
    falconet_complex z;
    z.re = falconet_f64_from_int(falconet_samplerz(&state->sampler, t->re, inverse_width));
    z.im = falconet_f64_from_int(falconet_samplerz(&state->sampler, t->im, inverse_width));
    return z;
}

/* Not inlined, because that would raise the peak stack. */
FALCONET_PORTABLE(FALCONET_NOINLINE void, falconet_ffsampling_bottom)
(falconet_ffsampling_state *state, falconet_complex *t, const falconet_complex *l10_adj,
 const falconet_complex *below)
{
    falconet_correct(t, t + 1, sample_value(state, t + 1, below->re), l10_adj);
    t[0] = sample_value(state, t, below->im);
}

FALCONET_PORTABLE(FALCONET_NOINLINE void, falconet_ffsampling_fresh_bottom)
(falconet_ffsampling_state *state, falconet_complex *t, const falconet_node *node)
{
    falconet_complex widths;
    falconet_ffldl_bottom(state, &widths, node);
    falconet_ffsampling_bottom(state, t, node->l10_adj, &widths);
}
