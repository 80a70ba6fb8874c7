"""A node of two slots with its children and leaves. falconet_node.h states the contract.

From its target to its eight samples, no intermediate value leaves the FPU's registers. Those that
must outlast a call of the sampler fit d8 to d15.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from falconet.isa.thumb.builder import Double, Kernel, Reg
from falconet.kernels.fpu.thumb2.arithmetic import REAL, ROOTS, SLOT, Arithmetic, Complex, Factor
from falconet.kernels.fpu.thumb2.passes import correct_two

# falconet_fpu_layout.c defines these, and asserts the layouts.
LEAF_CONSTANTS = "falconet_leaf_constants"
LEAF_MAX_AT, INVERSE_SIGMA_AT = 8, 16
FAULTS_AT = 8
M_AT, A_AT, D_PRIME_AT = 0, 4, 8


class Child(NamedTuple):
    """A node of one slot. The walk samples with `widths.re` first."""

    m: Complex
    widths: Complex


def _first_root(c: Arithmetic, table: Reg) -> Complex:
    """Entry 0 of the table. A quarter turn makes it the root of a node of two slots."""
    return c.load(table, 1)[0]


def _inverse_widths(c: Arithmetic, walker: Reg, leaves: Sequence[Double]) -> Complex:
    k = c.k
    k.comment("A leaf outside the scheme's range is noted, and the smallest takes its place.")
    constants = k.address(LEAF_CONSTANTS)
    least = k.ldrd(constants)
    faults = k.ldr(walker, FAULTS_AT)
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
    k.str(faults, walker, FAULTS_AT)
    return c.scale(Complex(*roots), c.fpu.load(constants, INVERSE_SIGMA_AT))


def _grow_child(c: Arithmetic, walker: Reg, diagonal: Reg) -> Child:
    c.k.comment("Split a diagonal. The LDL of its halves gives a child's m and both its leaves.")
    x, y = c.fpu.load_many(diagonal, 2)
    root = Factor.of(_first_root(c, c.k.address(ROOTS))).turned
    a, b = c.split_diagonal(x, y, root, c.fpu.constant(0.5))
    m, d_prime = c.ldl(b, a, a, c.fpu.constant(1.0))
    return Child(m, _inverse_widths(c, walker, (d_prime, a)))


class _Walk:
    def __init__(self, c: Arithmetic, walker: Reg) -> None:
        self.c = c
        self.walker = walker
        self.outgoing = c.k.frame(REAL)

    def _sample(self, centre: Double, width: Double) -> Reg:
        k, fpu = self.c.k, self.c.fpu
        k.comment("Sample. The arguments go where softfp wants them, and where the hard ABI does.")
        in_core = fpu.words(centre, into=(Reg(pin=2), Reg(pin=3)))
        fpu.store(width, self.outgoing)
        in_fpu = fpu.copy(centre, into=Double(pin=0)), fpu.copy(width, into=Double(pin=1))
        return k.call("falconet_sample", self.walker, results=1, pinned=(*in_core, *in_fpu))[0]

    def _sample_slot(self, t: Complex, width: Double) -> Complex:
        whole = [self._sample(centre, width) for centre in t]
        return Complex(*map(self.c.fpu.from_int, whole))

    def child(self, t: Sequence[Complex], get: Callable[[], Child]) -> tuple[Complex, Complex]:
        """Two slots of a target, split, walked and merged again."""
        c = self.c
        c.k.comment("Split two slots into a child's t0 and t1.")
        table, half = c.k.address(ROOTS), c.fpu.constant(0.5)
        half_root = Factor.of(c.scale(_first_root(c, table), half)).turned
        t0, t1 = c.split(t[0], t[1], half_root, half)
        m, widths = get()
        z1 = self._sample_slot(t1, widths.re)
        c.k.comment("t0 += (t1 - z1) m*")
        t0 = c.add(t0, c.correction(c.sub(t1, z1), m))
        # Only now is there room for z1 among the registers that calls preserve.
        z1 = Complex(*map(c.fpu.copy, z1))
        z0 = self._sample_slot(t0, widths.im)
        c.k.comment("Merge z0 and z1.")
        return c.butterfly(z0, z1, Factor.of(_first_root(c, c.k.address(ROOTS))).turned)

    def node(self, t0: Reg, m: Reg, get: Callable[[int], Child]) -> None:
        """`get` gives the child of the diagonal at that offset in a falconet_node."""
        c = self.c
        t1 = c.k.add(t0, 2 * SLOT)
        z1 = self.child(c.load(t1, 2), lambda: get(D_PRIME_AT))
        c.store(t0, self.child(correct_two(c, t0, t1, m, z1), lambda: get(A_AT)))


def walk(k: Kernel, *, accumulate: bool) -> None:
    """The walk through a stored node of two slots."""
    walker, t, m, below = k.arguments("walker", "t", "m", "below")
    c = Arithmetic(k, accumulate=accumulate)
    _Walk(c, walker).node(t, m, lambda _: Child(*c.load(below, 2, advance=True)))


def store(k: Kernel, *, accumulate: bool) -> None:
    """Write both children of a node of two slots."""
    walker, below, node = k.arguments("walker", "below", "node")
    c = Arithmetic(k, accumulate=accumulate)
    for diagonal in (D_PRIME_AT, A_AT):
        c.store(below, _grow_child(c, walker, k.ldr(node, diagonal)), advance=True)


def walk_fresh(k: Kernel, *, accumulate: bool) -> None:
    """The walk through a node of two slots, whose children are worked out on the way."""
    walker, t, node = k.arguments("walker", "t", "node")
    c = Arithmetic(k, accumulate=accumulate)
    _Walk(c, walker).node(t, k.ldr(node, M_AT), lambda at: _grow_child(c, walker, k.ldr(node, at)))
