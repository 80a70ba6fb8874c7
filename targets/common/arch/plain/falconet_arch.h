/*
 * The primitives that depend on the core, in plain C for any compiler: optimiser barriers, masks,
 * and 64-bit products and shifts. The stack is wiped by the loop in falconet_cleanup.c.
 */
#ifndef FALCONET_ARCH_H
#define FALCONET_ARCH_H

#include "falconet_barriers.h"
#include "falconet_masks.h"
#include "falconet_multiply.h"
#include "falconet_shifts.h"

#endif
