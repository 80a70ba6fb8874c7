/* NTRUGen: finding the secret basis f, g, F and G. */
#ifndef FALCONET_NTRUGEN_H
#define FALCONET_NTRUGEN_H

#include "falconet_params.h"

#include <stddef.h>
#include <stdint.h>

/*
 * NTRUGen (Falcon specification, Algorithm 5). Draws candidates (f, g) from the SHAKE256 stream of
 * the seed, until one passes the tests and NTRUSolve succeeds on it.
 *
 * Differs:  f and g are drawn with odd sums, since two even resultants could never be coprime. A
 *           candidate is also rejected if f, g, F or G would not fit the key's encoding. G is not
 *           returned, since it follows from the others. The loop is bounded.
 * Requires: work is 8-byte aligned, of FALCONET_KEYGEN_WORK_BYTES; that is at least 7n + 400.
 * Ensures:  returns 1, with f, g and F as 3n int8_t at the start of work; or returns 0 if no
 *           candidate within the limit passed. The caller wipes the work area and the stack.
 * Timing:   reveals only which candidates and drawn coefficients were rejected.
 */
int falconet_ntrugen(void *work, const uint8_t *seed, size_t seed_len);

#endif
