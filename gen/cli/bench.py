"""`falconet bench`."""

from collections.abc import Sequence

import click

from falconet.bench.cpu import cpu_name
from falconet.bench.crates import CRATE_FOR_SCHEME, FLAG_SETS, crate_version, require_cargo
from falconet.bench.field import our_build, our_contender, peer_contenders
from falconet.bench.race import run_rounds, summarize
from falconet.bench.results import Benchmark, as_text
from falconet.bench.workload import CALLS_PER_ROUND, Workload
from falconet.build import tools
from falconet.cli.progress import progress
from falconet.spec.model import SECURE_DEGREES


@click.command()
@click.argument(
    "operations", nargs=-1, type=click.Choice(list(CALLS_PER_ROUND)), metavar="[OPERATION]..."
)
@click.option(
    "--scheme", type=click.Choice(list(CRATE_FOR_SCHEME)), help="Only this scheme of ours."
)
@click.option("--degree", type=click.Choice(SECURE_DEGREES), default=512, show_default=True)
@click.option(
    "--rounds",
    type=click.IntRange(min=5),
    default=100,
    show_default=True,
    help="More rounds give narrower intervals.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def bench(
    operations: Sequence[str], scheme: str | None, degree: int, rounds: int, as_json: bool
) -> None:
    """Time the host library beside the crates fn-dsa and pqcrypto-falcon. This needs Rust.

    OPERATION is keygen, sign, sign_expanded, verify, verify_prepared or verify_batch. Without any,
    all are timed.
    """
    require_cargo()
    schemes = [scheme] if scheme else list(CRATE_FOR_SCHEME)
    ours, peers = [], []
    with progress("Building; the first time takes minutes", len(schemes) + len(FLAG_SETS)) as step:
        for flags in FLAG_SETS:
            peers += peer_contenders(flags, degree)
            step(f"peers, {flags.name}")
        for name in schemes:
            ours.append(our_contender(name, degree))
            step(name)

    everyone = [*ours, *peers]
    workloads = {}
    for name in CRATE_FOR_SCHEME:
        alike = [contender for contender in everyone if contender.scheme == name]
        workloads[name] = Workload(alike[0])
        workloads[name].cross_check(alike)

    rows = []
    chosen = [name for name in CALLS_PER_ROUND if name in operations or not operations]
    with progress("Timing", len(chosen)) as step:
        for operation in chosen:
            times = run_rounds(operation, everyone, workloads, rounds)
            rows += [summarize(operation, contender, peers, times) for contender in ours]
            step(operation)

    result = Benchmark(
        cpu=cpu_name(),
        compiler=our_build(schemes[0], degree).toolchain.version,
        rust_compiler=tools.version_of("rustc"),
        peer_versions={crate: crate_version(crate) for crate in CRATE_FOR_SCHEME.values()},
        degree=degree,
        rounds=rounds,
        results=rows,
    )
    click.echo(result.model_dump_json(indent=2) if as_json else as_text(result))
