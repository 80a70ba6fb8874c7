"""The forms of the core, and what follows from a form and the sampler's numbers."""

from dataclasses import dataclass
from functools import cached_property

from falconet.hardware.model import WORD, Model
from falconet.hardware.tiling import Tile, tile

OPERAND_BITS = 64
SIZE_BITS = 5
# Before Horner's rule: the scaled distance, its square, and the exponent's fraction times ln 2.
FIRST_HORNER_STEP = 3


@dataclass(frozen=True)
class Form:
    """Each lane has one multiplier, which takes `passes` cycles for a product."""

    name: str
    number: int
    lanes: int
    dsp_blocks_per_lane: int
    passes: int


FORMS = {
    form.name: form
    for form in (
        Form("fast", number=1, lanes=1, dsp_blocks_per_lane=9, passes=1),
        Form("small", number=2, lanes=1, dsp_blocks_per_lane=3, passes=4),
        Form("wide", number=3, lanes=2, dsp_blocks_per_lane=11, passes=1),
    )
}


@dataclass(frozen=True)
class Addend:
    value: int
    doc: str


@dataclass(frozen=True)
class Design:
    model: Model
    form: Form

    @property
    def digit_bits(self) -> int:
        """How much of the second operand one pass takes."""
        return OPERAND_BITS // self.form.passes

    @cached_property
    def tiles(self) -> tuple[Tile, ...]:
        return tile(OPERAND_BITS, self.digit_bits, self.form.dsp_blocks_per_lane)

    @property
    def window(self) -> int:
        """The candidates that one round judges at most."""
        return self.form.lanes + 1

    @property
    def last_step(self) -> int:
        """The product with kappa, which follows Horner's rule."""
        return FIRST_HORNER_STEP + len(self.model.coefficients) - 1

    @property
    def first_coefficient_row(self) -> int:
        return len(self.model.base_table) + 1

    @property
    def size_masks(self) -> list[int]:
        """For each bit of z0, a mask of the values of z0 in which that bit is set."""
        sizes = range(len(self.model.base_table) + 1)
        return [sum((size >> bit & 1) << size for size in sizes) for bit in range(SIZE_BITS)]

    @property
    def addends(self) -> list[Addend]:
        """What a lane adds to the top half of a product: a row for each z0, then for each step.

        A - h is the complement of ~A + h, so Horner's rule needs no subtraction.
        """
        sizes = range(self.first_coefficient_row)
        falling = reversed(list(enumerate(self.model.coefficients[:-1])))
        return [
            *(Addend(-self.model.base_exponent(size) & WORD, f"z0 = {size}") for size in sizes),
            *(Addend(~value & WORD, f"~A[{j}]") for j, value in falling),
            Addend(WORD, "-1"),
        ]
