"""The core under Verilator, against the C sampler of the fixed-point signer."""

import ctypes
import random
from collections import defaultdict

import pytest
from hardware.simulation import GAVE_UP, c_results, core

from falconet.hardware.model import MOST_TRIALS, WORD
from falconet.hardware.streams import Request, Script, samples_from
from support.builds import FNDSA

pytestmark = pytest.mark.xdist_group("hardware-core")

USUAL = [("falcon", "fast", 512), (FNDSA, "wide", 512), ("falcon", "small", 512)]
OTHERS = [
    ("falcon", "wide", 512),
    (FNDSA, "fast", 512),
    (FNDSA, "small", 1024),
    ("falcon", "fast", 1024),
    ("falcon", "wide", 4),
]
# The ends and the middle; the lowest bits that the core and the signer use, and their neighbours.
AWKWARD_CENTRES = [0, 1, 31, 32, 1 << 12, 2**63 - 1, 2**63, 2**63 + 32, WORD - 32, WORD - 31, WORD]
ALWAYS, NEVER = -(2**64), 2**64


def name_of(keys):
    return "-".join(map(str, keys))


def long(keys):
    return pytest.param(keys, marks=pytest.mark.long)


class Case:
    def __init__(self, keys):
        self.scheme, _, self.degree = keys
        self.core = core(*keys)
        self.model = self.core.model
        self.rng = random.Random(name_of(keys))

    def request(self):
        kappa = self.rng.randint(self.model.least_kappa, WORD)
        return Request(self.rng.getrandbits(64), self.rng.getrandbits(64), kappa)

    def workload(self, leaves):
        return [self.request() for _ in range(leaves)], self.rng.randbytes(44 * leaves + 2000)

    def uniform_for(self, z0):
        bounds = (1 << self.model.layout.uniform_bits, *self.model.base_table, 0)
        return self.rng.randrange(bounds[z0 + 1], bounds[z0])

    def ended(self, script):
        return bytes(script.data) + self.rng.randbytes(200)

    def agreed(self, requests, stream, **options):
        outcome = self.core.run(requests, stream, **options)
        assert outcome.results == c_results(self.scheme, self.degree, requests, stream)
        return outcome


@pytest.fixture(params=[*USUAL, *map(long, OTHERS)], ids=name_of)
def case(request):
    return Case(request.param)


@pytest.mark.parametrize("keys", [USUAL[0], *map(long, USUAL[1:] + OTHERS)], ids=name_of)
def test_100000_seeded_samples(keys):
    case = Case(keys)

    results = case.agreed(*case.workload(50_000)).results

    assert len(set(results)) > 100 and GAVE_UP not in results


def test_both_sides_of_every_table_threshold(case):
    script, requests, expected = Script(case.model), [], []
    edges = [(entry, z0) for z0, entry in enumerate(case.model.base_table)]
    edges += [(entry - 1, z0 + 1) for entry, z0 in edges]
    edges += [(0, len(case.model.base_table)), (2**case.model.layout.uniform_bits - 1, 0)]
    for uniform, z0 in edges:
        requests.append(case.request()._replace(kappa=case.model.least_kappa + 2**40))
        for b, centre in enumerate(requests[-1][:2]):
            assert script.trial(centre, requests[-1].kappa, uniform, b, ALWAYS)
        expected.append(z0 + 1 << 8 | -z0 & 0xFF)

    assert case.agreed(requests, case.ended(script)).results == expected


def test_every_bit_of_the_odds_at_awkward_centres_and_widths(case):
    """BerExp rejects random bytes that equal its threshold, and accepts those just below."""
    script, requests = Script(case.model), []
    least, sizes = case.model.least_kappa, len(case.model.base_table) + 1
    # Just past the widest width, the exponent is negative before it is clamped.
    for kappa in (least - 2**20, least, case.request().kappa, WORD):
        for centres in zip(AWKWARD_CENTRES, reversed(AWKWARD_CENTRES), strict=True):
            requests.append(Request(*centres, kappa))
            for centre in centres:
                for b in (0, 1):
                    uniform = case.uniform_for(case.rng.randrange(sizes))
                    assert not script.trial(centre, kappa, uniform, b, miss=0)
                uniform = case.uniform_for(case.rng.randrange(8))
                assert script.trial(centre, kappa, uniform, case.rng.getrandbits(1), miss=-1)

    case.agreed(requests, case.ended(script))


