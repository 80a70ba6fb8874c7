/*
 * NTRUSolve. The pool holds the solution at its start and f and g at its end, with scratch between
 * them. For depths of FALCONET_NTRUSOLVE_FIRST_KEPT and more, f and g are stacked at that end and
 * kept for the way up. Those of the smaller depths are large but cheap, so they are computed again.
 */
#include "falconet_gcd.h"
#include "falconet_babai.h"
#include "falconet_rns_tables.h"
#include "falconet_schoolbook.h"
#include "falconet_string.h"

/* The words that f and g of one depth take together. */
static size_t basis_words(unsigned depth)
{
    return (size_t)falconet_ntrusolve_short_words[depth] << (FALCONET_LOGN + 1 - depth);
}

static void locate_basis(falconet_big_poly basis[2], unsigned depth, uint32_t *pool)
{
    uint32_t *words = pool + FALCONET_NTRUSOLVE_POOL_WORDS - basis_words(depth);
    for (unsigned kept = FALCONET_NTRUSOLVE_FIRST_KEPT; kept < depth; kept++) {
        words -= basis_words(kept);
    }
    basis[0].words = words;
    basis[0].length = falconet_ntrusolve_short_words[depth];
    basis[0].logn = FALCONET_LOGN - depth;
    basis[1] = basis[0];
    basis[1].words = falconet_big_end(&basis[0]);
}

/* The field norm: norm(x^2) = a(x) a(-x). The work area has room for the scratch. */
static void take_norm(const falconet_big_poly *norm, const falconet_big_poly *a, uint32_t *scratch)
{
    if (a->logn < FALCONET_NTT_PRODUCT_LOGN) {
        falconet_schoolbook_multiply(norm, a, a, scratch);
        falconet_schoolbook_overflow(norm, falconet_ntrusolve_norm_limits[norm->logn]);
        return;
    }
    size_t degree = falconet_big_degree(norm);
    for (size_t i = 0; i < norm->length; i++) {
        falconet_prime prime;
        FALCONET_YIELD();
        falconet_rns_prime(&prime, i);
        falconet_rns_ntt_of_words(scratch, a, &prime);
        uint32_t *row = falconet_big_row(norm, i);
        for (size_t j = 0; j < degree; j++) {
            row[j] = falconet_rns_mul(scratch[2 * j], scratch[2 * j + 1], prime.modulus);
        }
        falconet_rns_inverse_ntt(row, norm->logn, &prime);
    }
    falconet_rns_to_words(norm, scratch);
}

/* Compute f and g down to the given depth. */
static void descend(const falconet_candidate *candidate, unsigned depth, uint32_t *pool,
                    uint32_t *scratch)
{
    falconet_big_poly basis[2];
    locate_basis(basis, 0, pool);
    for (size_t j = 0; j < FALCONET_N; j++) {
        basis[0].words[j] = (uint32_t)candidate->f[j] & FALCONET_WORD_MASK;
        basis[1].words[j] = (uint32_t)candidate->g[j] & FALCONET_WORD_MASK;
    }
    for (unsigned next = 1; next <= depth; next++) {
        falconet_big_poly norm = {scratch, falconet_ntrusolve_short_words[next],
                                  FALCONET_LOGN - next};
        for (size_t side = 0; side < 2; side++) {
            take_norm(&norm, &basis[side], scratch + basis_words(next));
            norm.words = falconet_big_end(&norm);
        }
        locate_basis(basis, next, pool);
        FALCONET_YIELD();
        memmove(basis[0].words, scratch, basis_words(next) * sizeof(uint32_t));
    }
}

/* NTRUSolve's case n = 1: F = q (-1/g mod f) and G = q (1/f mod g). */
static int solve_bottom(falconet_big_poly *solution, uint32_t *pool)
{
    falconet_big_poly basis[2];
    locate_basis(basis, FALCONET_LOGN, pool);
    size_t length = basis[0].length;
    size_t wide = length + 1;
    /* Here f and g are resultants, which are unsigned. So each gets a word for its sign. */
    uint32_t *f = pool + FALCONET_NTRUSOLVE_CARRIED * length + 1;
    uint32_t *g = f + wide;
    memcpy(f, basis[0].words, length * sizeof(uint32_t));
    memcpy(g, basis[1].words, length * sizeof(uint32_t));
    f[length] = g[length] = 0;
    uint32_t faults = falconet_gcd_invert(pool, -1, g, f, wide, g + wide);
    if (FALCONET_NTRUSOLVE_CARRIED == 2) {
        falconet_gcd_other_cofactor(pool + length, pool, g, f, length);
    }
    for (size_t side = 0; side < FALCONET_NTRUSOLVE_CARRIED; side++) {
        uint32_t *words = pool + side * length;
        if (falconet_rejected(faults | falconet_big_scale(words, length, FALCONET_Q))) {
            return 0;
        }
        solution[side] = basis[side];
        solution[side].words = words;
    }
    return 1;
}

