/*
 * The primitives that depend on the core, in plain C for any compiler: optimiser barriers, masks,
 * 64-bit products and shifts, and division. The stack is wiped by the loop in falconet_cleanup.c.
 *
 * These sources may be compiled for any core, so here the preprocessor must choose. C's own
 * operators are used only where the compiler's macros show that they are safe.
 */
#ifndef FALCONET_ARCH_H
#define FALCONET_ARCH_H

#include "falconet_barriers.h"
#include "falconet_masks.h"

/* x86-64, AArch64, and the Cortex-M4, M7, M33 and later. */
#if defined(__x86_64__) || defined(_M_X64) || defined(__aarch64__) || defined(_M_ARM64)
#define FALCONET_WIDE_CORE 1
#elif defined(__ARM_ARCH_PROFILE) && defined(__ARM_ARCH_ISA_THUMB) && defined(__ARM_ARCH)
#if __ARM_ARCH_PROFILE == 'M' && __ARM_ARCH_ISA_THUMB == 2 &&                                      \
    (__ARM_ARCH >= 8 || defined(__ARM_FEATURE_DSP))
#define FALCONET_WIDE_CORE 1
#endif
#endif

#if defined(FALCONET_WIDE_CORE) || defined(__riscv_mul)
#include "falconet_multiply.h"
#else
#include "falconet_halves.h"
#include "falconet_narrow_multiply.h"
#endif

#if defined(FALCONET_WIDE_CORE)
#include "falconet_divide.h"
#include "falconet_shifts.h"
#else
#include "falconet_narrow_divide.h"
#include "falconet_narrow_shifts.h"
#endif

#endif
