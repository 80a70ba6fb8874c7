"""The smallest transforms: one loop nest for both directions, which computes its twiddles.

The NTT's groups take the twiddles omega[1], omega[2] and so on, through all layers. The ratio
omega[i]/omega[i - 1] depends only on the number of zeros that end i, so log n ratios give them all.
The inverse takes them from omega[n - 1] downwards, and halves at each layer.
"""

from falconet.asm import Kernel, Module, Reg, Table
from falconet.kernels.ntt.arithmetic import Fractional, K
from falconet.kernels.ntt.plain.arithmetic import Plain
from falconet.kernels.ntt.ranges import Modulus, Range
from falconet.tables.ntt import twiddle_ratios

# A factor's short form is in [-q, q] here, which gives its fraction this error.
FACTOR_ERROR = Range(-1, 1)
# Where a direction's table has each of these, in bytes.
UNIT, FIRST_GROUP, FIRST_HALF, RATIOS = 0, 2, 4, 6


def direction_table(
    module: Module, modulus: Modulus, logn: int, name: str, *, inverse: bool
) -> Table:
    q, n = modulus.q, 1 << logn
    unit = pow(2, -1, q) if inverse else 1
    ratios = (modulus.halfword(ratio) % q for ratio in twiddle_ratios(q, logn, downwards=inverse))
    return module.table(
        f"{name}_steps",
        [modulus.halfword(unit) % q, *((n, 2) if inverse else (1, n)), *ratios],
        width=2,
        doc="The factor on each layer's results, the first group's number, the bytes in half of "
        "that group, and the ratios of twiddles. Factors and ratios are times -2^32 modulo q.",
    )


def entry(k: Kernel, shared: str, table: Table) -> None:
    (a,) = k.arguments("a")
    k.tail_call(shared, a, k.address(table))


def layers(k: K, arithmetic: type[Plain[K]], modulus: Modulus, logn: int) -> None:
    """All layers of the NTT or of its inverse, as the table of steps directs."""
    k.exported = False
    a, steps = k.arguments("a", "steps")
    on = arithmetic(k, modulus)

    def fraction(short: Reg, into: Reg) -> Reg:
        return k.mul(short, k.constant(modulus.inverse, comment="1/q modulo 2^32"), into=into)

    k.comment("As a fraction, the factor 1 is positive, and the inverse's 1/2 is negative.")
    unit = fraction(k.ldrh(steps, UNIT), Reg("unit"))
    twiddle, group, half = k.mov(unit), k.ldrh(steps, FIRST_GROUP), k.ldrh(steps, FIRST_HALF)
    layers_left, beyond, low_bit, group_end = (Reg() for _ in range(4))
    with k.repeat_while("ne", layers_left):
        pointer = k.mov(a)
        with k.repeat_while("eq", beyond):
            k.comment("Find the ratio by the zeros that end the group's number.")
            bits, ratio = k.mov(group), k.mov(steps)
            with k.repeat_while("eq", low_bit):
                k.add(ratio, 2, into=ratio)
                k.lsl(bits, 31, into=low_bit)
                k.lsr(bits, 1, into=bits)
            product = k.mul(k.ldrh(ratio, RATIOS - 2), twiddle)
            fraction(on.integer(Fractional(product, modulus.residues * FACTOR_ERROR)).reg, twiddle)
            k.add(group, 1, into=group)
            k.add(pointer, half, into=group_end)
            with k.repeat_while("ne", pointer, group_end):
                _butterfly(on, pointer, half, unit, twiddle)
            k.add(pointer, half, into=pointer)
            k.lsr(k.sub(pointer, a), logn + 1, into=beyond)
        k.lsr(half, 1, into=half)
        k.branch(forward := k.label("forward"), "ge", unit)
        k.lsl(half, 2, into=half)
        k.place(forward)
        k.lsl(k.lsr(half, 1), 32 - logn, into=layers_left, comment="0 unless 2 <= half <= n")


def _butterfly(on: Plain[K], pointer: Reg, half: Reg, unit: Reg, twiddle: Reg) -> None:
    """The inverse adds and subtracts before it multiplies, and the NTT afterwards."""
    k, value = on.k, on.modulus.residues
    x, y = k.ldrh(pointer), k.ldrh(pointer, half)
    k.branch(forward := k.label("forward"), "ge", unit)
    k.sub(y, x, into=y)
    k.add(k.lsl(x, 1), y, into=x)
    k.place(forward)
    k.mul(x, unit, into=x)
    k.mul(y, twiddle, into=y)
    k.branch(inverse := k.label("inverse"), "lt", unit)
    k.add(x, y, into=x)
    k.sub(x, k.lsl(y, 1), into=y)
    k.place(inverse)
    error = (value + value) * FACTOR_ERROR
    k.strh(on.residue(Fractional(y, error)).reg, pointer, half)
    k.strh(on.residue(Fractional(x, error)).reg, pointer, post=2)
