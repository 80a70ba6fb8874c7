"""Branches on the condition flags, which all Thumb cores have."""

from abc import abstractmethod

from falconet.asm.code import BuilderError, Flags, Flow, Instruction, Label, Reg
from falconet.asm.kernel import Kernel
from falconet.isa.thumb.builder.operands import REGISTERS

CONDITIONS = {
    **dict.fromkeys(("eq", "ne", "mi", "pl"), Flags.NZ),
    **dict.fromkeys(("cs", "cc", "hs", "lo"), Flags.C),
    **dict.fromkeys(("vs", "vc"), Flags.V),
    **dict.fromkeys(("hi", "ls"), Flags.NZ | Flags.C),
    **dict.fromkeys(("ge", "lt", "gt", "le"), Flags.NZ | Flags.V),
}


class Control(Kernel):
    registers = REGISTERS
    JUMP, CALL, JUMP_TO_REGISTER = "b", "bl", "bx"

    @abstractmethod
    def cmp(self, a: Reg, b: Reg | int) -> None: ...

    def _branch_if(
        self, label: Label, condition: str, compared: tuple[Reg, Reg | int] | None, comment: str
    ) -> None:
        if condition not in CONDITIONS:
            raise BuilderError(f'unknown condition "{condition}"')
        if compared:
            self.cmp(*compared)
        reads = CONDITIONS[condition]
        self.emit(
            Instruction(f"b{condition}", (label,), reads=reads, flow=Flow.BRANCH, comment=comment)
        )

    def _branch_if_rounds_left(self, label: Label, counter: Reg) -> None:
        self.branch(label, "ne")
