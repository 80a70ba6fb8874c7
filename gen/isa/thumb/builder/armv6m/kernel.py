"""What a description for Armv6-M writes to.

Instructions have three addresses here, and any variable as an operand. `lower` mends both.
"""

from collections.abc import Sequence

from falconet.asm.code import (
    WORD,
    BuilderError,
    Flags,
    Frame,
    Instruction,
    Memory,
    Outer,
    Reg,
    Transfer,
    registers_in,
)
from falconet.asm.composed import Binary, ComposedKernel, Unary, word
from falconet.isa.thumb.builder.control import Control

# The flags that each instruction changes, whether or not that is wanted.
CHANGES = {
    **dict.fromkeys(("add", "sub", "adc", "sbc", "rsb"), Flags.ALL),
    **dict.fromkeys(("and", "orr", "eor", "bic", "mvn", "mul"), Flags.NZ),
    **dict.fromkeys(("lsl", "lsr", "asr", "ror"), Flags.NZ | Flags.C),
}
SHIFTS = ("lsl", "lsr", "asr")
EXTENSIONS = {0xFF: "uxtb", 0xFFFF: "uxth"}
# The base takes the eighth register.
LONGEST_LIST = 7


class Kernel(ComposedKernel, Control):
    LINK_VARIABLE = Outer

    adc, sbc = Binary(), Binary()
    adds, subs, adcs, sbcs, rsbs = Binary(), Binary(), Binary(), Binary(), Binary()
    ands, orrs, eors, bics, muls = Binary(), Binary(), Binary(), Binary(), Binary()
    lsls, lsrs, asrs, rors = Binary(), Binary(), Binary(), Binary()
    movs, mvns, rev, rev16, revsh = Unary(), Unary(), Unary(), Unary(), Unary()

    def high(self, value: Reg | int, name: str = "") -> Reg:
        """A copy that lives in r8, r10 to r12 or lr, where add, cmp and mov can use it."""
        return self.mov(self._in_register(value), into=Outer(name))

    def cmp(self, a: Reg, b: Reg | int, *, comment: str = "") -> None:
        is_held = isinstance(b, int) and word(b) < 256
        self._compare("cmp", a, b if is_held else self._in_register(b), Flags.ALL, comment)

    def cmn(self, a: Reg, b: Reg | int, *, comment: str = "") -> None:
        self._compare("cmn", a, self._in_register(b), Flags.ALL, comment)

    def tst(self, a: Reg, b: Reg | int, *, comment: str = "") -> None:
        self._compare("tst", a, self._in_register(b), Flags.NZ, comment)

    def ldm(
        self,
        base: Reg | Frame,
        registers: int | Sequence[Reg],
        *,
        writeback: bool = False,
        comment: str = "",
    ) -> tuple[Reg, ...]:
        """Load words in a row into the given variables, or into that many new ones."""
        if isinstance(registers, int):
            registers = [Reg() for _ in range(registers)]
        self._transfer("ldm", base, tuple(registers), writeback, comment)
        return tuple(registers)

    def stm(
        self,
        base: Reg | Frame,
        values: Sequence[Reg],
        *,
        writeback: bool = False,
        comment: str = "",
    ) -> None:
        self._transfer("stm", base, tuple(values), writeback, comment)

    def tail_call(self, function: str, *arguments: Reg) -> None:
        """A call and a return, since no branch reaches another section."""
        self.returns(*self.call(function, *arguments, results=2))

    def _count_down(self, counter: Reg) -> None:
        self.subs(counter, 1, into=counter)

    def _is_cheap(self, value: int) -> bool:
        return value < 256

    def _compare(self, name: str, a: Reg, b: Reg | int, kills: Flags, comment: str) -> None:
        self.emit(Instruction(name, (a, b), (), registers_in(a, b), kills=kills, comment=comment))

    def _operate(self, name: str, result: Reg, *sources: Reg | int) -> None:
        sets_flags = name.endswith("s")
        mnemonic = name.removesuffix("s")
        kills = CHANGES.get(mnemonic, Flags.NZ) if sets_flags else Flags.NONE
        if mnemonic in (*SHIFTS, "ror") and isinstance(sources[-1], Reg):
            kills &= Flags.NZ  # A count of zero keeps the carry.
        reads = Flags.C if mnemonic in ("adc", "sbc") else Flags.NONE
        uses = registers_in(*sources)
        self.emit(
            Instruction(mnemonic, (result, *sources), (result,), uses, sets_flags, reads, kills)
        )

    def _unary(self, name: str, result: Reg, a: Reg) -> None:
        self._operate(name, result, a)

    def _binary(self, name: str, result: Reg, a: Reg, b: Reg | int) -> None:
        kind, s = name[:3], name[3:]
        if isinstance(b, int) and kind in ("add", "sub"):
            if -b & WORD in range(1, 511):
                kind, b = "sub" if kind == "add" else "add", -b & WORD
            if 255 < b <= 510 and not s:
                self._operate(kind, partial := Reg(), a, 255)
                a, b = partial, b - 255
            self._operate(kind + s, result, a, b if b < 256 else self.constant(b))
        elif kind == "rsb" and b != 0:
            self._operate("sub" + s, result, self._in_register(b), a)
        elif kind in (*SHIFTS, "ror") and b == 0:
            self._operate("movs", result, a)
        elif name == "and" and isinstance(b, int) and b in EXTENSIONS:
            self._operate(EXTENSIONS[b], result, a)
        else:
            self._operate(name, result, a, b if kind in (*SHIFTS, "rsb") else self._in_register(b))

    def _access(self, name: str, value: Reg | int, memory: Memory) -> None:
        value, loads = self._in_register(value), name.startswith("ld")
        base, offset, size = memory.base, memory.offset, memory.size
        if memory.mode == "post":
            assert isinstance(base, Reg)
            if offset == size == 4:
                self._transfer("ldm" if loads else "stm", base, (value,), True, "")
            else:
                self._access(name, value, Memory(base, size=size))
                self.add(base, offset, into=base)
            return
        if isinstance(base, Frame) and isinstance(offset, int) and size < 4:
            near = offset if offset < 32 * size else offset % 4
            base, offset = self.address(base, offset - near), near
        if isinstance(base, Reg) and isinstance(offset, int):
            if offset not in range(0, 32 * size, size):
                offset = self.constant(offset)
            elif name in ("ldrsh", "ldrsb"):
                # These take only a register as their offset.
                self._access("ldr" + name[-1], unsigned := Reg(), Memory(base, offset, size=size))
                self._operate("sxt" + name[-1], value, unsigned)
                return
        defs, stored = ((value,), ()) if loads else ((), (value,))
        operands = (value, Memory(base, offset, size=size))
        self.emit(
            Instruction(name, operands, defs, stored + registers_in(base, offset), loads=loads)
        )

    def _transfer(
        self, name: str, base: Reg | Frame, data: tuple[Reg, ...], writeback: bool, comment: str
    ) -> None:
        if not 0 < len(data) <= LONGEST_LIST:
            raise BuilderError(f"{name} takes 1 to {LONGEST_LIST} registers, not {len(data)}")
        if isinstance(base, Frame) and writeback:
            raise BuilderError(f"{name} cannot move a frame")
        # The instruction always moves its base. If that is not wanted, it gets a copy.
        if isinstance(base, Frame):
            base = self.mov(self.address(base))
        elif not writeback:
            base = self.mov(base)
        loaded, stored = (data, ()) if name == "ldm" else ((), data)
        self.emit(
            Instruction(
                name,
                (Transfer(base, data, True),),
                (*loaded, base),
                (*stored, base),
                apart=(*loaded, *dict.fromkeys(stored), base),
                loads=bool(loaded),
                comment=comment,
            )
        )
