"""The calls of a check take the rare paths, and account for what they miss and what they reveal."""

import json
import re
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache
from itertools import filterfalse

import pytest

from falconet.build.folder import BuildFolder
from falconet.build.toolchain import Toolchain
from falconet.check import paths
from falconet.check.caller import Caller
from falconet.check.checks import binary_verdicts
from falconet.check.emulated import EmulatedSubject
from falconet.check.paths.statements import SourceFile
from falconet.check.scenario import Scenario
from falconet.check.subject import Evidence
from falconet.check.text import verdict_table
from falconet.check.verdict import overall
from falconet.emit.library_files import public_calls
from falconet.plan.planner import plan_library
from support.builds import FNDSA, library, spec_of
from support.hardened import DEVICE

pytestmark = pytest.mark.xdist_group("coverage")

SIGNER = {"scheme": FNDSA, "degree": 16, "operations": ["sign"], "testing": False}
BUILDS = {
    # From this degree on, HashToPoint can need a second block.
    "m4": SIGNER | {"target": "cortex-m4", "signer": "fixed", "degree": 64},
    "host": SIGNER | {"kernels": {"simd": "portable"}},
    "m4 falcon": SIGNER | {"scheme": "falcon", "target": "cortex-m4"},
    "rv32": SIGNER | {"target": "rv32imc", "signer": "fixed", "degree": 64},
    "full size": SIGNER | {"scheme": "falcon", "degree": 512, "target": "cortex-m4"},
}


def builds(*long, quick=("m4",)):
    return [*quick, *(pytest.param(name, marks=pytest.mark.long) for name in long)]


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    @cache
    def folder(name, cc=None, cflags=None):
        plan, home = plan_library(spec_of(**BUILDS[name])), tmp_path_factory.mktemp("coverage")
        made = BuildFolder(plan, home, Toolchain.parse(cc, cflags))
        made.compile("whole")
        return made

    return folder


@pytest.fixture
def as_at_full_size(monkeypatch):
    """The signer of these builds has a use for all its code, so its verdict can be firm."""
    monkeypatch.setattr(paths, "SECURE_DEGREES", (16, 64, 512))


def verdicts_with(folder, *plants):
    """A plant is a file, a text in it, and the code that goes before that text."""
    with planted(folder, plants):
        folder.compile("whole")
        return {verdict.check: verdict for verdict in binary_verdicts(folder)}


@contextmanager
def planted(folder, plants):
    files = {file: folder.path / f"falconet_{file}" for file, _, _ in plants}
    genuine = {path: path.read_text() for path in files.values()}
    for file, place, code in plants:
        text = files[file].read_text()
        assert place in text
        files[file].write_text(text.replace(place, f"{code} {place}", 1))
    try:
        yield
    finally:
        for path, text in genuine.items():
            path.write_text(text)


def failed(verdicts):
    return {check for check, verdict in verdicts.items() if verdict.outcome == "fail"}


@pytest.mark.parametrize(
    "keys",
    [
        DEVICE | {"hardening": "faults"},
        {"target": "cortex-m4", "degree": 16, "scheme": FNDSA, "signer": "fixed"},
    ],
    ids=["hardened", "fndsa"],
)
def test_every_public_function_is_called(keys):
    lib, evidence = library(**keys, testing=False), Evidence()
    subject = EmulatedSubject(lib.plan, lib.machine.image.path, evidence)

    Scenario(Caller(lib.plan, subject, evidence)).run()

    adapters = re.compile("self_test|crypto_|randombytes")
    assert set(evidence.stack_bytes) == set(filterfalse(adapters.search, public_calls(lib.plan)))
    assert not any(evidence.findings.values())


# ---- Leaks on rare paths ----

# Each is a condition that holds on a rare path, and a secret that is at hand there.
END = ("signing.c", "falconet_wipe(call->work,")
START = ("signing.c", "falconet_wipe(message,")
MISSES = {
    "inconsistent": (*END, "status == FALCONET_ERROR_KEY_INCONSISTENT", "call->key.sk[1]"),
    "out_of_range": (*END, "status == FALCONET_ERROR_KEY_RANGE", "call->key.sk[1]"),
    "short_seed": (*START, "call->seed_len == 32", "call->seed[0]"),
    "prehash": (*START, "!status && mode && mode->input == 1", "call->seed[0]"),
    "external_mu": (*START, "!status && mode && mode->input == 255", "call->seed[0]"),
    "third_byte": ("berexp.h", "difference = falconet_random", "count == 3", "byte"),
    "rejected": ("signing.c", "return FALCONET_ERROR_ATTEMPTS;", "1", "norm"),
}


