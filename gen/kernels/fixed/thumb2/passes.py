"""Passes over a polynomial's FFT values. A value takes 16 bytes, and so does a root of unity."""

from collections.abc import Callable

from falconet.isa.thumb.builder import Kernel, Reg, Table
from falconet.kernels.binary64.thumb2.pieces import Wide, full_product, load
from falconet.kernels.fixed.thumb2 import arithmetic as on


def _first_root(k: Kernel, roots: Table, half: Reg) -> Reg:
    root = k.add(k.address(roots, -16), half, lsl=4)
    root.points_to_flash = True
    return root


def layer(k: Kernel, roots: Table) -> None:
    """(even, odd) becomes even/2 +- omega odd/2, in each block of 2 half FFT values."""
    even, half, fft_size = k.arguments("even", "half", "fft_size")
    end = k.stash(k.add(even, fft_size, lsl=4))
    root = _first_root(k, roots, half)
    span = k.lsl(half, 4)
    kept_span = k.stash(span)
    with k.repeat_while("ne"):
        odd = k.add(even, span)
        block_end = k.mov(odd)
        with k.repeat_while("ne"):
            turned = on.turn(k, on.load_value(k, odd), root)
            for y in turned:
                halved = on.halve(k, load(k, even))
                total, difference = on.add(k, halved, y), on.sub(k, halved, y)
                on.store_next(k, even, total)
                on.store_next(k, odd, difference)
            k.cmp(even, block_end)
        k.unstash(kept_span, into=span)
        k.sub(root, span, into=root)
        k.mov(odd, into=even)
        k.cmp(even, k.unstash(end))


def split_value(k: Kernel, even: Reg, odd: Reg, root: Reg) -> None:
    """splitfft of one pair of values. Like the other single steps, it advances its pointers."""
    differences = []
    for part in range(2):
        x, y = load(k, even), load(k, odd, 8 * part)
        differences.append(on.sub(k, x, y))
        on.store_next(k, even, on.add(k, x, y))
    turned = on.turn(k, on.FftValue(*differences), root, conjugate=True)
    on.store_next(k, odd, *(on.add(k, part, part) for part in turned))


def splitfft(k: Kernel, roots: Table) -> None:
    """splitfft (Falcon specification, Algorithm 1): (x, y) becomes (x + y, (x - y)/omega)."""
    even, half = k.arguments("even", "half")
    root = _first_root(k, roots, half)
    odd = k.add(even, half, lsl=4)
    with k.repeat_while("ne"):
        split_value(k, even, odd, root)
        k.subs(half, 1, into=half)


def twist(k: Kernel, roots: Table) -> None:
    """v becomes omega v/2."""
    v, half = k.arguments("v", "half")
    root = _first_root(k, roots, half)
    with k.repeat_while("ne"):
        on.store_next(k, v, *on.turn(k, on.load_value(k, v), root))
        k.subs(half, 1, into=half)


def next_lambda(k: Kernel, lambdas: Reg, mirror: Reg) -> on.Digits:
    high = k.ldr(lambdas, 4)
    low = k.ldr(lambdas, post=8)
    return on.digits(k, Wide(k.eor(low, mirror), k.eor(high, mirror)))


def couple_value(k: Kernel, t: Reg, u: Reg, root: Reg, get_factor: Callable[[], on.Digits]) -> None:
    """One value of `couple`. Lambda is fetched late, when registers have come free for it."""
    turned = on.turn(k, on.load_value(k, u), root, small=True)
    on.store_next(k, u, *turned)
    factor = get_factor()
    parts = [on.digits(k, part) for part in turned]
    crosses = [on.cross_terms(k, part, factor) for part in parts]
    for part, cross in zip(parts, crosses, strict=True):
        total = Wide(*k.smlal(*load(k, t), part.high, factor.high))
        on.store_next(k, t, on.add_word(k, total, cross))


