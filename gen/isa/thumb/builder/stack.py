"""Places for slots and arguments, and the code that enters and leaves a function."""

from collections.abc import Sequence
from dataclasses import replace

from falconet.asm.code import (
    Assignment,
    BuilderError,
    Flow,
    Frame,
    Instruction,
    Memory,
    Slot,
)
from falconet.isa.thumb.builder.allocate_doubles import FIRST_CALLEE_SAVED
from falconet.isa.thumb.builder.kernel import Kernel
from falconet.isa.thumb.builder.operands import LR, PC, is_immediate, register_name

CALLER_SAVED_FPU_REGISTERS = 16


def place_slots(kernel: Kernel) -> None:
    """Turn stash and unstash into moves to the FPU or into stack accesses."""
    # A callee may overwrite s0 to s15, and doubles live in them.
    is_free = kernel.fpu_registers and not (kernel.calls_out or kernel.has_doubles)
    spare = CALLER_SAVED_FPU_REGISTERS if is_free else 0
    fpu = iter(range(spare))
    places: dict[Slot, str | Memory] = {}
    for step in (*kernel.code, *(step for sub in kernel.subroutines for step in sub.code)):
        if step.mnemonic not in ("stash", "unstash"):
            continue
        value, slot = step.operands
        assert isinstance(slot, Slot)
        if slot not in places:
            number = None if slot.on_stack else next(fpu, None)
            if number is None:
                places[slot] = Memory(Frame(kernel.frame_bytes))
                kernel.frame_bytes += 4
            else:
                places[slot] = f"s{number}"
        place, storing = places[slot], step.mnemonic == "stash"
        if isinstance(place, Memory):
            step.mnemonic, step.operands = "str" if storing else "ldr", (value, place)
            step.loads = not storing
        else:
            step.mnemonic, step.operands = "vmov", (place, value) if storing else (value, place)


class Stack:
    """From sp upwards: frames, slots, padding, saved doubles and words, the caller's arguments."""

    def __init__(self, kernel: Kernel, assignment: Assignment, doubles: Assignment) -> None:
        self.saved_doubles = range(FIRST_CALLEE_SAVED, max(doubles.values(), default=0) + 1)
        self.saved = sorted(
            {number for number in assignment.values() if number not in (0, 1, 2, 3, 12)}
        )
        if self.saved and kernel.optimize == "size" and LR not in self.saved:
            self.saved.append(LR)
        self.local = kernel.frame_bytes
        if (self.local or kernel.calls_out) and self.size % 8:
            self.local += 4
        if self.local > 4095:
            raise BuilderError(f"a frame of {self.local} bytes is beyond the reach of a load")

    @property
    def size(self) -> int:
        return self.local + 8 * len(self.saved_doubles) + 4 * len(self.saved)

    def prologue(self) -> list[Instruction]:
        return [*_list("push", self.saved), *self._doubles("vpush"), *self._adjust("sub")]

    def epilogue(self, leaving: Instruction) -> list[Instruction]:
        unwind = [*self._adjust("add"), *self._doubles("vpop")]
        if leaving.operands:
            jump = Instruction("b.w", leaving.operands, flow=Flow.RETURN)
            return [*unwind, *_list("pop", self.saved), jump]
        restored = [PC if number == LR else number for number in self.saved]
        leave = [] if PC in restored else [Instruction("bx", ("lr",), flow=Flow.RETURN)]
        return [*unwind, *_list("pop", restored), *leave]

    def _doubles(self, mnemonic: str) -> list[Instruction]:
        if not (saved := self.saved_doubles):
            return []
        names = "-".join(dict.fromkeys((f"d{saved[0]}", f"d{saved[-1]}")))
        return [Instruction(mnemonic, (f"{{{names}}}",))]

    def _adjust(self, mnemonic: str) -> list[Instruction]:
        suffix = "" if is_immediate(self.local) else "w"
        return [Instruction(mnemonic + suffix, ("sp", "sp", self.local))] if self.local else []

    def resolve(self, step: Instruction) -> None:
        """Make the address of a stack argument relative to sp."""
        match step.operands:
            case (value, Memory(Frame(offset, of_caller=True)) as memory):
                step.operands = (value, replace(memory, base=Frame(offset + self.size)))


def _list(mnemonic: str, numbers: Sequence[int]) -> list[Instruction]:
    names = ", ".join(map(register_name, numbers))
    if len(numbers) == 1 and numbers[0] not in (*range(8), LR if mnemonic == "push" else PC):
        # No list holds just this register, and assemblers differ on what to make of one.
        single = ("str", "[sp, #-4]!") if mnemonic == "push" else ("ldr", "[sp], #4")
        return [Instruction(single[0], (names, single[1]))]
    return [Instruction(mnemonic, (f"{{{names}}}",))] if numbers else []
