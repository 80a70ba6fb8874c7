"""The firmware's own permutation, such as a hardware unit's, on plain 64-bit lanes."""

from falconet.kernels.contract import Implementation
from falconet.kernels.parts import Part

IMPLEMENTATION = Implementation(
    variant="external",
    isa=None,
    parts=lambda _core, _module: [Part("external_keccak", replaces=["falconet_keccak_f"])],
)
