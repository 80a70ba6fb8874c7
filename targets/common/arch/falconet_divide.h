/*
 * Division of public values, for a core with a divider.
 *
 * Requires: the divisor is not 0, and both values are below 2^32.
 */
#ifndef FALCONET_DIVIDE_H
#define FALCONET_DIVIDE_H

#define falconet_public_quotient(dividend, divisor) ((dividend) / (divisor))
#define falconet_public_remainder(dividend, divisor) ((dividend) % (divisor))

#endif
