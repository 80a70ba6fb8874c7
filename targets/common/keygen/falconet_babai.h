/*
 * What the tower leaves to a solver: finding the multiples of (f, g) that make (F, G) short.
 * A solver carries F alone or F and G up the tower; FALCONET_NTRUSOLVE_CARRIED is 1 or 2.
 *
 * Timing: reveals only that a candidate is rejected.
 */
#ifndef FALCONET_BABAI_H
#define FALCONET_BABAI_H

#include "falconet_rns.h"
#include "falconet_ntrusolve.h"
#include "falconet_ntrusolve_tables.h"

/*
 * Reduce the solution at a depth of 1 or more. Returns 0 if the candidate is rejected.
 *
 * Requires: `basis` is f and g, and `solution` is F and perhaps G. The scratch is 8-byte aligned,
 *           and its size is planned for each solver. It may run into f and g, but only past the
 *           part that the solver fills while it still reads them.
 * Ensures:  the solution's length has been lowered to the words that are still needed.
 */
int falconet_babai_reduce(falconet_big_poly *solution, const falconet_big_poly basis[2],
                          unsigned depth, uint32_t *scratch);

/*
 * Provide the NTT of the G of depth 1. Returns 0, or a secret non-zero value if there is none.
 *
 * Requires: `solution` holds the n/2 NTT values of that F, then the words of G if they were
 * carried; f and g are the n NTT values of depth 0; the scratch has n words. Ensures:  the NTT
 * values of G follow those of F.
 */
uint32_t falconet_babai_complete_g(uint32_t *solution, const uint32_t *f, const uint32_t *g,
                                   const falconet_prime *prime, uint32_t *scratch);

/*
 * numerator = numerator/denominator modulo x^n + 1, rounded to integers.
 *
 * Requires: the denominator is real and positive in every FFT value, and is lost. All three arrays
 * are 8-byte aligned; the scratch has 2n words.
 */
void falconet_babai_quotient(int32_t *numerator, int32_t *denominator, uint32_t *scratch);

#endif
