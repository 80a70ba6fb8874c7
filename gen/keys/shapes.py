"""What the schemes' raw bytes look like. Nothing here reads a secret coefficient."""

from collections.abc import Sequence

from falconet.errors import InputError
from falconet.keys.errors import chosen, require_switch, require_type
from falconet.spec.scheme import MAX_LOGN, MIN_LOGN, SCHEME_NAMES, load_scheme
from falconet.spec.values import quoted, spelling
from falconet.tables.parameters import Parameters, parameters

FALCON = "falcon"
DEFAULT_SIGNER = "binary64"
DEGREES = tuple(1 << logn for logn in range(MIN_LOGN, MAX_LOGN + 1))
SECURE_DEGREES = (512, 1024)
FORECAST = "FN-DSA here is a forecast of FIPS 206, not the standard."

# The high half of a header byte. The low half is log n.
PUBLIC_TAG = 0x00
SECRET_TAG = 0x50


def scheme_named(name: str) -> str:
    require_type("scheme", name, str)
    if spelling(name).replace("-", "") == "fndsa":
        raise InputError(
            f"scheme: {quoted(name)} is kept for FIPS 206, which is still to come. "
            'Did you mean its forecast, "fndsa-2026-07"?'
        )
    return chosen("scheme", name, SCHEME_NAMES)


def title(scheme: str) -> str:
    """The scheme's name for people, with its standing."""
    forecast = " (a forecast of FIPS 206, not the standard)"
    return scheme + (forecast if load_scheme(scheme).provisional else "")


def require_secure(degree: int, insecure: bool) -> None:
    require_switch("insecure", insecure)
    if degree not in SECURE_DEGREES and not insecure:
        raise InputError(
            f"Degree {degree} gives no security. Use 512 or 1024; or, for tests only, --insecure."
        )


def log_of(degree: int) -> int:
    return degree.bit_length() - 1


def facts(scheme: str, degree: int) -> Parameters:
    return parameters(load_scheme(scheme), log_of(degree))


def header(tag: int, degree: int) -> bytes:
    return bytes([tag | log_of(degree)])


def degree_in_header(data: bytes, tag: int) -> int | None:
    return next((degree for degree in DEGREES if data[:1] == header(tag, degree)), None)


def bits_of(data: bytes, scheme: str) -> str:
    """Zeros and ones, in the order in which the scheme reads them."""
    step = _step(scheme)
    return "".join(f"{byte:08b}"[::step] for byte in data)


def value_of(bits: str, scheme: str) -> int:
    return int(bits[:: _step(scheme)], 2)


def public_residues(data: bytes, scheme: str) -> list[int]:
    """The fields of a public key. In a valid one, each is below q."""
    bits, width = bits_of(data[1:], scheme), load_scheme(scheme).q.bit_length()
    return [value_of(bits[at : at + width], scheme) for at in range(0, len(bits), width)]


def packed_public_key(residues: Sequence[int], scheme: str) -> bytes:
    width, step = load_scheme(scheme).q.bit_length(), _step(scheme)
    bits = "".join(f"{residue:0{width}b}"[::step] for residue in residues)
    body = bytes(value_of(bits[at : at + 8], scheme) for at in range(0, len(bits), 8))
    return header(PUBLIC_TAG, len(residues)) + body


def is_public_key(data: bytes, scheme: str) -> bool:
    degree = degree_in_header(data, PUBLIC_TAG)
    return (
        degree is not None
        and len(data) == facts(scheme, degree).public_key_bytes
        and max(public_residues(data, scheme)) < load_scheme(scheme).q
    )


def has_shape_of_key(data: bytes) -> bool:
    """Whether header and length are those of a raw key, in any scheme."""
    public, secret = (degree_in_header(data, tag) for tag in (PUBLIC_TAG, SECRET_TAG))
    return any(
        (public and len(data) == facts(scheme, public).public_key_bytes)
        or (secret and len(data) == facts(scheme, secret).secret_key_bytes)
        for scheme in SCHEME_NAMES
    )


def packing(scheme: str) -> str:
    """The end of each byte from which the scheme fills in bits."""
    return "high" if _step(scheme) == 1 else "low"


def _step(scheme: str) -> int:
    return 1 if load_scheme(scheme).bit_order == "msb" else -1
