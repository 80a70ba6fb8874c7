/* Finding a private basis. Each key generator implements this header. */
#ifndef FALCONET_NTRUGEN_H
#define FALCONET_NTRUGEN_H

#include "falconet_params.h"

#include <stddef.h>
#include <stdint.h>

/*
 * Find the first acceptable candidate in the SHAKE256 stream of the seed, and solve for F.
 *
 * Requires: work is 8-byte aligned, of FALCONET_KEYGEN_WORK_BYTES; that is at least 7n + 400.
 * Ensures:  returns 1, with f, g and F as 3n int8_t at the start of work; or returns 0 if no
 *           candidate within the limit passed. The caller wipes the work area and the stack.
 * Timing:   reveals only which candidates and drawn coefficients were rejected.
 */
int falconet_ntrugen(void *work, const uint8_t *seed, size_t seed_len);

#endif
