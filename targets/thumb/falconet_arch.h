/*
 * The primitives that depend on the core, for a Thumb-2 core whose long multiplies take constant
 * time: optimiser barriers, masks, 64-bit products and shifts, and the wiping of stack and
 * registers.
 */
#ifndef FALCONET_ARCH_H
#define FALCONET_ARCH_H

#include "falconet_barriers.h"
#include "falconet_divide.h"
#include "falconet_masks.h"
#include "falconet_multiply.h"
#include "falconet_shifts.h"
#include "falconet_thumb_wiping.h"

#endif
