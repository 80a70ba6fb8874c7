"""What the passes ask about an instruction set's encodings."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from falconet.asm.code import Assignment, Flags, Form, Instruction
from falconet.timing.facts import Facts


class Encoding(ABC):
    @abstractmethod
    def forms(self, step: Instruction, live_flags: Flags) -> Sequence[Form]:
        """The 16-bit encodings that have its effect, given the flags that are read later."""

    @abstractmethod
    def sizes(self, step: Instruction, form: Form | None) -> tuple[int, ...]:
        """The bytes that it may take, least first. `form` is a 16-bit encoding that fits."""

    @abstractmethod
    def reaches(self, branch: Instruction, size: int, distance: int) -> bool:
        """Whether a branch of `size` bytes reaches `distance` bytes from its own address."""

    @abstractmethod
    def facts(self, step: Instruction, assignment: Assignment, size: int) -> Facts:
        """What its timing depends on, just as `measure` will find it in the finished code."""

    def hidden_state(self, step: Instruction) -> tuple[int, int]:
        """What it reads and writes besides variables, flags and memory: a bit for each thing."""
        return 0, 0
