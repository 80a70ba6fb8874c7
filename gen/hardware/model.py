"""The numbers that define the fixed-point signer's sampler, and a trial in terms of them."""

import hashlib
import math
from dataclasses import dataclass

from falconet.spec.numbers import SCHEME_NUMBERS, SIGNER_REVISIONS
from falconet.spec.scheme import Scheme
from falconet.tables import fixed, gaussian

# Of the core's ports and the wrapper's registers. Any change but an addition needs a new one.
INTERFACE_VERSION = 1
WORD = (1 << 64) - 1
# A trial reads this many bytes for z0 and b, and then up to BEREXP_BYTES in BerExp.
CANDIDATE_BYTES = 10
BEREXP_BYTES = 8
MOST_TRIALS = 256
# Falcon's bytes come in buffers of this size, and no trial starts in the last nine of one.
FALCON_BUFFER_BYTES = 512


@dataclass(frozen=True)
class Layout:
    """Where a candidate's bits lie in its bytes, read as one little-endian number."""

    uniform_low: int
    uniform_bits: int
    b_bit: int
    # No trial starts at or after this offset in a buffer. None for a stream without gaps.
    discard_from: int | None


@dataclass(frozen=True)
class Model:
    """Every number is the one that the library's C and assembly get."""

    scheme_number: int
    logn: int
    layout: Layout
    base_table: tuple[int, ...]
    coefficients: tuple[int, ...]
    slope_factor: int
    base_curvature: int
    ln2: int

    @property
    def identity(self) -> int:
        """From the top: 32 bits of a digest of these numbers, then a byte for each field."""
        factors = (self.slope_factor, self.base_curvature, self.ln2)
        numbers = " ".join(map(str, (*self.base_table, *self.coefficients, *factors)))
        digest = hashlib.sha256(numbers.encode()).digest()[:4]
        fields = (INTERFACE_VERSION, SIGNER_REVISIONS["fixed"], self.scheme_number, self.logn)
        return int.from_bytes(digest + bytes(fields), "big")

    @property
    def has_chacha(self) -> bool:
        return self.layout.discard_from is not None

    @property
    def least_kappa(self) -> int:
        """kappa for the width sigma_max, where the slope's square equals the base curvature."""
        return (math.isqrt(self.base_curvature << 64) << 64) // self.slope_factor

    def basesampler(self, uniform: int) -> int:
        return sum(uniform < entry for entry in self.base_table)

    def base_exponent(self, z0: int) -> int:
        """2^54 z0^2/(2 sigma_max^2 ln 2)."""
        return (z0 * z0 << 54) * self.base_curvature >> 64

    def threshold(self, centre: int, kappa: int, z0: int, b: int) -> int:
        """BerExp accepts if its random bytes, read as a big-endian number, are less than this."""
        slope = kappa * self.slope_factor >> 64
        scaled = (z0 << 59 | (centre ^ WORD * b) >> 5) * slope >> 64
        exponent = max(0, (scaled * scaled >> 64) - self.base_exponent(z0))
        rho = (exponent << 10 & WORD) * self.ln2 >> 64
        y = 0
        for coefficient in reversed(self.coefficients):
            y = coefficient - (rho * y >> 64)
        return (2 * (kappa * y >> 64) - 1 & WORD) >> min(exponent >> 54, 63)


def model_of(scheme: Scheme, logn: int) -> Model:
    constants = fixed.sampler_constants(scheme, logn)
    bits = scheme.base_table_bits
    layouts = {
        "chacha": Layout(0, bits, bits, FALCON_BUFFER_BYTES - 9),
        "shake": Layout(1, bits, 0, None),
    }
    return Model(
        scheme_number=SCHEME_NUMBERS[scheme.name],
        logn=logn,
        layout=layouts[scheme.byte_source],
        base_table=gaussian.base_table(scheme),
        coefficients=scheme.exp_coefficients,
        slope_factor=constants.slope_factor,
        base_curvature=constants.base_curvature,
        ln2=constants.ln2,
    )
