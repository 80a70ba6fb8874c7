"""AVX2 kernels for all that verifying needs. Signing and key generation use most of them too."""

from collections.abc import Mapping
from dataclasses import replace

from falconet.kernels.avx2 import keccak, ntt
from falconet.kernels.avx2.builder import Module
from falconet.kernels.parts import Constant, Part, Table
from falconet.plan.batch import has_batch
from falconet.spec.model import Spec

DRAWS_PER_STEP = 8


def parts(spec: Spec, kernels: Mapping[str, str]) -> list[Part]:
    verifies = has_batch(spec)
    top_first = int(spec.definition.bit_order == "msb")
    doc = "Whether encoded bits and hashed words start at their most significant end."
    found = [
        Part("bit_order", constants=[Constant("TOP_BIT_FIRST", top_first, doc)]),
        _ntt(spec),
        _by_hand("public_key", "The public key's codec.", "decode_public_key", "encode_public_key"),
    ]
    if kernels["keccak"] != "external":
        found.append(Part("keccak_x1", [_header("lanes")], avx2=keccak.single()))
        if verifies:
            found.append(Part("keccak_x4", avx2=keccak.fourfold()))
    if "signature" in kernels:
        found.append(_by_hand("checksum", "The checksum of a stored key.", "stored_checksum"))
        found.append(_by_hand("norm", "The test of a short vector.", "too_long"))
        # The constant-time format has a codec and a way to hash of its own.
        if spec.format != "ct":
            found += [
                _by_hand("decompress", "Decompress.", "decompress"),
                _point(verifies),
            ]
    return found


def _header(name: str) -> str:
    return f"host/avx2/falconet_wide_{name}.h"


def _by_hand(name: str, doc: str, *replaced: str) -> Part:
    module = Module(doc, [f"falconet_wide_{name}.h"], [f"falconet_{call}" for call in replaced])
    return Part(f"wide_{name}", [_header(name)], avx2=module)


def _ntt(spec: Spec) -> Part:
    q = spec.definition.q
    module, tables = ntt.transforms(q, spec.logn)
    doc = "In the order of use: 16 factors w, then each w 2^16/q rounded down, and so on."
    return Part(
        "wide_ntt",
        [_header("modq")],
        [Constant("Q_INVERSE_16", pow(q, -1, 1 << 16), "1/q modulo 2^16.")],
        [Table(name, "uint16_t", values, doc) for name, values in tables.items()],
        avx2=module,
    )


def _point(verifies: bool) -> Part:
    shuffles: list[int] = []
    for kept in range(1 << DRAWS_PER_STEP):
        order = sorted(range(DRAWS_PER_STEP), key=lambda draw: not kept >> draw & 1)
        shuffles += (2 * draw + byte for draw in order for byte in (0, 1))
    doc = "For each set of kept draws among eight, the byte shuffle that moves them to the front."
    replaced = ["hash_to_point", *(["take_draws"] if verifies else [])]
    part = _by_hand("point", "HashToPoint.", *replaced)
    return replace(part, tables=[Table("kept_draws", "uint8_t", shuffles, doc)])
