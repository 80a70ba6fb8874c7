"""What `explore` and `tune` have in common."""

from collections.abc import Callable
from typing import TypeVar

import click

from falconet.build.prerequisites import require_programs
from falconet.explore.search import DEFAULT_EFFORT, require_emulated
from falconet.plan.planner import library_kernels
from falconet.spec.files import find_spec, load_spec, spec_name
from falconet.spec.model import Spec

Command = TypeVar("Command", bound=Callable[..., object])

_EFFORTS = ", ".join(f"{count} for {operation}" for operation, count in DEFAULT_EFFORT.items())


def search_options(command: Command) -> Command:
    options = (
        click.argument("spec"),
        click.option("--json", "as_json", is_flag=True, help="Print JSON."),
        click.option(
            "--builds",
            type=click.IntRange(min=1),
            metavar="N",
            help=f"Measure at most this many whole builds.  [default: {_EFFORTS}]",
        ),
        click.option(
            "--jobs",
            type=click.IntRange(1, 256),
            metavar="N",
            help="Run this many jobs at once.  [default: one for each CPU]",
        ),
    )
    for option in reversed(options):
        command = option(command)
    return command


def open_spec(argument: str) -> tuple[str, Spec]:
    """Its name, and the spec with what it leaves open. Raises InputError before any work."""
    path = find_spec(argument)
    spec = load_spec(path)
    require_emulated(spec)
    library_kernels(spec)
    require_programs([spec])
    return spec_name(path), spec


def warn(message: str) -> None:
    click.echo(f"Warning: {message}", err=True)
