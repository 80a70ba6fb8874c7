"""RV32, the 32-bit RISC-V instruction set."""
