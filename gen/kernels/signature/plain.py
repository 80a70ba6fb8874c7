"""Decompress and the norm test, in the operations that every instruction set has.

See docs/kernels/signature.md.
"""

from fractions import Fraction

from falconet.asm import Kernel, Label, ModuleOf, Reg
from falconet.kernels.contract import Knob, Knobs, Setting
from falconet.kernels.ntt.arithmetic import K
from falconet.kernels.ntt.ranges import Modulus, Range, exactly, require
from falconet.spec.scheme import Scheme
from falconet.tables.parameters import parameters

DOC = """Decompress, and the norm test of (s1, s2).

falconet_codec.h and falconet_norm.h state the contracts."""
LOW_BITS = 7
STEP = 1 << LOW_BITS
KNOBS: dict[str, tuple[Knob, ...]] = {"unroll": (1, 2, 4), "centring": ("multiply", "masks")}


def presets(centring: str) -> dict[str, Knobs]:
    unrolls = {"compact": 1, "balanced": 2, "unrolled": 4}
    return {name: {"unroll": unroll, "centring": centring} for name, unroll in unrolls.items()}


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


class Centring:
    """Brings a difference of two residues into [-(q - 1)/2, (q - 1)/2]."""

    # As in ntt.plain.arithmetic.Narrow: the bits that a fraction loses, and the bias on the rest.
    CUT, BIAS = 15, 2

    def __init__(self, k: Kernel, q: int, *, by_masks: bool) -> None:
        modulus = Modulus(q)
        error = (modulus.residues - modulus.residues) * modulus.error(1)
        require(error, modulus.round_tolerance, "the error of a difference")
        error += exactly(Fraction(self.BIAS << self.CUT)) - Range(0, 1 << self.CUT)
        require(error, modulus.floor_tolerance, "the error of a difference")
        self.k, self.by_masks = k, by_masks
        self.q = k.constant(q, comment="q")
        if by_masks:
            self.half = k.constant(q // 2, comment="(q - 1)/2")
        else:
            self.one = k.constant(modulus.fraction(1), comment="2^32/q")

    def __call__(self, difference: Reg) -> Reg:
        k, q = self.k, self.q
        if self.by_masks:
            residue = k.add(difference, k.and_(k.asr(difference, 31), q))
            return k.sub(residue, k.and_(k.asr(k.sub(self.half, residue), 31), q))
        fraction = k.add(k.asr(k.mul(difference, self.one), self.CUT), self.BIAS)
        return k.asr(k.mul(fraction, q), 32 - self.CUT)


def too_long(k: Kernel, scheme: Scheme, logn: int, *, unroll: int, by_masks: bool) -> None:
    """The norm test of Verify (Falcon specification, Algorithm 16): 1 if it fails, else 0.

    s1 is c - product, centred modulo q. FN-DSA also limits each coefficient. The sum has 32 bits,
    and a round adds less than 2^31, so it cannot wrap without setting its top bit first.

    Timing:   no branch or address depends on a value.
    """
    c, product, norm, high = k.arguments("c", "product", "s2_norm_low", "s2_norm_high")
    failed = k.orr(k.rsb(high, 0), norm, comment="negative once the test has failed")
    centred = Centring(k, scheme.q, by_masks=by_masks)
    # The schemes that hash their public key are those that limit s1.
    limit = k.constant(scheme.coefficient_limit**2) if scheme.key_hash_bytes else None
    end = k.add(c, 2 << logn)
    with k.repeat_while("ne", c, end):
        for offset in range(0, 2 * unroll, 2):
            s1 = centred(k.sub(k.ldrh(c, offset), k.ldrh(product, offset)))
            square = k.mul(s1, s1)
            k.add(norm, square, into=norm)
            if limit:
                k.orr(failed, k.sub(limit, square), into=failed)
        k.orr(failed, norm, into=failed)
        k.add(c, 2 * unroll, into=c)
        k.add(product, 2 * unroll, into=product)
    bound = k.constant(parameters(scheme, logn).norm_bound, comment="the bound")
    k.returns(k.lsr(k.orr(k.sub(bound, norm), failed), 31))


def add_norm_test(module: ModuleOf[K], setting: Setting, unroll: int, *, by_masks: bool) -> None:
    scheme, logn = setting.scheme, setting.logn
    unroll = min(2 * unroll if unroll > 1 else 1, 1 << logn)
    module.function("falconet_too_long", too_long, scheme, logn, unroll=unroll, by_masks=by_masks)


def add_kernels(module: ModuleOf[K], setting: Setting, knobs: Knobs) -> None:
    unroll, n = int(knobs["unroll"]), 1 << setting.logn
    module.function("falconet_decompress", decompress, setting.scheme, n, unroll=unroll)
    add_norm_test(module, setting, unroll, by_masks=knobs["centring"] == "masks")
