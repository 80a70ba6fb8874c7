"""The functions of falconet_binary64.h. Each docstring becomes a comment in the assembly."""

from falconet.isa.thumb.builder import Kernel, Reg
from falconet.kernels.binary64.thumb2 import conversions, newton, products, sums
from falconet.kernels.binary64.thumb2.pieces import load, negate, store
from falconet.kernels.wide.steps import Wide

RE, IM = 0, 8


def _operand(k: Kernel) -> Wide:
    return Wide(*k.arguments("x_low", "x_high"))


def _operands(k: Kernel) -> tuple[Wide, Wide]:
    words = k.arguments("x_low", "x_high", "y_low", "y_high")
    return Wide(*words[:2]), Wide(*words[2:])


def _sum(k: Kernel, x: Wide, y: Wide, *, inline: bool) -> Wide:
    return sums.add(k, x, y) if inline else Wide(*k.call("falconet_f64_add", *x, *y, results=2))


def _product(k: Kernel, x: Wide, y: Wide, *, inline: bool) -> Wide:
    if inline:
        return products.multiply(k, x, y)
    return Wide(*k.call("falconet_f64_mul", *x, *y, results=2))


def add(k: Kernel) -> None:
    """x + y"""
    k.returns(*sums.add(k, *_operands(k)))


def sub(k: Kernel, *, inline: bool) -> None:
    """x - y"""
    x, y = _operands(k)
    k.returns(*_sum(k, x, negate(k, y), inline=inline))


def add_sub(k: Kernel, *, inline: bool) -> None:
    """(*x, *y) = (*x + *y, *x - *y)"""
    x, y = k.arguments("x", "y")
    if inline:
        _add_sub_at(k, x, y, RE)
        return
    total = _sum(k, load(k, x), load(k, y), inline=False)
    store(k, _sum(k, load(k, x), negate(k, load(k, y)), inline=False), y)
    store(k, total, x)


def mul(k: Kernel) -> None:
    """x y"""
    k.returns(*products.multiply(k, *_operands(k)))


def square(k: Kernel, *, inline: bool) -> None:
    """x^2"""
    x = _operand(k)
    k.returns(*(products.square(k, x) if inline else _product(k, x, x, inline=False)))


def div(k: Kernel, *, unroll: int) -> None:
    """x / y, where y is not 0."""
    k.returns(*newton.divide(k, *_operands(k), unroll=unroll))


def sqrt(k: Kernel, *, unroll: int) -> None:
    """The square root of x, which is not negative."""
    k.returns(*newton.square_root(k, _operand(k), unroll=unroll))


def from_int(k: Kernel) -> None:
    """A signed word as a number."""
    k.returns(*conversions.from_int(k, *k.arguments("value")))


def nearest(k: Kernel) -> None:
    """The nearest integer, ties to even, for |x| < 2^31 - 1/2."""
    k.returns(conversions.nearest(k, _operand(k)))


def floor(k: Kernel) -> None:
    """The largest integer not above x, for |x| < 2^31."""
    k.returns(conversions.floor(k, _operand(k)))


def trunc(k: Kernel) -> None:
    """x without its fraction, for |x| < 2^31."""
    k.returns(conversions.truncate(k, _operand(k)))


def to_fixed(k: Kernel) -> None:
    """2 trunc(2^63 x) modulo 2^64, for |x| <= 1."""
    k.returns(*conversions.to_fixed(k, _operand(k)))


def _add_sub_at(k: Kernel, x: Reg, y: Reg, part: int, second: Wide | None = None) -> None:
    """Add-sub on one part of *x and *y. `second` is that part of *y, if it is at hand."""
    total, difference = sums.add_sub(k, load(k, x, part), second or load(k, y, part))
    store(k, total, x, part)
    store(k, difference, y, part)


def _complex_product(k: Kernel, z: Reg, a: Reg, b: Reg, *, conjugate: bool) -> Wide:
    """*a times *b, or times its conjugate. Stores the real part to z and returns the other."""

    def term(of_a: int, of_b: int) -> Wide:
        return products.multiply(k, load(k, a, of_a), load(k, b, of_b))

    first, second = term(RE, RE), term(IM, IM)
    real = sums.add(k, first, second if conjugate else negate(k, second))
    first = term(RE, IM)
    last_factors = load(k, a, IM), load(k, b, RE)
    k.comment("Everything has been read, so the result may overwrite an operand.")
    store(k, real, z, RE)
    second = products.multiply(k, *last_factors)
    return sums.add(k, negate(k, first) if conjugate else first, second)


def complex_product(k: Kernel, *, inline: bool) -> None:
    """*z = *a times *b. z may be a or b."""
    z, a, b = k.arguments("z", "a", "b")
    if inline:
        store(k, _complex_product(k, z, a, b, conjugate=False), z, IM)
        return

    def term(of_a: int, of_b: int) -> Wide:
        return _product(k, load(k, a, of_a), load(k, b, of_b), inline=False)

    first = term(RE, RE)
    real = _sum(k, negate(k, term(IM, IM)), first, inline=False)
    first = term(RE, IM)
    store(k, _sum(k, term(IM, RE), first, inline=False), z, IM)
    store(k, real, z, RE)


def _call_add_sub(k: Kernel, x: Reg, y: Reg) -> None:
    k.call("falconet_f64_add_sub", x, y)
    k.call("falconet_f64_add_sub", k.add(x, IM), k.add(y, IM))


def butterfly(k: Kernel, *, inline: bool) -> None:
    """(*x, *y) = (*x + *y *w, *x - *y *w)"""
    x, y, w = k.arguments("x", "y", "w")
    if inline:
        _add_sub_at(k, x, y, IM, _complex_product(k, y, y, w, conjugate=False))
        _add_sub_at(k, x, y, RE)
    else:
        k.call("falconet_complex_product", y, y, w)
        _call_add_sub(k, x, y)


def inverse_butterfly(k: Kernel, *, inline: bool) -> None:
    """(*x, *y) = (*x + *y, (*x - *y) conj *w)"""
    x, y, w = k.arguments("x", "y", "w")
    if inline:
        root = k.stash(w)
        _add_sub_at(k, x, y, RE)
        _add_sub_at(k, x, y, IM)
        store(k, _complex_product(k, y, y, k.unstash(root), conjugate=True), y, IM)
    else:
        conjugate = k.address(k.frame(16))
        store(k, load(k, w, RE), conjugate, RE)
        store(k, negate(k, load(k, w, IM)), conjugate, IM)
        _call_add_sub(k, x, y)
        k.call("falconet_complex_product", y, y, conjugate)