def couple(k: Kernel, roots: Table) -> None:
    """ffSampling's update of t0: (t, u) becomes (t + lambda y/2, y), for y = omega u/2."""
    t, half, lambdas, mirror = k.arguments("t", "half", "lambda", "mirror")
    kept_mirror = k.stash(mirror)
    root = _first_root(k, roots, half)
    u = k.add(t, half, lsl=4)
    end = k.stash(u)
    with k.repeat_while("ne"):
        couple_value(k, t, u, root, lambda: next_lambda(k, lambdas, k.unstash(kept_mirror)))
        k.cmp(t, k.unstash(end))


def merge_value(k: Kernel, even: Reg, odd: Reg, factor: on.Digits) -> None:
    for _ in range(2):
        y, u = load(k, odd), load(k, even)
        v = on.product(k, on.digits(k, y), factor)
        rest = on.sub(k, on.halve(k, u), on.add(k, v, v))
        on.store_next(k, even, on.add(k, rest, y))
        on.store_next(k, odd, on.sub(k, rest, y))


def mergefft(k: Kernel) -> None:
    """mergefft (Falcon specification, Algorithm 2): (u, y) becomes u/2 - lambda y +- y."""
    even, half, lambdas, mirror = k.arguments("even", "half", "lambda", "mirror")
    odd = k.add(even, half, lsl=4)
    end = k.stash(odd)
    with k.repeat_while("ne"):
        merge_value(k, even, odd, next_lambda(k, lambdas, mirror))
        k.cmp(even, k.unstash(end))


def ldl(k: Kernel) -> None:
    """splitfft of a diagonal, then LDL* (Falcon specification, Algorithm 8).

    (x, y) becomes (D00, lambda), where D00 = x + y. `second` gets D11 = D00 - lambda (x - y).
    """
    left, half, second = k.arguments("left", "half", "second")
    right = k.add(left, half, lsl=3)
    with k.repeat_while("ne"):
        x, y = load(k, left), load(k, right)
        difference, total = on.sub(k, x, y), on.add(k, x, y)
        on.store_next(k, left, total)
        factor = k.lsl(k.mov(1), k.clz(total.high))
        inverse = on.digits(k, on.normal_reciprocal(k, on.times_word(k, total, factor)))
        raised = on.digits(k, on.times_word(k, difference, k.lsr(factor, 1)))
        ratio = on.up(k, on.product(k, raised, inverse), 3)
        on.store_next(k, right, ratio)
        loss = on.product(k, on.digits(k, difference), on.digits(k, ratio))
        on.store_next(k, second, on.sub(k, load(k, left, -8), on.add(k, loss, loss)))
        k.subs(half, 1, into=half)


def reciprocal(k: Kernel) -> None:
    """2^125/(2^zeros x), and the number of leading zeros."""
    low, high, zeros = k.arguments("x_low", "x_high", "zeros")
    count = k.clz(high)
    k.str(count, zeros)
    normal = on.times_word(k, Wide(low, high), k.lsl(k.mov(1), count))
    k.returns(*on.normal_reciprocal(k, normal))


def scaled_product(k: Kernel) -> None:
    """ab/2^shift, rounded, for a shift from 49 to 79."""
    words = k.arguments("a_low", "a_high", "b_low", "b_high")
    a, b = Wide(*words[:2]), Wide(*words[2:])
    _, second, *top = full_product(k, a, b)
    high = Wide(*top)
    k.comment("From the unsigned product to the signed one.")
    for x, y in ((a, b), (b, a)):
        high = on.sub(k, high, Wide(*(k.and_(word, y.high, asr=31) for word in x)))
    k.comment("The product over 2^48, in three words.")
    word0 = k.orr(k.lsr(second, 16), high.low, lsl=16)
    word1 = k.orr(k.lsr(high.low, 16), high.high, lsl=16)
    word2 = k.asr(high.high, 16)
    factor = k.lsl(k.mov(1), k.rsb(k.stack_argument(4), 80), comment="2^(80 - shift)")
    dropped, low = k.umull(word0, factor)
    result = Wide(*k.umlal(low, k.mul(word2, factor), word1, factor))
    k.returns(k.adds(result.low, dropped, lsr=31), k.adc(result.high, 0))