def test_berexp_reads_of_every_length_at_every_place_in_a_buffer(case):
    script, requests = Script(case.model), [case.request() for _ in range(300)]
    for first, second, kappa in requests:
        for centre in (first, second):
            accepted = False
            while not accepted:
                miss = case.rng.choice((-1, 1)) << case.rng.choice((60, 60, 60, 50, 40, 24, 9, 0))
                uniform = case.uniform_for(case.rng.randrange(4))
                accepted = script.trial(centre, kappa, uniform, case.rng.getrandbits(1), miss)

    case.agreed(requests, case.ended(script))


@pytest.mark.parametrize("stalls", [(90, 0, 0), (0, 97, 0), (0, 0, 95), (60, 85, 60)])
def test_stalls_on_every_stream(case, stalls):
    case.agreed(*case.workload(200), stalls=stalls)


def test_a_reset_at_any_moment_leaves_no_trace(case):
    requests, stream = case.workload(2)
    case.core.wipe()
    clean, busy = case.core.state(), set()
    for moment in range(1, 400):
        case.core.run(*case.workload(20), stalls=(0, 0, 50), most_cycles=moment)
        busy.add(case.core.state())
        if moment % 2:
            case.core.wipe()
            assert case.core.state() == clean

        case.agreed(requests, stream)
    assert len(busy) > 300


@pytest.mark.parametrize("failing", [0, 1])
def test_it_gives_up_just_where_the_software_does(case, failing):
    script, requests = Script(case.model), [case.request() for _ in range(3)]
    for request, rejections in zip(requests, (MOST_TRIALS - 1, MOST_TRIALS, 0), strict=True):
        for part, centre in enumerate(request[:2]):
            for _ in range(rejections if part == failing else 1):
                script.trial(centre, request.kappa, case.uniform_for(2), 0, NEVER)
            if part == failing and rejections == MOST_TRIALS:
                break
            script.trial(centre, request.kappa, case.uniform_for(1), part, ALWAYS)

    assert case.agreed(requests, case.ended(script)).results == [0x2FF, GAVE_UP, 0x2FF]


def test_cycles_depend_on_the_verdicts_and_berexp_lengths_alone(case):
    """Those are the two facts that the software declassifies too."""
    counts, values = defaultdict(list), set()
    for _ in range(400):
        first, second, kappa = case.request()
        first = case.rng.choice((first, *AWKWARD_CENTRES))
        kappa = case.rng.choice((kappa, case.model.least_kappa, WORD))
        script, facts = Script(case.model), []
        for centre in (first, second):
            accepted = False
            while not accepted:
                z0 = case.rng.randrange(case.rng.choice((3, 3, 19)))
                miss, before = case.rng.choice((ALWAYS, ALWAYS, NEVER)), len(script.data)
                b = case.rng.getrandbits(1)
                accepted = script.trial(centre, kappa, case.uniform_for(z0), b, miss)
                facts.append((accepted, len(script.data) - before))
        # Looking ahead, the core sees trials that are none of this request's.
        outcome = case.agreed([(first, second, kappa)], case.ended(script), head_start=200)
        counts[tuple(facts)] += outcome.cycles
        values.update(outcome.results)

    assert all(len(set(cycles)) == 1 for cycles in counts.values())
    assert sum(len(cycles) > 5 for cycles in counts.values()) >= 5 and len(values) > 60


def test_the_model_behind_the_known_answers_is_the_c_sampler(case):
    requests, stream = case.workload(500)
    samples, _ = samples_from(case.model, requests, stream)

    packed = [
        low & 0xFF | (high & 0xFF) << 8 for low, high in zip(*[iter(samples)] * 2, strict=True)
    ]
    assert packed == c_results(case.scheme, case.degree, requests, stream)


def test_the_identity_names_the_interface_signer_scheme_and_degree(case):
    case.core.native.core_identity.restype = ctypes.c_uint64
    case.core.reset()
    fields = (1, 1, 1 if case.scheme == "falcon" else 2, case.degree.bit_length() - 1)

    assert case.core.native.core_identity().to_bytes(8, "big")[4:] == bytes(fields)
