"""The NTT by its definition, inputs that strain it, and a runner for its kernels."""

import itertools
from functools import cache

import numpy as np

from falconet.measure.machine import Machine
from falconet.spec.cores import cores
from falconet.tables.ntt import smallest_root

Q = 12289
GUARD = b"\xa5" * 16


@cache
def evaluation_matrix(logn, q):
    """Row i holds the powers of slot i's point. Sums of products stay exact in binary64."""
    n = 1 << logn
    powers = np.array([pow(smallest_root(q), e * 1024 // n, q) for e in range(2 * n)], dtype=float)
    points = [2 * int(f"{i:0{logn}b}"[::-1], 2) + 1 for i in range(n)]
    return powers[np.outer(points, range(n)) % (2 * n)]


def evaluate(polynomials, logn, q=Q):
    return (polynomials @ evaluation_matrix(logn, q).T).astype(np.int64) % q


def edge_cases(logn, q):
    """Constants, single terms, and square waves, which drive sums and differences furthest."""
    index = np.arange(1 << logn)
    rows = [np.full_like(index, value) for value in (0, 1, q // 2, q // 2 + 1, q - 1)]
    rows += [(index == i) * (q - 1) for i in (0, 1, index[-1])]
    for mask in [1 << bit for bit in range(logn)] + [7, 7 << max(logn - 3, 0), index[-1]]:
        wave = np.array([(int(i) & int(mask)).bit_count() % 2 for i in index])
        rows += [wave * (q - 1), (1 - wave) * (q - 1), q // 2 + wave]
    return np.array([*rows, *steepest_growth(logn, q)])


def steepest_growth(logn, q):
    """Inputs for which every layer adds a product near q/2, or -q/2, to slot 0's running sum."""
    for first, product in itertools.product((0, q - 1), (q // 2, q // 2 + 1)):
        row = np.zeros(1 << logn, dtype=np.int64)
        row[0] = first
        for bit in range(logn):
            row[1 << bit] = product * pow(smallest_root(q), -(1024 >> logn << bit), q) % q
        yield row


def inputs(logn, coefficients, seed=0, q=Q):
    random = np.random.default_rng([logn, seed]).integers(q, size=(coefficients >> logn, 1 << logn))
    return np.concatenate([edge_cases(logn, q), random])


class Runner:
    def __init__(self, image, logn, target="cortex-m4"):
        self.machine = Machine(image, cores()[target], timed=False)
        self.size = 2 << logn
        self.a, self.b = (
            self.machine.allocate(GUARD + bytes(self.size) + GUARD) + len(GUARD) for _ in range(2)
        )

    def __call__(self, name, rows, others=None):
        machine, results = self.machine, []
        for i, row in enumerate(rows):
            machine.write(self.a, row.astype("<u2").tobytes())
            if others is not None:
                machine.write(self.b, others[i].astype("<u2").tobytes())
            call = machine.call(name, self.a, self.a if others is None else self.b)
            assert call.clobbered == ()
            results.append(np.frombuffer(machine.read(self.a, self.size), "<u2"))
        for start in (self.a, self.b):
            assert machine.read(start - len(GUARD), len(GUARD)) == GUARD
            assert machine.read(start + self.size, len(GUARD)) == GUARD
        return np.array(results, dtype=np.int64)


def check_transforms(run, rows, logn, q=Q, stem="falconet"):
    assert np.array_equal(run(f"{stem}_ntt", rows), evaluate(rows, logn, q))
    inverses = run(f"{stem}_inverse_ntt", rows)
    assert inverses.max() < q
    assert np.array_equal(evaluate(inverses, logn, q), rows)


def check_against_definition(run, logn, coefficients, seed=0):
    rows = inputs(logn, coefficients, seed)
    others = rows[::-1]
    check_transforms(run, rows, logn)
    assert np.array_equal(run("falconet_ntt_multiply", rows, others), rows * others % Q)
    assert np.array_equal(run("falconet_ntt_multiply", rows), rows * rows % Q)
