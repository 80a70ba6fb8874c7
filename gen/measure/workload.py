"""The fixed inputs on which every build is measured."""

import hashlib
from collections.abc import Sequence

from falconet.build.host import host_library
from falconet.errors import CheckError
from falconet.machine.host import HostMachine
from falconet.measure.results import MESSAGE_BYTES
from falconet.plan.answers import known_answers
from falconet.plan.library import Plan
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
    folder = host_library(spec.scheme, spec.degree, format=spec.format)
    host, sizes = HostMachine(folder.program("whole")), folder.plan.sizes
    sig, length, work = map(host.allocate, (sizes.signature, 8, sizes.sign_work))
    sk = known_answers(spec).secret_key
    signed = []
    for message, seed in signing_cases(count):
        inputs = [word for data in (message, sk, seed) for word in (host.allocate(data), len(data))]
        if host.call("falconet_sign", sig, length, *inputs, work).value != 0:
            raise CheckError("The host library could not sign the messages to measure on.")
        signed.append((message, host.read(sig, host.read_size(length))))
    return signed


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
