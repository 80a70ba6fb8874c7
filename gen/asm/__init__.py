"""The assembly builder's core, which knows no instruction set (docs/kernels/builder.md)."""

from falconet.asm.code import BuilderError, Frame, Goal, Label, Reg, Slot, Table
from falconet.asm.kernel import Kernel
from falconet.asm.listing import Function
from falconet.asm.module import Module, ModuleOf
from falconet.asm.program import Subroutine

__all__ = [
    "BuilderError",
    "Frame",
    "Function",
    "Goal",
    "Kernel",
    "Label",
    "Module",
    "ModuleOf",
    "Reg",
    "Slot",
    "Subroutine",
    "Table",
]
