"""The pruning, on made-up kernels whose every combination can be worked out."""

import random
from itertools import product

import numpy as np
import pytest

from falconet.explore import prediction
from falconet.explore.prediction import Yardstick, combine
from falconet.explore.trials import Costs
from falconet.report.points import pareto_front

BASELINE = Costs(flash=9000, speed=500_000, code_ram=0, ram=2500, peak_ram=2500)
EXACT = Yardstick(peak=False, flash_margin=1, speed_margin=1e-9)


def made_up_kernels(seed, sizes):
    rng = random.Random(seed)

    def option():
        flash, ram = rng.randrange(-900, 3000), BASELINE.ram + 8 * rng.randrange(4)
        speed = BASELINE.speed - 15 * flash + rng.randrange(20_000)
        return Costs(BASELINE.flash + flash, speed, 0, ram, ram)

    return [[BASELINE, *(option() for _ in range(size - 1))] for size in sizes]


def true_costs(options):
    return (
        BASELINE.flash + sum(option.flash - BASELINE.flash for option in options),
        BASELINE.speed + sum(option.speed - BASELINE.speed for option in options),
        max(option.ram for option in options),
    )


@pytest.mark.parametrize("seed", range(4))
def test_pruning_keeps_the_whole_front_and_little_else(seed):
    kernels = made_up_kernels(seed, (12, 9, 5, 4))
    wanted = set(pareto_front(map(true_costs, product(*kernels)), lambda costs: costs))

    picks, goals = combine(BASELINE, kernels, EXACT)

    chosen = [[kernel[i] for kernel, i in zip(kernels, row, strict=True)] for row in picks]
    assert [tuple(row) for row in goals.tolist()] == list(map(true_costs, chosen))
    assert wanted <= set(map(true_costs, chosen))
    assert len(picks) < 2 * len(wanted)


def test_a_build_that_loses_by_less_than_the_margins_is_kept():
    near, far = Costs(9010, 501_000, 0, 2500, 2500), Costs(9100, 520_000, 0, 2500, 2500)

    picks, _ = combine(BASELINE, [[BASELINE, near, far]], Yardstick(False, 16, 0.005))

    assert picks.tolist() == [[0], [1]]


def test_a_huge_space_stays_bounded_and_keeps_its_ends(monkeypatch):
    monkeypatch.setattr(prediction, "MOST_KEPT", 100)
    kernels = made_up_kernels(0, [40] * 8)

    _, goals = combine(BASELINE, kernels, Yardstick(False, 16, 0.02))

    assert len(goals) <= 103
    smallest = true_costs([min(kernel, key=lambda option: option.flash) for kernel in kernels])
    fastest = true_costs([min(kernel, key=lambda option: option.speed) for kernel in kernels])
    assert np.array_equal(goals.min(axis=0), [smallest[0], fastest[1], BASELINE.ram])
