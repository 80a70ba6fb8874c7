"""Holds the marks to the list in docs/security.md. Widening it is a decision about security."""

import re
from collections import Counter

from falconet.locations import ROOT, TARGETS

BITS = (
    "TRIAL_REJECTED",
    "CANDIDATE_REJECTED",
    "COEFFICIENT_REJECTED",
    "ATTEMPT_REJECTED",
    "BEREXP_BYTES",
    "KEY_INVALID",
    "SAMPLER_FAULT",
)
# What each call that reveals bytes may be given.
BYTES = {
    "NONCE": {"derived->binding, FALCONET_NONCE_BYTES", "signing->nonce, FALCONET_NONCE_BYTES"},
    "PUBLIC_KEY": {"pk, FALCONET_PUBLIC_KEY_BYTES", "derived->binding, FALCONET_KEY_HASH_BYTES"},
    "SIGNATURE": {"s2, sizeof s2->at"},
    # The verdicts of two samples' trials, up to the one accepted.
    "TRIAL_REJECTED": {"&accepted, sizeof accepted"},
}
# Where each fact may be revealed, under a folder of targets, and how often at most in one file.
PLACES = {
    "TRIAL_REJECTED": {"sampler/falconet_berexp.h": 1, "avx2/falconet_trial_queue.h": 2},
    "BEREXP_BYTES": {"sampler/falconet_berexp.h": 1, "avx2/falconet_trial_queue.h": 2},
    "CANDIDATE_REJECTED": {"keygen/falconet_ntrusolve.h": 1},
    "COEFFICIENT_REJECTED": {"keygen/falconet_candidate.c": 1},
    "ATTEMPT_REJECTED": {"sign/falconet_signing.c": 2},
    "KEY_INVALID": {
        "keys/falconet_secret_key.c": 2,
        "keys/falconet_stored.c": 1,
        "signers/": 3,
        "avx2/falconet_short_vector.h": 1,
    },
    "SAMPLER_FAULT": {"signers/fixed/external/falconet_leaf_sampler.c": 1},
    "NONCE": {"schemes/": 1},
    "PUBLIC_KEY": {"keys/": 1, "schemes/fndsa/falconet_derivation.c": 1},
    "SIGNATURE": {"sign/falconet_signing.c": 1},
}
DEFINITIONS = ("falconet_secrets.h", "falconet_declassify.c")


def marks():
    """The file, the kind of call, the fact and the other arguments of every mention of a mark."""
    for path in sorted(TARGETS.rglob("*.[chS]")):
        if path.name not in DEFINITIONS:
            code = " ".join(re.sub(r"/\*.*?\*/", "", path.read_text(), flags=re.S).split())
            for mention in re.finditer(r"falconet_declassify(\w*)", code):
                call = re.match(r"\( ?FALCONET_PUBLIC_(\w+), ([^;]*)\)", code[mention.end() :])
                assert call, f"{path} uses a mark without naming its fact"
                yield "/".join(path.relative_to(TARGETS).parts[1:]), mention[1], call[1], call[2]


def test_the_facts_are_those_of_the_list():
    header = (TARGETS / "common/core/falconet_secrets.h").read_text()
    enum = re.search(r"typedef enum \{([^}]*)\} falconet_public_fact;", header)[1]
    assert re.findall(r"\w+", enum) == [
        f"FALCONET_PUBLIC_{name}" for name in dict.fromkeys((*BITS, *BYTES))
    ]


def test_each_mark_reveals_one_bit_or_the_bytes_of_its_fact():
    for path, kind, fact, arguments in marks():
        if kind == "_bytes":
            assert arguments in BYTES[fact], path
        else:
            assert kind in ("", "_any") and fact in BITS, path


def test_each_fact_is_revealed_only_where_it_arises():
    counts = Counter((fact, path) for path, _, fact, _ in marks())
    assert {fact for fact, _ in counts} == set(PLACES)
    for (fact, path), count in counts.items():
        allowed = [most for place, most in PLACES[fact].items() if path.startswith(place)]
        assert count <= max(allowed, default=0), f"{path} reveals {fact}"


def test_generated_code_reveals_nothing():
    for folder in ("kernels", "asm", "isa", "plan", "emit", "templates"):
        for path in (ROOT / "gen" / folder).rglob("*"):
            if path.suffix in (".py", ".j2"):
                assert not re.search(r"falconet_declassify(?!\.c)", path.read_text()), path
