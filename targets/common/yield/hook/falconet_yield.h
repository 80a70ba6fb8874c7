/*
 * Yield points: the places at which a long call gives the firmware's hook a turn.
 *
 * They stand so close that a Cortex-M4 takes less than 100,000 cycles from one to the next, at
 * degree 1024 and with the slowest kernels. So each long assembly kernel is called between two of
 * them.
 *
 * Requires: no condition or index depends on a secret. No yield point stands between the wiping of
 *           the stack and the public call's return, since the hook may push registers.
 */
#ifndef FALCONET_YIELD_H
#define FALCONET_YIELD_H

#include "falconet.h"
#include "falconet_compiler.h"

#define FALCONET_YIELDS 1
#define FALCONET_YIELD() falconet_yield()
#define FALCONET_YIELD_IF(condition) (FALCONET_SELDOM(condition) ? falconet_yield() : (void)0)

/* Once in `period` turns of a loop, starting with the first. The period is a power of two. */
#define FALCONET_YIELD_EVERY(period, index) FALCONET_YIELD_IF(((size_t)(index) & ((period)-1)) == 0)

#endif
