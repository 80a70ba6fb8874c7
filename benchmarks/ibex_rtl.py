"""Prints the cycles of an RV32 spec's operations on Ibex's RTL, beside the model's estimates.

It needs Verilator and the packages of requirements/test.txt. Memory has no wait states.
"""

import sys
from pathlib import Path

import click

ROOT = Path(__file__).resolve().parent.parent
# The bench is that of the tests.
sys.path.insert(0, str(ROOT / "tests"))

from ibex.simulation import TOLERANCE, both_ways  # noqa: E402

from falconet.build.delivery import built  # noqa: E402
from falconet.errors import FalconetError, InputError  # noqa: E402
from falconet.measure.results import SAMPLES  # noqa: E402
from falconet.plan.planner import plan_library  # noqa: E402
from falconet.spec.files import find_spec, load_spec  # noqa: E402
from falconet.spec.model import OPERATIONS  # noqa: E402


def cycles_of(
    path: Path, operations: tuple[str, ...], most: int | None
) -> dict[str, tuple[int, int]]:
    spec = load_spec(path)
    if spec.core.pipeline != "ibex":
        raise InputError(
            f'{path} is not for Ibex. It needs target = "rv32imc" and its default pipeline.'
        )
    if missing := set(operations) - set(spec.operations):
        raise InputError(f"{path} has no {' and no '.join(sorted(missing))}.")
    samples = {name: min(count, most or count) for name, count in SAMPLES.items()}
    plan = plan_library(spec)
    with built(plan, ROOT / "out" / "benchmarks" / f"ibex-{path.stem}", "operations") as folder:
        return both_ways(plan, folder.program("operations"), operations or spec.operations, samples)


@click.command(help=__doc__)
@click.argument("spec")
@click.argument("operations", nargs=-1, type=click.Choice(OPERATIONS))
@click.option("--samples", type=click.IntRange(1), help="Use at most this many of measure's seeds.")
def main(spec: str, operations: tuple[str, ...], samples: int | None) -> None:
    try:
        figures = cycles_of(find_spec(spec), operations, samples)
    except FalconetError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"{'operation':<10}{'RTL':>14}{'model':>14}{'error':>10}")
    for name, (true, modelled) in figures.items():
        click.echo(f"{name:<10}{true:>14,}{modelled:>14,}{modelled / true - 1:>+10.3%}")
    if any(abs(modelled / true - 1) > TOLERANCE for true, modelled in figures.values()):
        raise click.ClickException(f"The model is off by more than {TOLERANCE:.0%}.")


if __name__ == "__main__":
    main()
