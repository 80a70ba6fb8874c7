"""The fixed inputs on which every build is measured."""

import hashlib
from collections.abc import Sequence

from falconet.keys import loader
from falconet.keys.native import Mode
from falconet.measure.results import MESSAGE_BYTES
from falconet.plan.answers import known_answers
from falconet.plan.planner import Plan
from falconet.spec.interface import Input
from falconet.spec.model import Spec


def seeded(use: str, index: int, length: int) -> bytes:
    return hashlib.shake_256(f"Falconet benchmark/{use}/{index}".encode()).digest(length)


def signing_cases(count: int) -> list[tuple[bytes, bytes]]:
    """Messages and seeds."""
    return [(seeded("message", i, MESSAGE_BYTES), seeded("sign", i, 48)) for i in range(count)]


_SIGNED: dict[tuple[object, ...], Sequence[tuple[bytes, bytes]]] = {}


def signed_messages(spec: Spec, count: int) -> Sequence[tuple[bytes, bytes]]:
    """Messages and signatures under the known key. A process makes each set once."""
    which = (spec.scheme, spec.degree, spec.format, known_answers(spec).secret_key, count)
    if which not in _SIGNED:
        _SIGNED[which] = _sign_on_the_host(spec, count)
    return _SIGNED[which]


def _sign_on_the_host(spec: Spec, count: int) -> list[tuple[bytes, bytes]]:
    """The build itself may have no signer."""
    signer = loader.signer(spec.scheme, spec.degree, spec.format)
    plain, sk = Mode(Input.MESSAGE, b""), known_answers(spec).secret_key
    return [(text, signer.sign([text], plain, sk, seed)) for text, seed in signing_cases(count)]


def work_bytes(plan: Plan) -> dict[str, int]:
    """Each measured call, in the order of reports, with its work area."""
    sizes = plan.sizes
    calls = {
        "keygen": {"keygen": sizes.keygen_work},
        "sign": {
            "sign": sizes.sign_work,
            "expand_key": sizes.sign_expanded_work,
            "sign_expanded": sizes.sign_expanded_work,
        },
        "verify": {"verify": sizes.verify_work, "verify_prepared": sizes.verify_work},
    }
    return {name: size for use in plan.spec.operations for name, size in calls[use].items()}
