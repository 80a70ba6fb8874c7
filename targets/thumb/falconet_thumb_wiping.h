/*
 * Wiping the stack and the caller-saved registers of a Cortex-M, for falconet_cleanup.c.
 *
 * Compilers park integers in FPU registers too. Whether these exist follows from the compiler's
 * flags, not from the spec, so here the preprocessor must choose.
 */
#ifndef FALCONET_THUMB_WIPING_H
#define FALCONET_THUMB_WIPING_H

#include "falconet_compiler.h"

#if defined(__GNUC__) && defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'

#include "falconet_naked.h"

#if defined(__thumb2__)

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

#else

/* The same in 16-bit instructions. The depth is also below 2^16. */
#define FALCONET_CLEAN_TEXT(depth)                                                                 \
    ".syntax unified\n movs r0, #(" #depth " >> 8)\n lsls r0, r0, #8\n adds r0, #(" #depth         \
    " & 255)\n"                                                                                    \
    "mov r3, sp\n subs r0, r3, r0\n mov sp, r0\n movs r1, #0\n movs r2, #0\n mov r12, r1\n"        \
    "1: stmia r0!, {r1, r2}\n stmia r0!, {r1, r2}\n cmp r0, r3\n bne 1b\n"                         \
    "mov sp, r3\n bx lr"

#endif

#define FALCONET_CLEAN(depth) __asm__(FALCONET_CLEAN_TEXT(depth))

#endif

#endif
