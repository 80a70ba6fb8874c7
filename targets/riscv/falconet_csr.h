/*
 * Control and status registers. The instructions are spelt as .insn, since assemblers disagree on
 * whether -march=rv32imc has them. `number` is a register's, as a signed 12-bit value.
 */
#ifndef FALCONET_CSR_H
#define FALCONET_CSR_H

#define FALCONET_CSR_INSTRUCTION ".insn i 0x73, "

#define FALCONET_CSR_READ(number, value)                                                           \
    __asm__ volatile(FALCONET_CSR_INSTRUCTION "2, %0, zero, %1" : "=r"(value) : "i"(number))
#define FALCONET_CSR_WRITE(number, value)                                                          \
    __asm__ volatile(FALCONET_CSR_INSTRUCTION "1, zero, %0, %1" : : "r"(value), "i"(number))

#define FALCONET_MSTATUS 0x300
#define FALCONET_MIE 0x304
#define FALCONET_MTVEC 0x305
#define FALCONET_MCAUSE 0x342
#define FALCONET_MCYCLE (0xB00 - 0x1000)

#endif
