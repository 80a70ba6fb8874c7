"""`falconet check`."""

import json
from dataclasses import asdict

import click

from falconet.build.delivery import locked
from falconet.build.prerequisites import require_programs
from falconet.build.toolchain import Toolchain
from falconet.check.checks import check_library, for_checking
from falconet.check.text import verdict_table
from falconet.check.verdict import overall
from falconet.cli.progress import progress
from falconet.cli.specs import job_for
from falconet.errors import FalconetError

FORMAT_VERSION = 1


@click.command()
@click.argument("spec")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--strict", is_flag=True, help="Count a known exposure as a failure.")
@click.option("--cc", metavar="COMMAND", help="Build with this GCC or clang.")
@click.option("--cflags", metavar="FLAGS", help="Compile and link with these flags too.")
def check(spec: str, as_json: bool, strict: bool, cc: str | None, cflags: str | None) -> int:
    """Build a library and check the binary: constant time, wiping, memory safety, the sampler.

    SPEC is a file, or the name of a ready-made spec.
    """
    job = job_for(spec)
    toolchain = Toolchain.parse(cc, cflags).for_spec(job.plan.spec)
    require_programs([job.plan.spec], toolchain=toolchain)
    if toolchain.is_custom:
        toolchain.require_usable()
    compiler = toolchain.version
    with (
        progress(f"Checking {job.name}", 3) as step,
        locked(job.plan, job.out, for_checking(toolchain, job.plan.spec)) as folder,
    ):
        verdicts = check_library(folder, step=step)
    outcome = overall(verdicts)
    if as_json:
        report = {
            "format_version": FORMAT_VERSION,
            "name": job.name,
            "target": job.plan.spec.target,
            "compiler": compiler,
            "cflags": toolchain.cflags,
            "outcome": outcome,
            "verdicts": [asdict(verdict) for verdict in verdicts],
        }
        click.echo(json.dumps(report, indent=2))
    else:
        click.echo(" ".join([f"{job.name}, built by {compiler}", *toolchain.cflags]) + "\n")
        click.echo(verdict_table(verdicts))
    if outcome == "no verdict":
        return FalconetError.exit_status
    return int(outcome == "fail" or (strict and outcome == "known exposure"))
