"""The builder for RV32IMC; docs/kernels/builder.md shows how to use it."""

from falconet.asm import BuilderError, Frame, Function, Label, Reg, Slot, Subroutine, Table
from falconet.isa.riscv.builder.kernel import Kernel
from falconet.isa.riscv.builder.module import Module

__all__ = [
    "BuilderError",
    "Frame",
    "Function",
    "Kernel",
    "Label",
    "Module",
    "Reg",
    "Slot",
    "Subroutine",
    "Table",
]
