"""Decompress, for cores that cannot count leading zeros."""

from falconet.asm import Kernel, Label, Reg
from falconet.spec.scheme import Scheme

LOW_BITS = 7
STEP = 1 << LOW_BITS


class Window:
    """Up to 7 bits that have been loaded but not read, and then zeros.

    They start at the register's top or bottom, as the scheme orders its bits. A byte that is
    shifted left by `place` lands right behind them.
    """

    def __init__(self, k: Kernel, scheme: Scheme) -> None:
        self.k, self.from_top = k, scheme.bit_order == "msb"
        self.bits = k.mov(0, comment="the window")
        self.place = k.mov(self._place_behind(0), comment="the place of the next byte")

    def _place_behind(self, waiting: int) -> int:
        return 24 - waiting if self.from_top else waiting

    def _without(self, bits: Reg, count: int) -> None:
        (self.k.lsl if self.from_top else self.k.lsr)(bits, count, into=self.bits)

    def first_bit(self, bits: Reg) -> Reg:
        """A word that is negative if the first bit is 1."""
        return bits if self.from_top else self.k.lsl(bits, 31)

    def read_byte(self, byte: Reg) -> tuple[Reg, Reg]:
        """Append a byte and take 8 bits. Returns a word that starts with them, and the last 7."""
        k = self.k
        head = k.orr(k.lsl(byte, self.place), self.bits)
        low = k.lsr(k.lsl(head, 1 if self.from_top else 24), 32 - LOW_BITS)
        self._without(head, 8)
        return head, low

    def skip_bit(self) -> None:
        (self.k.add if self.from_top else self.k.sub)(self.place, 1, into=self.place)
        self._without(self.bits, 1)

    def waiting(self) -> Reg:
        return self.k.rsb(self.place, self._place_behind(0)) if self.from_top else self.place

    def replace(self, byte: Reg) -> None:
        """Make the byte's 8 bits the waiting ones."""
        self.k.mov(self._place_behind(8), into=self.place)
        self.k.lsl(byte, self._place_behind(0), into=self.bits)


def decompress(k: Kernel, scheme: Scheme, n: int, *, unroll: int) -> None:
    """Decompress (Falcon specification, Algorithm 18). Returns the address after the n codes, or 0.

    0 means that a code is malformed. Each code takes one new byte, and one more whenever its zeros
    use up the waiting bits. So only those further bytes are counted against the length. The time
    depends on the body, which is public.
    """
    out, norm, body, spare = k.arguments("s2", "norm", "body", "length")
    malformed, done = k.label("malformed"), k.label("done")
    k.sub(spare, n, into=spare, comment="the bytes beyond one for each code")
    k.branch(malformed, "lt", spare)
    norm_slot = k.stash(norm)
    window = Window(k, scheme)
    total, q = k.mov(0), k.constant(scheme.q, comment="q")
    limit, end = k.constant(scheme.coefficient_limit), k.add(out, 2 * n)
    with k.repeat_while("ne", out, end):
        for index in range(unroll):
            k.comment("A code.")
            head, size = window.read_byte(k.ldrb(body, index))
            k.branch(closed := k.label("closed"), "lt", window.first_bit(window.bits))
            k.branch(zeros := k.label("zeros"), "ne", window.bits)
            with k.repeat_while("eq", window.bits):
                k.add(size, k.lsl(window.waiting(), LOW_BITS), into=size)
                k.branch(malformed, "gt", size, limit)
                k.sub(spare, 1, into=spare)
                k.branch(malformed, "lt", spare)
                k.add(body, 1, into=body)
                window.replace(k.ldrb(body, index))
            k.branch(closed, "lt", window.first_bit(window.bits))
            _count_zeros(window, size, zeros)
            k.branch(malformed, "gt", size, limit)
            k.place(closed)
            window.skip_bit()
            k.mla(size, size, total, into=total)
            k.branch(positive := k.label("positive"), "ge", window.first_bit(head))
            k.branch(malformed, "eq", size, comment="minus zero")
            k.sub(q, size, into=size)
            k.place(positive)
            k.strh(size, out, 2 * index)
        k.add(body, unroll, into=body)
        k.add(out, 2 * unroll, into=out)
    k.str(total, k.unstash(norm_slot))
    k.branch(done, "eq", window.bits, comment="the last byte must end in zeros")
    k.place(malformed)
    k.mov(0, into=body)
    k.place(done)
    k.returns(body)


def _count_zeros(window: Window, size: Reg, top: Label) -> None:
    """The first waiting bit is a zero, and some other is not."""
    k = window.k
    k.place(top)
    k.add(size, STEP, into=size)
    window.skip_bit()
    k.branch(top, "ge", window.first_bit(window.bits))