/* lifted = deeper(x^2) other(-x). The work area has room for the scratch. */
static void lift(const falconet_big_poly *lifted, const falconet_big_poly *deeper,
                 const falconet_big_poly *other, uint32_t *scratch)
{
    if (lifted->logn < FALCONET_NTT_PRODUCT_LOGN) {
        falconet_schoolbook_multiply(lifted, deeper, other, scratch);
        falconet_schoolbook_overflow(lifted, falconet_ntrusolve_lift_limits[deeper->logn]);
        return;
    }
    size_t pairs = falconet_big_degree(deeper);
    for (size_t i = 0; i < lifted->length; i++) {
        falconet_prime prime;
        FALCONET_YIELD();
        falconet_rns_prime(&prime, i);
        uint32_t *row = falconet_big_row(lifted, i);
        falconet_rns_ntt_of_words(row, other, &prime);
        falconet_rns_ntt_of_words(scratch, deeper, &prime);
        for (size_t j = 0; j < pairs; j++) {
            uint32_t even = row[2 * j];
            row[2 * j] = falconet_rns_mul(row[2 * j + 1], scratch[j], prime.modulus);
            row[2 * j + 1] = falconet_rns_mul(even, scratch[j], prime.modulus);
        }
        falconet_rns_inverse_ntt(row, lifted->logn, &prime);
    }
    falconet_rns_to_words(lifted, scratch);
}

/* Move the solution to the start of the pool, in at most `length` words a coefficient. */
static void pack_solution(falconet_big_poly *solution, size_t length, uint32_t *pool)
{
    for (falconet_big_poly *a = solution; a < solution + FALCONET_NTRUSOLVE_CARRIED; a++) {
        size_t held = a->length;
        a->length = held < length ? held : length;
        FALCONET_YIELD();
        memmove(pool, a->words, (a->length << a->logn) * sizeof(uint32_t));
        a->words = pool;
        pool = falconet_big_end(a);
    }
}

/* Replace the solution of the depth below by that of this one. */
static int ascend(falconet_big_poly *solution, const falconet_candidate *candidate, unsigned depth,
                  uint32_t *pool)
{
    const falconet_big_poly *last = &solution[FALCONET_NTRUSOLVE_CARRIED - 1];
    falconet_big_poly lifted = {falconet_big_end(last), falconet_ntrusolve_long_words[depth],
                                FALCONET_LOGN - depth};
    falconet_big_poly basis[2];
    if (depth < FALCONET_NTRUSOLVE_FIRST_KEPT) {
        descend(candidate, depth, pool, lifted.words);
    }
    locate_basis(basis, depth, pool);
    for (size_t side = 0; side < FALCONET_NTRUSOLVE_CARRIED; side++) {
        lift(&lifted, &solution[side], &basis[1 - side], falconet_big_end(&lifted));
        solution[side] = lifted;
        lifted.words = falconet_big_end(&lifted);
    }
    pack_solution(solution, lifted.length, pool);
    int reduced = falconet_babai_reduce(solution, basis, depth, falconet_big_end(last));
    falconet_reuse(pool);
    pack_solution(solution, basis[0].length, pool);
    return reduced;
}

int falconet_ntrusolve(const falconet_candidate *candidate, uint32_t *pool)
{
    falconet_big_poly solution[FALCONET_NTRUSOLVE_CARRIED];
    descend(candidate, FALCONET_LOGN, pool, pool);
    if (!solve_bottom(solution, pool)) {
        return 0;
    }
    for (unsigned depth = FALCONET_LOGN - 1; depth > 0; depth--) {
        if (!ascend(solution, candidate, depth, pool)) {
            return 0;
        }
    }
    return falconet_ntrusolve_top(candidate, pool);
}
