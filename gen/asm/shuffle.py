"""Lets values change registers at labels and calls, where colouring fails without that.

Straight code can always be coloured. A loop may end with its values in other registers than it
began with, and a shuffle puts them back: it copies all of them at once. Colouring wishes each copy
to be idle, and only the others become instructions.
"""

from collections.abc import Callable, Collection, Iterator

from falconet.asm.code import Flow, Home, Instruction, Operand, Reg, move
from falconet.asm.liveness import Liveness
from falconet.asm.program import Program
from falconet.asm.spill import stash, unstash

SHUFFLE = "shuffle"


def place_of(step: Instruction) -> Operand | None:
    """The label or the callee, if control joins or leaves here."""
    is_place = step.fixed or step.flow not in (Flow.NEXT, Flow.RETURN)
    return step.operands[-1] if is_place else None


def with_shuffles(
    liveness: Liveness, places: Collection[Operand], competes: Callable[[Reg], bool]
) -> Program:
    """A shuffle on every way to these labels, and on both sides of the calls of these callees."""
    program, touched = liveness.program, liveness.program.touched()
    # A subroutine cannot move what merely passes through it.
    scopes = {step: touched[sub.entry] for sub in program.subroutines for step in sub.code}
    exits = {sub.code[-1] for sub in program.subroutines if sub.entry in places}
    unreachable = {
        step
        for before, step in zip(liveness.code, liveness.code[1:], strict=False)
        if before.flow in (Flow.JUMP, Flow.RETURN)
    }

    def shuffle(step: Instruction, live: list[Reg]) -> list[Instruction]:
        free = (reg for reg in live if reg.pin is None and competes(reg))
        values = tuple(reg for reg in free if step not in scopes or reg in scopes[step])
        return [Instruction(SHUFFLE, (), values, values)] if values else []

    def change(step: Instruction) -> Iterator[Instruction]:
        is_wanted = place_of(step) in places and step not in unreachable
        if is_wanted or step in exits:
            yield from shuffle(step, liveness.before(step))
        yield step
        if is_wanted and (step.fixed or step.flow is Flow.SUBROUTINE):
            yield from shuffle(step, liveness.after(step))

    return program.rewritten(change)


def resolve_shuffles(liveness: Liveness, assignment: dict[Reg, int]) -> Program:
    """Turn each shuffle into copies. A cycle of them goes by way of a spare register, or a home."""
    in_use = sorted(set(assignment.values()))

    def change(step: Instruction) -> Iterator[Instruction]:
        if step.mnemonic != SHUFFLE:
            yield step
            return
        busy = {assignment.get(reg) for reg in (*liveness.before(step), *liveness.after(step))}
        spare = next((number for number in in_use if number not in busy), None)
        pending = dict(zip(step.defs, step.uses, strict=True))
        while pending:
            ready = [
                result
                for result in pending
                if not any(
                    assignment.get(source) == assignment[result] != assignment[other]
                    for other, source in pending.items()
                )
                or assignment.get(pending[result]) == assignment[result]
            ]
            for result in ready:
                source = pending.pop(result)
                yield unstash(result, source) if isinstance(source, Home) else move(result, source)
            if not ready:
                result, source = next(iter(pending.items()))
                aside = Home() if spare is None else Reg()
                if spare is not None:
                    assignment[aside] = spare
                yield stash(source, aside) if isinstance(aside, Home) else move(aside, source)
                pending[result] = aside

    return liveness.program.rewritten(change)
