/*
 * The primitives that depend on the core, for the host: optimiser barriers, masks, 64-bit products
 * and shifts, and the wiping of stack and registers.
 */
#ifndef FALCONET_ARCH_H
#define FALCONET_ARCH_H

#include "falconet_barriers.h"
#include "falconet_divide.h"
#include "falconet_masks.h"
#include "falconet_multiply.h"
#include "falconet_shifts.h"

/* Sources for the host that are in plain C also compile for a Cortex-M. */
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#include "falconet_thumb_wiping.h"
#else
#include "falconet_host_wiping.h"
#endif

#endif
