"""A node of two FFT values with its children and leaves. falconet_node.h states the contract.

From its target to its eight samples, no intermediate value leaves the FPU's registers. Those that
must outlast a call of the sampler fit d8 to d15.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from falconet.isa.thumb.builder import Double, Kernel, Reg
from falconet.kernels.fpu.thumb2.arithmetic import COMPLEX, REAL, ROOTS, Arithmetic, Complex, Factor
from falconet.kernels.fpu.thumb2.passes import correct_two

# falconet_fpu_layout.c defines these, and asserts the layouts.
LEAF_CONSTANTS = "falconet_leaf_constants"
LEAF_MAX_AT, INVERSE_SIGMA_AT = 8, 16
FAULTS_AT = 8
L10_ADJ_AT, D00_AT, D11_AT = 0, 4, 8


class Child(NamedTuple):
    """A node of one FFT value. ffSampling uses `widths.re` first."""

    l10_adj: Complex
    widths: Complex


def _first_root(c: Arithmetic, table: Reg) -> Complex:
    """Entry 0 of the table. A quarter turn makes it the root of a node of two FFT values."""
    return c.load(table, 1)[0]


def _inverse_widths(c: Arithmetic, state: Reg, leaves: Sequence[Double]) -> Complex:
    k = c.k
    k.comment("A leaf outside the scheme's range is noted, and the smallest takes its place.")
    constants = k.address(LEAF_CONSTANTS)
    least = k.ldrd(constants)
    faults = k.ldr(state, FAULTS_AT)
    roots = []
    for leaf in leaves:
        low, high = c.fpu.words(leaf)
        most = k.ldrd(constants, LEAF_MAX_AT)
        k.cmp(most[0], low)
        signs = k.orr(k.sbc(most[1], high), high)
        k.cmp(low, least[0])
        faulty = k.asr(k.orr(signs, k.sbc(high, least[1])), 31)
        faults = k.orr(faults, faulty)
        pairs = zip((low, high), least, strict=True)
        words = [k.eor(word, k.and_(k.eor(word, other), faulty)) for word, other in pairs]
        roots.append(c.fpu.sqrt(c.fpu.from_words(*words)))
    k.str(faults, state, FAULTS_AT)
    return c.scale(Complex(*roots), c.fpu.load(constants, INVERSE_SIGMA_AT))


def _grow_child(c: Arithmetic, state: Reg, diagonal: Reg) -> Child:
    c.k.comment("Split a diagonal. The LDL of its halves gives a child's L10* and both its leaves.")
    x, y = c.fpu.load_many(diagonal, 2)
    root = Factor.of(_first_root(c, c.k.address(ROOTS))).turned
    a, b = c.splitfft_diagonal(x, y, root, c.fpu.constant(0.5))
    l10_adj, d11 = c.ldl(b, a, a, c.fpu.constant(1.0))
    return Child(l10_adj, _inverse_widths(c, state, (d11, a)))


class _FfSampling:
    def __init__(self, c: Arithmetic, state: Reg) -> None:
        self.c = c
        self.state = state
        self.outgoing = c.k.frame(REAL)

    def _sample(self, centre: Double, width: Double) -> Reg:
        k, fpu = self.c.k, self.c.fpu
        k.comment("Sample. The arguments go where softfp wants them, and where the hard ABI does.")
        in_core = fpu.words(centre, into=(Reg(pin=2), Reg(pin=3)))
        fpu.store(width, self.outgoing)
        in_fpu = fpu.copy(centre, into=Double(pin=0)), fpu.copy(width, into=Double(pin=1))
        return k.call("falconet_samplerz", self.state, results=1, pinned=(*in_core, *in_fpu))[0]

    def _sample_value(self, t: Complex, width: Double) -> Complex:
        whole = [self._sample(centre, width) for centre in t]
        return Complex(*map(self.c.fpu.from_int, whole))

    def child(self, t: Sequence[Complex], get: Callable[[], Child]) -> tuple[Complex, Complex]:
        """splitfft of two FFT values of a target, ffSampling on the child, and mergefft."""
        c = self.c
        c.k.comment("Split two FFT values into a child's t0 and t1.")
        table, half = c.k.address(ROOTS), c.fpu.constant(0.5)
        half_root = Factor.of(c.scale(_first_root(c, table), half)).turned
        t0, t1 = c.split(t[0], t[1], half_root, half)
        l10_adj, widths = get()
        z1 = self._sample_value(t1, widths.re)
        c.k.comment("t0 += (t1 - z1) L10")
        t0 = c.add(t0, c.correction(c.sub(t1, z1), l10_adj))
        # Only now is there room for z1 among the registers that calls preserve.
        z1 = Complex(*map(c.fpu.copy, z1))
        z0 = self._sample_value(t0, widths.im)
        c.k.comment("Merge z0 and z1.")
        return c.butterfly(z0, z1, Factor.of(_first_root(c, c.k.address(ROOTS))).turned)

    def node(self, t0: Reg, l10_adj: Reg, get: Callable[[int], Child]) -> None:
        """`get` gives the child of the diagonal at that offset in a falconet_node."""
        c = self.c
        t1 = c.k.add(t0, 2 * COMPLEX)
        z1 = self.child(c.load(t1, 2), lambda: get(D11_AT))
        c.store(t0, self.child(correct_two(c, t0, t1, l10_adj, z1), lambda: get(D00_AT)))


def ffsampling(k: Kernel, *, accumulate: bool) -> None:
    """ffSampling (Falcon specification, Algorithm 11) on a stored node of two FFT values."""
    state, t, l10_adj, below = k.arguments("state", "t", "l10_adj", "below")
    c = Arithmetic(k, accumulate=accumulate)
    _FfSampling(c, state).node(t, l10_adj, lambda _: Child(*c.load(below, 2, advance=True)))


def ffldl(k: Kernel, *, accumulate: bool) -> None:
    """ffLDL* (Falcon specification, Algorithm 9): store both children of a node of two values."""
    state, below, node = k.arguments("state", "below", "node")
    c = Arithmetic(k, accumulate=accumulate)
    for diagonal in (D11_AT, D00_AT):
        c.store(below, _grow_child(c, state, k.ldr(node, diagonal)), advance=True)


def ffsampling_fresh(k: Kernel, *, accumulate: bool) -> None:
    """ffSampling on a node of two FFT values, with ffLDL for its children on the way."""
    state, t, node = k.arguments("state", "t", "node")
    c = Arithmetic(k, accumulate=accumulate)
    _FfSampling(c, state).node(
        t, k.ldr(node, L10_ADJ_AT), lambda at: _grow_child(c, state, k.ldr(node, at))
    )
