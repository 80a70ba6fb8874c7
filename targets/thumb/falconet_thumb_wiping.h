/*
 * Wiping the stack and the caller-saved registers of a Cortex-M, for falconet_cleanup.c.
 *
 * Compilers park integers in FPU registers too. Whether these exist follows from the compiler's
 * flags, not from the spec, so here the preprocessor must choose.
 */
#ifndef FALCONET_THUMB_WIPING_H
#define FALCONET_THUMB_WIPING_H

#include "falconet_compiler.h"

#if defined(__GNUC__) && defined(__thumb2__) && __ARM_ARCH_PROFILE == 'M'

/* A compiled function would have a frame: with gaps, and perhaps a secret pushed as padding. */
#define FALCONET_CLEANER                                                                           \
    __attribute__((naked, no_instrument_function, FALCONET_NO_CANARY)) FALCONET_SEALED

/* Under -fstack-protector-all, GCC would store a canary in the frame that is not there. */
#if defined(__clang__) || __GNUC__ >= 11
#define FALCONET_NO_CANARY no_stack_protector
#else
#define FALCONET_NO_CANARY optimize("no-stack-protector")
#endif

#if defined(__ARM_FP)
#define FALCONET_CLEAR_FPU_FROM_STACK "vldmia sp, {s0-s15}\n"
#else
#define FALCONET_CLEAR_FPU_FROM_STACK ""
#endif

#if defined(__ARM_FEATURE_DSP)
#define FALCONET_CLEAR_GE_FLAGS "uadd8 r3, r1, r2\n"
#else
#define FALCONET_CLEAR_GE_FLAGS "movs r3, #0\n"
#endif

/* The depth is a multiple of 16. The last cmp sets the condition flags. */
#define FALCONET_CLEAN_TEXT(depth)                                                                 \
    "movw r0, #" #depth "\n mov r12, sp\n sub r0, r12, r0\n mov sp, r0\n"                          \
    "movs r1, #0\n movs r2, #0\n" FALCONET_CLEAR_GE_FLAGS                                          \
    "1: stmia r0!, {r1, r2}\n stmia r0!, {r1, r2}\n cmp r0, r12\n bne "                            \
    "1b\n" FALCONET_CLEAR_FPU_FROM_STACK "mov sp, r12\n bx lr"
#define FALCONET_CLEAN(depth) __asm__(FALCONET_CLEAN_TEXT(depth))

#endif

#endif
