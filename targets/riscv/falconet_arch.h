/*
 * The primitives that depend on the core, for 32-bit RISC-V with the M extension: optimiser
 * barriers, masks, 64-bit products and shifts, division, and the wiping of stack and registers.
 */
#ifndef FALCONET_ARCH_H
#define FALCONET_ARCH_H

#include "falconet_barriers.h"
#include "falconet_divide.h"
#include "falconet_masks.h"
#include "falconet_multiply.h"
#include "falconet_narrow_shifts.h"
#include "falconet_riscv_wiping.h"

#endif
