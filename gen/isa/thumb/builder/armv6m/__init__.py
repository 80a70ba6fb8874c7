"""The builder for Armv6-M, the Cortex-M0+'s Thumb; docs/kernels/builder.md shows how to use it."""

from falconet.asm import BuilderError, Frame, Function, Label, Reg, Slot, Subroutine, Table
from falconet.isa.thumb.builder.armv6m.kernel import Kernel
from falconet.isa.thumb.builder.armv6m.module import Module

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
