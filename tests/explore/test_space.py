"""What a search may change, and what a budget means."""

from math import inf

import pytest

from falconet.errors import InputError
from falconet.explore import space
from falconet.explore.budget import Limits, limits_of
from falconet.explore.trials import outline
from falconet.plan.planner import plan_library
from falconet.spec.files import parse_spec


def spec_of(**keys):
    where = {} if "device" in keys else {"target": "cortex-m4"}
    return parse_spec({"scheme": "falcon", "degree": 16, "insecure": True} | where | keys)


def approaches(**keys):
    plans = map(plan_library, space.approaches(spec_of(**keys)))
    return [(plan.spec.signer, plan.uses_fpu_arithmetic) for plan in plans]


@pytest.mark.parametrize("target", ["cortex-m4", "cortex-m7-fpu", "host"])
def test_a_search_tells_each_kind_of_binary64_apart(target):
    spec = spec_of(target=target, operations=["sign"])
    variants = ["c", *["compact"] * (target != "host"), *["native"] * (target != "cortex-m4")]

    outlines = [outline(space.with_pins(spec, {"binary64": one}), "binary64") for one in variants]

    assert len({one.digest for one in outlines}) == len(variants)


def test_the_signer_changes_only_if_the_spec_says_any():
    assert approaches() == [("binary64", False)]
    assert approaches(signer="fixed") == [("fixed", False)]
    assert approaches(signer="Any") == [("binary64", False), ("fixed", False)]
    assert approaches(signer="any", operations="verify") == [("binary64", False)]


@pytest.mark.parametrize(
    ("keys", "uses"),
    [
        ({"device": "stm32h743"}, [False]),
        ({"device": "stm32h743", "variable_time_fpu": True}, [True, False]),
        ({"device": "stm32h743", "kernels": {"binary64": "native"}}, [True]),
        ({"device": "stm32f746", "variable_time_fpu": True}, [False]),
        ({"target": "cortex-m7-fpu"}, [True, False]),
        ({"target": "cortex-m7-fpu", "kernels": {"binary64": "assembly"}}, [False]),
    ],
)
def test_the_variable_time_fpu_is_used_only_where_allowed(keys, uses):
    assert [native for _, native in approaches(**keys)] == uses
    for approach in space.approaches(spec_of(**keys)):
        native = plan_library(approach).uses_fpu_arithmetic
        assert ("native" in space.kernel_options(approach)["binary64"]) == native


def test_pins_stay_pinned():
    pins = {
        "keccak": "Compact",
        "ntt": {"layers": 2},
        "signature": "c",
        "sampler": "assembly",
        "binary64": {"variant": "balanced", "inline_product": False},
    }
    options = space.kernel_options(spec_of(kernels=pins))

    assert [pin["steps"] for pin in options["keccak"]] == ["nested"]
    assert {pin["layers"] for pin in options["ntt"]} == {2}
    assert {pin["unroll"] for pin in options["ntt"]} == {1, 2, 4}
    assert options["signature"] == ["c"]
    assert len(options["sampler"]) > 1 and "c" not in options["sampler"]
    assert [(pin["inline_scalars"], pin["inline_product"]) for pin in options["binary64"]] == [
        (True, False)
    ]
    assert "c" in options["chacha"]
    assert space.levels(spec_of(compiler_level="-O3")) == ("3",)


def test_a_search_mixes_the_layouts_that_are_not_pinned():
    def points(**keys):
        return [pin["point"] for pin in space.kernel_options(spec_of(**keys))["verifier"]]

    assert set(points()) == set(points(kernels={"verifier": "c"})) == {"kept", "streamed"}
    assert set(points(kernels={"verifier": {"point": "Streamed"}})) == {"streamed"}
    assert "verifier" not in space.kernel_options(spec_of(operations=["sign"]))


def test_code_in_ram_stays_assembly():
    options = space.kernel_options(spec_of(code_in_ram=["keccak"]))

    assert "c" not in options["keccak"] and "c" in options["ntt"]


@pytest.mark.parametrize(
    ("keys", "limits", "operation"),
    [
        ({}, Limits(inf, inf, inf, "speed"), "sign"),
        ({"device": "nrf52811"}, Limits(192 << 10, inf, 24 << 10, "speed"), "sign"),
        (
            {"device": "nrf52811", "budget": {"flash": "16 KB", "ram": "1M", "minimize": "verify"}},
            Limits(16384, inf, 24 << 10, "speed"),
            "verify",
        ),
        ({"budget": {"time": "10 ms"}}, Limits(inf, 240_000, inf, "flash"), "sign"),
        (
            {"clock": "100 MHz", "budget": {"time": "800us", "operation": "verify"}},
            Limits(inf, 80_000, inf, "flash"),
            "verify",
        ),
        (
            {"budget": {"time": "1 s", "cycles": "3.5 M", "minimize": "ram"}},
            Limits(inf, 3_500_000, inf, "ram"),
            "sign",
        ),
    ],
)
def test_budgets(keys, limits, operation):
    assert (limits_of(spec_of(**keys)), spec_of(**keys).timed_operation) == (limits, operation)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"target": "cortex-m55", "budget": {"time": "5 ms"}}, "budget.time: there are no cycles"),
        ({"device": "stm32f746", "budget": {"instructions": 5, "cycles": 5}}, "one unit"),
        ({"budget": {"instructions": 5}}, "ranked by cycles"),
        ({"budget": {"time": 5}}, "with its unit"),
        ({"budget": {"cycles": "-1"}}, "not a count"),
        ({"budget": {"minimize": "sign", "operation": "verify"}}, "minimize already names"),
    ],
)
def test_a_limit_that_cannot_be_judged_is_refused(keys, words):
    with pytest.raises(InputError, match=words):
        limits_of(spec_of(**keys))
