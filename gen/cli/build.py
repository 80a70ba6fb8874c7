"""`falconet build`."""

from pathlib import Path

import click

from falconet.build.delivery import PINNED, build_library, was_tuned
from falconet.build.prerequisites import require_programs
from falconet.cli.fit import may_not_fit, warn_of_misfit
from falconet.cli.progress import progress
from falconet.cli.specs import job_for
from falconet.emit.library_files import public_headers
from falconet.measure.costs import measure_library
from falconet.measure.results import SAMPLES
from falconet.spec.files import find_spec


@click.command()
@click.argument("spec")
@click.option(
    "--out", type=click.Path(path_type=Path), metavar="DIR", help="[default: out/<spec name>]"
)
def build(spec: str, out: Path | None) -> None:
    """Build a library, run its known answers, and write DIR/include and DIR/lib.

    SPEC is a file, or the name of a ready-made spec.
    """
    job = job_for(spec, out)
    require_programs([job.plan.spec], measuring=False)
    programs = ["operations"] if job.plan.spec.profile else []
    with progress(f"Building {job.name}", 1):
        folder = build_library(job.plan, job.out, *programs)
    if may_not_fit(job.plan, folder.program("operations")):
        with progress("Measuring whether it fits", 1):
            measured = measure_library(job.plan, job.name, job.out, dict.fromkeys(SAMPLES, 1))
        warn_of_misfit(measured, job.name)
    if was_tuned(job.out) and not (job.out / PINNED).samefile(find_spec(spec)):
        click.echo(
            f"Warning: this replaces the tuned library, which {job.out / PINNED} builds again.",
            err=True,
        )
    for header in public_headers(job.plan):
        click.echo(job.out / "include" / header)
    click.echo(job.out / "lib" / folder.archive.name)
