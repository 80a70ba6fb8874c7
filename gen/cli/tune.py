"""`falconet tune`."""

from pathlib import Path

import click

from falconet.build.delivery import PINNED
from falconet.cli.progress import progress
from falconet.cli.search_options import open_spec, search_options, warn
from falconet.cli.specs import DEFAULT_OUT
from falconet.errors import CheckError
from falconet.explore.budget import limits_of
from falconet.explore.lab import laboratory
from falconet.explore.text import shortfall, tuning_summary
from falconet.explore.tuning import tune_library


@click.command()
@search_options
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="[default: out/<spec name>]",
)
def tune(spec: str, as_json: bool, builds: int | None, jobs: int | None, out: Path | None) -> None:
    """Build and check the best variant within the spec's [budget], and pin it in DIR/spec.toml.

    SPEC is a file, or the name of a ready-made spec.
    """
    name, given = open_spec(spec)
    out = out or DEFAULT_OUT / name
    with laboratory(progress, jobs) as lab:
        result = tune_library(lab, given, name, out, effort=builds, warn=warn)
    click.echo(
        result.model_dump_json(indent=2) if as_json else tuning_summary(result, limits_of(given))
    )
    if not result.fits:
        raise CheckError(shortfall(result.misses))
    click.echo(f"The library is in {out}, and {out / PINNED} builds it again.", err=True)
