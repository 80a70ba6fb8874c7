/*
 * ffSampling (Falcon specification, Algorithm 11) and ffLDL* (Algorithm 9) with AVX2, from the
 * passes of falconet_tree_avx2.h. They give the same bits as those of falconet_ffsampling.h.
 */
#ifndef FALCONET_WIDE_FFSAMPLING_H
#define FALCONET_WIDE_FFSAMPLING_H

#include "falconet_tree_avx2.h"
#include "falconet_ffsampling.h"

enum {
    /* The FFT values of a bottom node, and the complex numbers stored after its L10*. */
    BOTTOM_NODE_VALUES = 4,
    BELOW_BOTTOM_NODE = 12,
    /* The root's diagonals are plain arrays. */
    ROOT_STRIDE = 4
};

typedef struct {
    trial_queue queue;
    falconet_ffsampling_state *state;
    /* The next node of a stored tree. If that is NULL, `diagonal` is the root's D00 or D11. */
    const falconet_complex *stored;
    falconet_f64 *diagonal;
} wide_traversal;

/*
 * splitfft of the target v, then ffSampling on that child, whose diagonal starts at `place`. Leaves
 * z0 and z1 at the start of `room`, which has 4 x fft_size values. The depth of the recursion is
 * log n - 3.
 */
FALCONET_AVX2_STATIC void ffsampling_below(wide_traversal *traversal, falconet_complex *room,
                                           const falconet_complex *v, size_t place, size_t fft_size)
{
    size_t stride = ROOT_STRIDE * FALCONET_FFT_SIZE / 2 >> _tzcnt_u64(fft_size);
    const falconet_complex *l10_adj = traversal->stored;
    if (l10_adj != NULL) {
        traversal->stored += fft_size;
    } else {
        l10_adj = room;
        node_of_diagonal(room, traversal->diagonal + place, stride, fft_size);
    }
    falconet_complex *deeper = room + 2 * fft_size;
    if (fft_size > BOTTOM_NODE_VALUES) {
        split_odd(room + fft_size, v, fft_size);
        ffsampling_below(traversal, deeper, room + fft_size, place + stride, fft_size / 2);
        turn_below_root(room, deeper, l10_adj, v, fft_size);
        ffsampling_below(traversal, deeper, room, place, fft_size / 2);
        merge_halves(room, deeper, fft_size);
    } else if (traversal->stored != NULL) {
        ffsampling_four_values(&traversal->queue, room, v, l10_adj, traversal->stored);
        traversal->stored += BELOW_BOTTOM_NODE;
    } else {
        falconet_complex below[BELOW_BOTTOM_NODE];
        traversal->state->faults |= ffldl_four_values(below, traversal->diagonal + place, stride);
        ffsampling_four_values(&traversal->queue, room, v, l10_adj, below);
    }
}

FALCONET_AVX2_STATIC void ffsampling_from_root(wide_traversal *traversal, falconet_complex *t,
                                               const falconet_complex *l10_adj,
                                               const falconet_node *root, falconet_complex *spare)
{
    start_queue(&traversal->queue, &traversal->state->sampler, FALCONET_N);
    traversal->diagonal = root->d11;
    ffsampling_below(traversal, spare, t + FALCONET_FFT_SIZE, 0, FALCONET_FFT_SIZE / 2);
    turn_at_root(t, spare, l10_adj, FALCONET_FFT_SIZE);
    traversal->diagonal = root->d00;
    ffsampling_below(traversal, spare, t, 0, FALCONET_FFT_SIZE / 2);
    merge_halves(t, spare, FALCONET_FFT_SIZE);
}

FALCONET_AVX2_ENTRY void falconet_ffsampling_avx2(falconet_ffsampling_state *state,
                                                  falconet_complex t[FALCONET_N],
                                                  const falconet_node *root,
                                                  falconet_complex *spare)
{
    wide_traversal traversal;
    traversal.state = state;
    traversal.stored = NULL;
    ffsampling_from_root(&traversal, t, root->l10_adj, root, spare);
}

FALCONET_AVX2_ENTRY void
falconet_ffsampling_stored_avx2(falconet_ffsampling_state *state, falconet_complex t[FALCONET_N],
                                const falconet_complex tree[FALCONET_TREE_VALUES],
                                falconet_complex *spare)
{
    const falconet_node no_diagonals = {NULL, NULL, NULL};
    wide_traversal traversal;
    traversal.state = state;
    traversal.stored = tree + FALCONET_FFT_SIZE;
    ffsampling_from_root(&traversal, t, tree, &no_diagonals, spare);
}

/* Store the subtree of the diagonal e at `next`, and return its end. */
FALCONET_AVX2_STATIC falconet_complex *ffldl_below(falconet_ffsampling_state *state,
                                                   falconet_complex *next, falconet_f64 *e,
                                                   size_t stride, size_t fft_size)
{
    node_of_diagonal(next, e, stride, fft_size);
    next += fft_size;
    if (fft_size == BOTTOM_NODE_VALUES) {
        state->faults |= ffldl_four_values(next, e, stride);
        return next + BELOW_BOTTOM_NODE;
    }
    next = ffldl_below(state, next, e + stride, 2 * stride, fft_size / 2);
    return ffldl_below(state, next, e, 2 * stride, fft_size / 2);
}

FALCONET_AVX2_ENTRY void falconet_ffldl_avx2(falconet_ffsampling_state *state,
                                             const falconet_node *root)
{
    falconet_complex *next = root->l10_adj + FALCONET_FFT_SIZE;
    next = ffldl_below(state, next, root->d11, ROOT_STRIDE, FALCONET_FFT_SIZE / 2);
    (void)ffldl_below(state, next, root->d00, ROOT_STRIDE, FALCONET_FFT_SIZE / 2);
}

#endif
