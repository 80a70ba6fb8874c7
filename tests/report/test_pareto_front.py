from hypothesis import given
from hypothesis import strategies as st

from falconet.report.points import pareto_front


def test_the_front_keeps_trade_offs_and_equals_and_drops_the_rest():
    costs = {"big": (9, 1), "worse": (5, 6), "small": (1, 9), "mid": (5, 5), "equal": (5, 5)}

    assert pareto_front(costs, costs.get) == ["small", "mid", "equal", "big"]


@given(st.lists(st.tuples(*[st.integers(0, 4)] * 3), max_size=25))
def test_the_front_is_what_comparing_all_pairs_leaves(costs):
    def is_beaten(own):
        return any(other != own and min(map(int.__sub__, own, other)) >= 0 for other in costs)

    assert pareto_front(costs, tuple) == sorted(own for own in costs if not is_beaten(own))
