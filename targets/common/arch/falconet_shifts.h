/*
 * Shifts of 64-bit values by a count that is not a literal, where the compiler needs no helper.
 *
 * Requires: the count is in [1, 63], and is public.
 */
#ifndef FALCONET_SHIFTS_H
#define FALCONET_SHIFTS_H

#include "falconet_compiler.h"

#define falconet_shift_left64(value, count) ((uint64_t)(value) << (count))
#define falconet_shift_right64(value, count) ((uint64_t)(value) >> (count))
#define falconet_shift_right_signed64(value, count) ((int64_t)(value) >> (count))

#endif
