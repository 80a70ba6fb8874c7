"""The signature kernels for Thumb-2 with the DSP extension. See docs/kernels/signature.md."""

from collections.abc import Iterator

from falconet.asm import Goal
from falconet.isa.thumb.builder import Kernel, Label, Module, Reg, is_immediate
from falconet.kernels.contract import Implementation, Knobs, Setting
from falconet.kernels.signature import plain
from falconet.kernels.signature.decompress import LOW_BITS, STEP
from falconet.kernels.signature.idioms import Idioms
from falconet.kernels.signature.public_key import BOTH_LANES
from falconet.spec.scheme import Scheme
from falconet.tables.parameters import parameters


class Thumb2(Idioms[Kernel]):
    AHEAD = 2

    def or_shifted(self, a: Reg, b: Reg, shift: int) -> Reg:
        return self.k.orr(a, b, lsl=shift) if shift >= 0 else self.k.orr(a, b, lsr=-shift)

    def and_shifted(self, a: Reg, b: Reg, shift: int) -> Reg:
        return self.k.and_(a, b, lsl=shift) if shift >= 0 else self.k.and_(a, b, lsr=-shift)

    def big_endian_halfword(self, base: Reg, offset: int) -> Reg:
        return self.k.rev16(self.k.ldrh(base, offset))


class Multiplying(Thumb2):
    HAS_HIGH_WORD = True

    def high_word(self, a: Reg, b: Reg, *, signed: bool) -> Reg:
        return (self.k.smull if signed else self.k.umull)(a, b)[1]


class Window:
    """The bits that have been loaded but not read.

    They start at the register's top or bottom, as the scheme orders its bits: first the one that
    closed the last code, then up to 7 waiting bits, then zeros. A byte times `weight` lands right
    behind them.
    """

    def __init__(self, k: Kernel, scheme: Scheme) -> None:
        self.k, self.from_top = k, scheme.bit_order == "msb"
        self.bits = k.mov(0, comment="the window")
        self.weight = k.mov(self._weight(0), comment="the weight of the next byte")
        self.mask = k.mvn(self._at(0, 1, 1), comment="all but the window's first bit")
        self.bias = k.constant(-STEP)

    def _place(self, start: int, width: int) -> int:
        return 32 - start - width if self.from_top else start

    def _at(self, start: int, width: int, value: int) -> int:
        return value << self._place(start, width)

    def _weight(self, waiting: int) -> int:
        return self._at(1 + waiting, 8, 1)

    def read_byte(self, byte: Reg) -> tuple[Reg, Reg]:
        """Append a byte and take 8 bits: a sign as 0 or -1, and the low bits less STEP.

        Sets Z if all waiting bits are zeros.
        """
        k, bits = self.k, self.bits
        k.mla(byte, self.weight, bits, into=bits)
        sign = k.sbfx(bits, self._place(1, 1), 1, comment="the sign")
        size = k.orr(self.bias, bits, lsr=self._place(2, LOW_BITS), comment="the low bits, - 128")
        if self.from_top:
            k.ands(self.mask, bits, lsl=8, into=bits)
        else:
            k.ands(self.mask, bits, lsr=8, into=bits)
        return sign, size

    def waiting(self) -> Reg:
        zeros = self.k.clz(self.weight)
        first = 32 - self._weight(0).bit_length()
        return self.k.sub(zeros, first) if self.from_top else self.k.rsb(zeros, first)

    def replace(self, byte: Reg) -> None:
        """Make the byte's 8 bits the waiting ones. Sets Z if all are zeros."""
        self.k.mov(self._weight(8), into=self.weight)
        self.k.lsls(byte, self._place(1, 8), into=self.bits)

    def read_run(self) -> Reg:
        """Take zeros and the one after them, which must be waiting. Returns how many bits."""
        k = self.k
        length = k.clz(self.bits if self.from_top else k.rbit(self.bits))
        for register in (self.bits, self.weight):
            (k.lsl if self.from_top else k.lsr)(register, length, into=register)
        return length


def _fail_above(k: Kernel, value: Reg, limit: int, malformed: Label) -> None:
    """Branch if value > limit. The test is signed, as a value is 128 short until its 1 is read."""
    bound, condition = (limit, "gt") if is_immediate(limit) else (limit + 1, "ge")
    k.cmp(value, bound)
    k.branch(malformed, condition)


def _until(k: Kernel, pointer: Reg, size: int, unroll: int) -> Iterator[int]:
    """Loop until the body has moved the pointer on by `size` bytes."""
    end = k.add(pointer, size)
    with k.repeat_while("ne"):
        yield from range(unroll)
        k.cmp(pointer, end)


