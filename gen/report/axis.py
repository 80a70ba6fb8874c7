"""The range and the ticks of a plot's axis."""

import math
from collections.abc import Callable, Sequence

from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator, NullLocator

# An axis is logarithmic once its values differ by this factor.
LOGARITHMIC = 3
# A ruling is a base, and the multiples of its powers that get ticks. The finest that fits is used.
Rulings = Sequence[tuple[int, Sequence[float]]]
BINARY: Rulings = ((2, (1, 1.5)), (2, (1,)), (4, (1,)))
DECIMAL: Rulings = ((10, (1, 1.5, 2, 3, 4, 6, 8)), (10, (1, 2, 3, 5)), (10, (1, 2, 5)), (10, (1,)))


def fit(
    axis: Axis, values: Sequence[float], rulings: Rulings, ticks: int, text: Callable[[float], str]
) -> bool:
    """Sets an axis' range and round ticks. Returns whether it is logarithmic."""
    low, high = min(values), max(values)
    logarithmic = low > 0 and high / low >= LOGARITHMIC
    if logarithmic:
        margin = (high / low) ** 0.09
        low, high = low / margin, high * margin
        for base, steps in rulings:
            powers = range(math.floor(math.log(low, base)), math.ceil(math.log(high, base)))
            rounds = [step * base**power for power in powers for step in steps]
            rounds = [value for value in rounds if low <= value <= high]
            if len(rounds) <= ticks + 1:
                break
    else:
        margin = 0.1 * max(high - low, 0.1 * high)
        low, high = low - margin, high + margin
    name = axis.axis_name  # type: ignore[attr-defined]
    axis.axes.set(**{f"{name}scale": "log" if logarithmic else "linear", f"{name}lim": (low, high)})
    axis.set_major_locator(
        FixedLocator(rounds) if logarithmic else MaxNLocator(ticks, steps=[1, 2, 5, 10])
    )
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: text(value)))
    return logarithmic
