"""The NTT on 16 residues per vector, with Harvey's lazy butterflies.

There are two passes. The outer one has the layers whose partners lie 128 or more apart. The inner
one keeps 128 residues in eight vectors for the other seven layers. Where partners share a vector,
two vectors are shuffled until they do not. The generator follows each residue through those
shuffles, and lays the twiddles out to match.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from falconet.kernels.avx2.builder import Function, Module, call, mm256
from falconet.tables.ntt import bit_reverse, inverse_twiddles, twiddles

WIDTH = 16
BLOCK = 128
INCLUDES = ("falconet_wide_modq.h", "falconet_wide_ntt_tables.h")


@dataclass(frozen=True)
class Vector:
    """A C variable, and the index of the residue in each of its places, in a pass's first turn."""

    name: str
    indices: tuple[int, ...]


class Pass:
    """The body of one loop over the polynomial, and the twiddles that it reads in each turn."""

    def __init__(self, f: Function, q: int, logn: int, inverse: bool, starts: range) -> None:
        self._f, self._q, self._n, self._inverse = f, q, 1 << logn, inverse
        self._omega = (inverse_twiddles if inverse else twiddles)(q, logn)
        self._starts = starts
        self._rows: list[list[int]] = [[] for _ in starts]

    @property
    def table(self) -> list[int]:
        return [value for row in self._rows for value in row]

    @property
    def step(self) -> int:
        return len(self._rows[0])

    def load(self, offsets: range) -> list[Vector]:
        return [
            Vector(
                self._f.integers(f"v{i}", call("falconet_load256", f"at + {offset}")),
                tuple(range(offset, offset + WIDTH)),
            )
            for i, offset in enumerate(offsets)
        ]

    def store(self, vectors: Sequence[Vector], *, last: bool) -> None:
        for vector in vectors:
            first = vector.indices[0]
            assert vector.indices == tuple(range(first, first + WIDTH))
            value = call("modq_canonical", vector.name) if last else vector.name
            self._f.do(call("falconet_store256", f"at + {first}", value))

    def across(self, vectors: Sequence[Vector]) -> None:
        """The layers whose partners are in different vectors."""
        distances = [1 << k for k in range(len(vectors).bit_length() - 1)]
        for distance in distances if self._inverse else reversed(distances):
            for first in range(0, len(vectors), 2 * distance):
                twiddle = self._twiddle(vectors[first], vectors[first + distance])
                for i in range(first, first + distance):
                    self._butterfly(vectors[i], vectors[i + distance], twiddle)

    def within(self, vectors: list[Vector]) -> None:
        """The layers of gaps 8, 4, 2 and 1. Pairs take turns, so that their latencies overlap."""
        # Each interleaving of two vectors rotates the low bits of the index upwards, and moves the
        # top one into the choice of vector. So partners come apart for gaps 4, 2 and 1 in turn; or,
        # if the places start bit-reversed, for gaps 1, 2 and 4.
        steps: list[Callable[[Vector, Vector], list[Vector]]]
        if self._inverse:
            steps = [self._halves, self._reversed, *[self._interleaved] * 4, self._reversed]
            layers = (2, 3, 4, 6)
        else:
            steps, layers = [self._halves, *[self._interleaved] * 4], (0, 1, 2, 3)
        for number, shuffle in enumerate([*steps, self._halves]):
            for i in range(0, len(vectors), 2):
                vectors[i : i + 2] = x, y = shuffle(*vectors[i : i + 2])
                if number in layers:
                    self._butterfly(x, y, self._twiddle(x, y))

    def _halves(self, x: Vector, y: Vector) -> list[Vector]:
        return [
            self._vector(
                mm256.permute2x128_si256(x.name, y.name, control), x.indices[half] + y.indices[half]
            )
            for control, half in (("0x20", slice(8)), ("0x31", slice(8, 16)))
        ]

    def _interleaved(self, x: Vector, y: Vector) -> list[Vector]:
        return [
            self._vector(
                unpack(x.name, y.name),
                [v.indices[first + half + i] for half in (0, 8) for i in range(4) for v in (x, y)],
            )
            for unpack, first in ((mm256.unpacklo_epi16, 0), (mm256.unpackhi_epi16, 4))
        ]

    def _reversed(self, x: Vector, y: Vector) -> list[Vector]:
        places = [half + bit_reverse(i, 3) for half in (0, 8) for i in range(8)]
        return [
            self._vector(call("ntt_bit_reversed", v.name), [v.indices[place] for place in places])
            for v in (x, y)
        ]

    def _vector(self, value: str, indices: Sequence[int]) -> Vector:
        return Vector(self._f.integers("s", value), tuple(indices))

    def _twiddle(self, x: Vector, y: Vector) -> str:
        """Appends to the table. The inverse's last layer also divides by n."""
        (gap,) = {high - low for low, high in zip(x.indices, y.indices, strict=True)}
        scale = pow(self._n, -1, self._q) if self._is_scaled(gap) else 1
        offset = self.step
        for start, row in zip(self._starts, self._rows, strict=True):
            factors = [
                self._omega[(self._n + start + index) // (2 * gap)] * scale % self._q
                for index in x.indices
            ]
            row += [*factors, *((factor << 16) // self._q for factor in factors)]
        return f"w + {offset}"

    def _is_scaled(self, gap: int) -> bool:
        return self._inverse and gap == self._n // 2

    def _butterfly(self, x: Vector, y: Vector, twiddle: str) -> None:
        kind = "ntt_inverse_butterfly" if self._inverse else "ntt_butterfly"
        self._f.do(call(kind, f"&{x.name}", f"&{y.name}", twiddle))
        if self._is_scaled(y.indices[0] - x.indices[0]):
            self._f.do(f"{x.name} = {call('modq_times_constant', x.name, 'FALCONET_N_INVERSE')}")


def _outer(f: Function, q: int, logn: int, inverse: bool) -> list[int]:
    """Every turn has the same twiddles."""
    with f.loop("i", BLOCK, step=WIDTH):
        f.let("uint16_t *", "at", "a->at + i")
        body = Pass(f, q, logn, inverse, range(1))
        vectors = body.load(range(0, 1 << logn, BLOCK))
        body.across(vectors)
        body.store(vectors, last=inverse)
    if not inverse:
        f.do(f"w += {body.step}")
    return body.table


def _inner(f: Function, q: int, logn: int, inverse: bool) -> list[int]:
    with f.loop("i", 1 << logn, step=BLOCK):
        f.let("uint16_t *", "at", "a->at + i")
        body = Pass(f, q, logn, inverse, range(0, 1 << logn, BLOCK))
        vectors = body.load(range(0, BLOCK, WIDTH))
        for layers in (body.within, body.across) if inverse else (body.across, body.within):
            layers(vectors)
        body.store(vectors, last=not inverse)
        f.do(f"w += {body.step}")
    return body.table


def transforms(q: int, logn: int) -> tuple[Module, dict[str, list[int]]]:
    """The module, and its tables by name."""
    if 4 * q > 1 << 16 or 1 << logn <= BLOCK:
        raise ValueError(f"the AVX2 NTT needs 4q <= 2^16 and a degree above {BLOCK}")
    module = Module("The NTT.", INCLUDES, ["falconet_ntt_multiply"])
    tables = {}
    for name, inverse, doc in (
        ("ntt", False, "Values stay below 4q."),
        ("inverse_ntt", True, "Values stay below 2q."),
    ):
        f = module.replacement("void", f"falconet_{name}", "falconet_poly *a", doc)
        f.let("const uint16_t *", "w", f"falconet_wide_{name}_twiddles")
        passes = (_inner, _outer) if inverse else (_outer, _inner)
        tables[f"wide_{name}_twiddles"] = [v for run in passes for v in run(f, q, logn, inverse)]
    return module, tables