def decompress(k: Kernel, scheme: Scheme, n: int, *, unroll: int) -> None:
    """Decompress (Falcon specification, Algorithm 18). Returns the address after the n codes, or 0.

    0 means that a code is malformed. Each code takes one new byte, and one more whenever its zeros
    use up the waiting bits. So only those further bytes are counted against the length. The time
    depends on the body, which is public.
    """
    out, norm, body, spare = k.arguments("s2", "norm", "body", "length")
    malformed, done = k.label("malformed"), k.label("done")
    limit = scheme.coefficient_limit
    k.subs(spare, n, into=spare, comment="the bytes beyond one for each code")
    k.branch(malformed, "lo")
    norm_slot = k.stash(norm)
    window = Window(k, scheme)
    total, q_and_one = k.mov(0), k.constant(scheme.q + 1, comment="q + 1")
    for _ in _until(k, out, 2 * n, unroll):
        k.comment("A code.")
        sign, size = window.read_byte(k.ldrb(body, post=1))
        k.branch(closed := k.label("closed"), "ne")
        with k.repeat_while("eq"):
            k.add(size, window.waiting(), lsl=LOW_BITS, into=size)
            _fail_above(k, size, limit, malformed)
            k.subs(spare, 1, into=spare)
            k.branch(malformed, "lo")
            window.replace(k.ldrb(body, post=1))
        k.place(closed)
        k.add(size, window.read_run(), lsl=LOW_BITS, into=size)
        _fail_above(k, size, limit, malformed)
        k.cmn(size, sign, comment="negative only for minus zero")
        k.branch(malformed, "mi")
        k.mla(size, size, total, into=total)
        k.strh(k.mls(sign, q_and_one, k.eor(size, sign), comment="size, or q - size"), out, post=2)
    k.str(total, k.unstash(norm_slot))
    k.tst(window.bits, window.mask, comment="the last byte must end in zeros")
    k.branch(done, "eq")
    k.place(malformed)
    k.mov(0, into=body)
    k.place(done)
    k.returns(body)


def too_long(k: Kernel, scheme: Scheme, logn: int, *, words: int, unroll: int) -> None:
    """The norm test of Verify (Falcon specification, Algorithm 16): 1 if it fails, else 0.

    s1 is c - product, centred modulo q. The absolute value of a coefficient is the smaller of
    d = |c - product| and q - d. Two coefficients share a word. FN-DSA also limits each one.

    Timing:   no branch or address depends on a value.
    """
    c, product, low, high = k.arguments("c", "product", "s2_norm_low", "s2_norm_high")
    q = k.constant(scheme.q * BOTH_LANES, comment="q, twice")
    # The schemes that hash their public key are those that limit s1.
    limited = scheme.key_hash_bytes > 0
    if limited:
        limit, excess = k.constant(scheme.coefficient_limit * BOTH_LANES), k.mov(0)
    for _ in _until(k, c, 2 << logn, min(unroll, (1 << logn) // (2 * words))):
        if words == 1:
            pairs = [(k.ldr(c, post=4), k.ldr(product, post=4))]
        else:
            second = k.ldr(c, 4), k.ldr(product, 4)
            pairs = [(k.ldr(c, post=8), k.ldr(product, post=8)), second]
        for x, y in pairs:
            distance = k.orr(k.uqsub16(x, y), k.uqsub16(y, x))
            size = k.sub(distance, k.uqsub16(distance, k.sub(q, distance)))
            k.smlald(low, high, size, size)
            if limited:
                k.orr(excess, k.uqsub16(size, limit), into=excess)
    k.rsbs(low, k.constant(parameters(scheme, logn).norm_bound, comment="the bound"))
    margin = k.sbc(k.mov(0), high)
    if limited:
        k.orr(margin, k.rsb(excess, 0), into=margin)
    k.returns(k.lsr(margin, 31))


def start_module(setting: Setting, idioms: type[Thumb2], unroll: int) -> Module:
    """With all but the norm test."""
    goal: Goal = "speed" if unroll > 1 else "size"
    module = Module(plain.DOC, setting.fpu_registers, optimize=goal, pipeline=setting.pipeline)
    scheme, n = setting.scheme, 1 << setting.logn
    module.function("falconet_decompress", decompress, scheme, n, unroll=unroll)
    plain.add_key_and_point(module, idioms, setting, min(unroll, idioms.AHEAD))
    return module


def describe(setting: Setting, knobs: Knobs) -> Module:
    scheme, logn, unroll = setting.scheme, setting.logn, int(knobs["unroll"])
    module, words = start_module(setting, Multiplying, unroll), min(unroll, 2)
    module.function(
        "falconet_too_long", too_long, scheme, logn, words=words, unroll=unroll // words
    )
    return module


IMPLEMENTATION = Implementation(
    requires=("thumb2", "dsp", "long-multiply"),
    knobs={"unroll": plain.KNOBS["unroll"]},
    presets=plain.presets(),
    describe=describe,
)
