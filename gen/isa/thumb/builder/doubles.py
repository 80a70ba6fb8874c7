"""The double-precision instructions of the Cortex-M7, on variables. None of them fuses."""

from collections.abc import Sequence

from falconet.asm.code import (
    BuilderError,
    Frame,
    Instruction,
    Memory,
    Operand,
    Reg,
    Transfer,
    registers_in,
)
from falconet.isa.thumb.builder.kernel import Kernel
from falconet.isa.thumb.builder.operands import Double, LowWord


class Fpu:
    """Emits into a kernel. As there, each result is a new variable unless `into` names one."""

    def __init__(self, kernel: Kernel) -> None:
        if not kernel.fpu_registers:
            raise BuilderError("double precision needs FPU registers")
        self.k = kernel
        kernel.has_doubles = True

    def _emit(
        self, mnemonic: str, operands: Sequence[Operand], defs: Sequence[Reg], uses: Sequence[Reg]
    ) -> None:
        # As for a raw instruction, the blank keeps the later passes from shortening it.
        step = Instruction(f"{mnemonic} ", tuple(operands), tuple(defs), tuple(uses), in_fpu=True)
        step.loads = mnemonic.startswith("vld")
        self.k.emit(step)

    def _compute(self, name: str, *sources: Double, into: Double | None = None) -> Double:
        result = into or Double()
        self._emit(f"{name}.f64", (result, *sources), [result], sources)
        return result

    # Arithmetic

    def add(self, a: Double, b: Double) -> Double:
        return self._compute("vadd", a, b)

    def sub(self, a: Double, b: Double) -> Double:
        return self._compute("vsub", a, b)

    def mul(self, a: Double, b: Double, *, negated: bool = False) -> Double:
        return self._compute("vnmul" if negated else "vmul", a, b)

    def accumulate(self, total: Double, a: Double, b: Double, *, negated: bool = False) -> Double:
        """total += a b, or -= if negated, in place. The product is rounded, and then the sum."""
        self._emit("vmls.f64" if negated else "vmla.f64", (total, a, b), [total], (total, a, b))
        return total

    def div(self, a: Double, b: Double) -> Double:
        return self._compute("vdiv", a, b)

    def sqrt(self, a: Double) -> Double:
        return self._compute("vsqrt", a)

    # Moves

    def copy(self, a: Double, *, into: Double | None = None) -> Double:
        return self._compute("vmov", a, into=into)

    def constant(self, value: float) -> Double:
        """One of the few values that an instruction can hold, such as 0.5 and 1.0."""
        result = Double()
        self._emit("vmov.f64", (result, f"#{value}"), [result], ())
        return result

    def from_words(self, low: Reg, high: Reg) -> Double:
        result = Double()
        self._emit("vmov", (result, low, high), [result], (low, high))
        return result

    def words(self, a: Double, *, into: tuple[Reg, Reg] | None = None) -> tuple[Reg, Reg]:
        pair = into or (Reg(), Reg())
        self._emit("vmov", (*pair, a), pair, [a])
        return pair

    def from_int(self, value: Reg) -> Double:
        """The value of a signed word."""
        result = Double()
        self._emit("vmov", (LowWord(result), value), [result], [value])
        self._emit("vcvt.f64.s32", (result, LowWord(result)), [result], [result])
        return result

    # Memory

    def load(self, base: Reg | Frame, offset: int = 0, *, into: Double | None = None) -> Double:
        result = into or Double()
        self._emit("vldr", (result, _near(base, offset)), [result], registers_in(base))
        return result

    def store(self, value: Double, base: Reg | Frame, offset: int = 0) -> None:
        self._emit("vstr", (value, _near(base, offset)), (), registers_in(value, base))

    def load_many(self, base: Reg, count: int, *, writeback: bool = False) -> tuple[Double, ...]:
        values = tuple(Double() for _ in range(count))
        moved = [base] if writeback else []
        self._emit("vldmia", [Transfer(base, values, writeback)], (*values, *moved), [base])
        return values

    def store_many(self, base: Reg, values: Sequence[Double], *, writeback: bool = False) -> None:
        moved = [base] if writeback else []
        self._emit("vstmia", [Transfer(base, tuple(values), writeback)], moved, (*values, base))


def _near(base: Reg | Frame, offset: int) -> Memory:
    distance = offset + (base.offset if isinstance(base, Frame) else 0)
    if distance % 4 or abs(distance) > 1020:
        raise BuilderError(f"vldr and vstr cannot reach the offset {distance}")
    return Memory(base, offset, size=8)
