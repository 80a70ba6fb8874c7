"""The builder for Thumb-2; docs/kernels/builder.md shows how to use it."""

from falconet.asm import BuilderError, Frame, Function, Label, Reg, Slot, Subroutine, Table
from falconet.isa.thumb.builder.doubles import Fpu
from falconet.isa.thumb.builder.kernel import Kernel
from falconet.isa.thumb.builder.module import Module
from falconet.isa.thumb.builder.operands import USABLE, Double, is_immediate

__all__ = [
    "USABLE",
    "BuilderError",
    "Double",
    "Fpu",
    "Frame",
    "Function",
    "Kernel",
    "Label",
    "Module",
    "Reg",
    "Slot",
    "Subroutine",
    "Table",
    "is_immediate",
]