@pytest.mark.parametrize("name", builds("m4 falcon", "full size", quick=("m4", "host")))
def test_a_leak_on_each_rare_path_is_caught(folder_of, name):
    """All at once, each in a function of its own, by which its finding is known."""
    folder, plants = folder_of(name), []
    has_modes = folder.plan.spec.scheme == FNDSA
    misses = {k: miss for k, miss in MISSES.items() if has_modes or "mode" not in miss[2]}
    for miss, (file, place, condition, secret) in misses.items():
        leak = (
            f"static FALCONET_SEALED void leak_{miss}(uint32_t secret) "
            "{ if (secret & 1) { falconet_reuse(NULL); } falconet_escape(NULL); }"
        )
        plants.append((file, "FALCONET_INLINE" if ".h" in file else "typedef struct", leak))
        plants.append((file, place, f"if ({condition}) {{ leak_{miss}((uint32_t)({secret})); }}"))

    verdicts = verdicts_with(folder, *plants)

    # At full size some leaks meet only even secrets, and so leave their own branch untracked.
    assert failed(verdicts) == {"constant-time", *["coverage"] * (name == "full size")}
    assert {f.function for f in verdicts["constant-time"].findings} == {f"leak_{m}" for m in misses}


@pytest.mark.parametrize("name", builds("host", "m4 falcon"))
def test_a_missing_wipe_after_each_refusal_of_a_key_is_caught(folder_of, name):
    skip = "if (status == FALCONET_ERROR_{}) {{ falconet_clean_after_signing(); return status; }}"

    verdicts = verdicts_with(
        folder_of(name),
        ("sign_api.c", "falconet_wipe(work,", skip.format("KEY_INCONSISTENT")),
        ("expanded_api.c", "falconet_wipe(work,", skip.format("KEY_RANGE")),
    )

    assert failed(verdicts) == {"wiping"}
    found = " ".join(f"{f.function} {f.message}" for f in verdicts["wiping"].findings)
    assert "falconet_check_secret_key" in found and "falconet_expand_key" in found


# ---- What was never tracked ----

TABLE = "static const uint8_t table[16] = {1, 5, 2}; volatile uint8_t sink = 0; (void)sink;"
# No call has a seed of these lengths. The last two stand just before and behind stated reasons.
UNTAKEN = [
    (*START, TABLE + "if (call->seed_len == 77) { sink = table[call->seed[0] & 15]; }"),
    (*START, "if (call->seed_len == 78) falconet_wipe(derived, call->seed[0] & 1);"),
    (*START, "sink = call->seed_len == 79 && table[call->seed[1] & 15];"),
    ("signing.c", "return FALCONET_ERROR_SIGNATURE_RANGE;", "sig[0] = 0; sig[norm & 1] = 1;"),
]


def assert_untaken_paths_fail(folder):
    verdicts = verdicts_with(folder, *UNTAKEN)

    assert failed(verdicts) == {"coverage"}
    found = " ".join(finding.message for finding in verdicts["coverage"].findings)
    for code in ("sink = table[", "falconet_wipe(derived", "table[call->seed[1]", "sig[norm & 1]"):
        assert f"`{code}" in found
    assert "sig[0] = 0" not in found


@pytest.mark.parametrize("name", builds("rv32", quick=("m4", "host")))
def test_a_leak_on_a_path_that_no_call_takes_fails(folder_of, as_at_full_size, name):
    assert_untaken_paths_fail(folder_of(name))


@pytest.mark.long
def test_the_same_at_full_size(folder_of):
    assert_untaken_paths_fail(folder_of("full size"))


@pytest.mark.long
@pytest.mark.parametrize("cflags", ["-O0", "-Os", "-O3", "-O2 -flto"])
@pytest.mark.parametrize("cc", [None, "clang"])
def test_the_same_with_other_compilers(folder_of, as_at_full_size, cc, cflags):
    folder = folder_of("m4", cc, cflags)

    assert failed(verdicts_with(folder)) == set()
    assert_untaken_paths_fail(folder)


