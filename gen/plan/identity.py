"""What names a build's results: the label of its randomness, and the headers of stored keys.

Users keep keys that carry these numbers. Add to them; never change one.
"""

from falconet.kernels.parts import Constant, Part
from falconet.spec.model import Spec
from falconet.spec.numbers import SCHEME_NUMBERS, SIGNER_NUMBERS, SIGNER_REVISIONS

STORED_VERSION = 1
EXPANDED_MAGIC = int.from_bytes(b"FNXK", "little")
PREPARED_MAGIC = int.from_bytes(b"FNPK", "little")
# Any odd factor keeps a step of the checksum one-to-one. This one, 2^32 over the golden ratio,
# also mixes well.
CHECKSUM_FACTOR = 0x9E3779B1
# Independent chains, enough to keep a vector multiplier busy.
CHECKSUM_LANES = 32


def signer_revision(spec: Spec) -> str:
    return f"{spec.signer}/{SIGNER_REVISIONS[spec.signer]}"


def label(spec: Spec) -> str:
    """The label is empty for the signer that must derive its randomness as the scheme does."""
    if (spec.scheme, spec.signer) == ("fndsa-2026-07", "binary64"):
        return ""
    return f"Falconet/{spec.scheme}/{spec.format}/{signer_revision(spec)}"


def label_part(spec: Spec) -> Part:
    doc = "Names all that could change a signature: scheme, format, signer and its revision."
    return Part("label", constants=[Constant("LABEL", f'"{label(spec)}"', doc)])


def stored_part(spec: Spec) -> Part:
    prepared = spec.logn | SCHEME_NUMBERS[spec.scheme] << 8
    expanded = prepared | SIGNER_NUMBERS[spec.signer] << 16 | SIGNER_REVISIONS[spec.signer] << 24
    return Part(
        "stored",
        files=("common/keys/falconet_stored.h", "common/keys/falconet_stored.c"),
        constants=[
            Constant("STORED_VERSION", STORED_VERSION, "Version of both stored formats."),
            Constant("EXPANDED_MAGIC", EXPANDED_MAGIC, '"FNXK" when little-endian.', "uint32_t"),
            Constant("PREPARED_MAGIC", PREPARED_MAGIC, '"FNPK" when little-endian.', "uint32_t"),
            Constant(
                "EXPANDED_PARAMETERS", expanded, "Revision, signer, scheme, log n.", "uint32_t"
            ),
            Constant("PREPARED_PARAMETERS", prepared, "Scheme and log n.", "uint32_t"),
            Constant("CHECKSUM_FACTOR", CHECKSUM_FACTOR, "Odd, so it loses no bit.", "uint32_t"),
            Constant("CHECKSUM_LANES", CHECKSUM_LANES, "Word i is in lane i modulo this."),
        ],
    )
