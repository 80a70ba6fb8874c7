/*
 * Wiping the stack and the caller-saved registers of a 32-bit RISC-V core, for falconet_cleanup.c.
 *
 * Compilers park integers in FPU registers too. Whether these exist follows from the compiler's
 * flags, not from the spec, so here the preprocessor must choose.
 */
#ifndef FALCONET_RISCV_WIPING_H
#define FALCONET_RISCV_WIPING_H

#if defined(__GNUC__) && defined(__riscv) && __riscv_xlen == 32

#include "falconet_naked.h"

/* RV32E has only the first 16 registers. */
#if defined(__riscv_32e)
#define FALCONET_UPPER_REGISTERS ""
#else
#define FALCONET_UPPER_REGISTERS ", a6, a7, t3, t4, t5, t6"
#endif

#if defined(__riscv_flen)
#define FALCONET_CLEAR_FPU                                                                         \
    ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31\n"             \
    "fmv.w.x f\\n, zero\n .endr\n"
#else
#define FALCONET_CLEAR_FPU ""
#endif

/* The depth is a multiple of 16. Moving sp keeps an interrupt's frame out of what is wiped. */
#define FALCONET_CLEAN_TEXT(depth)                                                                 \
    "li a0, " #depth "\n mv a1, sp\n sub sp, sp, a0\n mv a0, sp\n"                                 \
    "1: sw zero, 0(a0)\n sw zero, 4(a0)\n sw zero, 8(a0)\n sw zero, 12(a0)\n"                      \
    "addi a0, a0, 16\n bne a0, a1, 1b\n mv sp, a1\n"                                               \
    ".irp r, t0, t1, t2, a2, a3, a4, a5" FALCONET_UPPER_REGISTERS                                  \
    "\n li \\r, 0\n .endr\n" FALCONET_CLEAR_FPU "ret"
#define FALCONET_CLEAN(depth) __asm__(FALCONET_CLEAN_TEXT(depth))

#endif

#endif