def test_a_correct_build_has_reasons_and_lists_what_it_reveals(folder_of, as_at_full_size):
    verdicts = verdicts_with(folder_of("m4"))

    coverage, revealed = verdicts["coverage"], verdicts["declassification"]
    assert (coverage.outcome, revealed.outcome) == ("pass", "pass")
    (limit,) = {g.function for g in coverage.gaps if "limit on trials" in g.reason}
    assert limit == "falconet_fixed_samplerz"
    most = {(place.fact, place.function): place.most_bits for place in revealed.declassified}
    assert most["NONCE", "falconet_sign_message"] == 320
    assert most["SIGNATURE", "falconet_signing_try"] == 16 * 64
    assert most["TRIAL_REJECTED", "falconet_fixed_samplerz"] == 1
    text = verdict_table([coverage, revealed])
    assert "below 2^-180. falconet_fixed_samplerz (" in text and "at most 320 at once" in text
    assert json.loads(json.dumps(asdict(coverage)))["gaps"][0]["instructions"]


def test_without_debug_lines_the_gaps_are_listed_and_nothing_fails(folder_of, monkeypatch):
    monkeypatch.setattr("elftools.elf.elffile.ELFFile.has_dwarf_info", lambda *_, **__: False)

    verdicts = verdicts_with(folder_of("m4"))

    coverage = verdicts["coverage"]
    assert (coverage.outcome, overall(verdicts.values())) == ("advisory", "pass")
    assert "compile with -g" in coverage.summary
    assert "falconet_fixed_samplerz" in {gap.function for gap in coverage.gaps if not gap.reason}


def reasons_in(name, text):
    return [s.text for s in SourceFile(name, text).statements if s.reason == "It is rare."]


def test_a_reason_holds_for_one_statement():
    why = "/*\n * Untracked: It is\n * rare.\n */"

    assert reasons_in("a.c", f"{why} a = ';'; return 0; b();") == ["a = ;", "return 0;"]
    assert reasons_in("a.c", f"{why} t a = {{{{b}}, c}}; d();") == ["t a = {{b}, c};"]
    assert reasons_in("a.c", f"{why} a(); return b[c];") == ["a();"]
    assert reasons_in("a.c", f"{why} if (f(a)) return 0;") == ["if (f(a))"]
    assert reasons_in("a.c", f"{why} void f(int a) {{ g(a); }}") == ["void f(int a) {"]
    assert reasons_in("a.S", f"f:\n nop\n{why}\n ldr r0, [r1]\n b 1f\n1:\n bx lr\n") == [
        "ldr r0, [r1]",
        "b 1f",
    ]


def test_which_statements_must_have_run():
    text = """int f(int a) { g(); if (a) { h(); } k();
    for (i = 0; i < a; i++) { if (i) { continue; } body(); }
    for (j = 0; j < a; j++) { if (j) { break; } }
    while (a || b) { c(); } }
    int m(int a) { n(); return a && o(); }"""
    statements = SourceFile("a.c", text).statements
    heads = [s for s in statements if s.body]

    assert [s.text for s in statements if s.always] == [
        *("int f(int a) {", "g();", "if (a)"),
        *("int m(int a) {", "n();", "return a &&"),
    ]
    assert [s.text for s in heads] == ["for (i = 0;", "i < a;", "i++)"]
    assert text[heads[0].body.start : heads[0].body.stop] == " { if (i) { continue; } body(); }"


def test_clangs_debug_information_does_not_stop_the_check_on_the_host(folder_of):
    assert failed(verdicts_with(folder_of("host", "clang", "-O1 -gdwarf-5"))) == set()


# ---- What was declassified ----


@pytest.mark.parametrize("name", builds(quick=("m4", "host")))
def test_revealing_more_than_the_list_allows_fails(folder_of, name):
    bit = "falconet_declassify({}, (uint32_t)sk[{}] & 1);"
    every_bit = "for (int i = 0; i < 20; i++) " + bit.format("FALCONET_PUBLIC_KEY_INVALID", "i")
    more = "falconet_declassify_bytes(FALCONET_PUBLIC_NONCE, signing->derived.secret, 41);"

    verdicts = verdicts_with(
        folder_of(name),
        ("secret_key.c", "faults |= complete_basis", every_bit),
        ("secret_key.c", "uint32_t margins", bit.format("FALCONET_PUBLIC_TRIAL_REJECTED", 1)),
        ("secret_key.c", "uint32_t margins", bit.format("(falconet_public_fact)99", 2)),
        ("derivation.c", "status = FALCONET_ERROR_ATTEMPTS;", more),
    )

    assert failed(verdicts) == {"declassification"}
    assert {
        "KEY_INVALID is set, and falconet_sign goes on instead of failing",
        "the list does not let complete_basis declassify TRIAL_REJECTED",
        "fact 99 is not in the list",
        "NONCE gives away 328 bits, and the list allows 320",
    } <= {finding.message for finding in verdicts["declassification"].findings}
