"""The warning of `build` and `export` for a library that is too large for its device.

Only a measurement gives the stack and the flash exactly. It takes seconds, so it is made only where
the bounds that are at hand leave a doubt.
"""

from pathlib import Path

import click

from falconet.measure.results import Measurement
from falconet.plan.library import Plan
from falconet.plan.stack import stack_bounds
from falconet.report.text import misfit


def may_not_fit(plan: Plan, image: Path | None = None) -> bool:
    """Without the `image` of the spec's operations, code and tables are left out of account."""
    device = plan.spec.profile
    if device is None:
        return False
    bounds = stack_bounds(plan.spec)
    ram = max(_work(plan, name) + int(getattr(bounds, name)) for name in plan.spec.operations)
    if image is not None:
        from falconet.machine.elf import code_ram_bytes, flash_bytes

        if device.flash_bytes and flash_bytes(image) > device.flash_bytes:
            return True
        ram += code_ram_bytes(image) if plan.spec.code_in_ram else 0
    return ram > device.ram_bytes


def warn_of_misfit(measured: Measurement, name: str) -> None:
    if sentence := misfit(measured.model_copy(update={"name": name})):
        click.echo(f"Warning: {sentence}", err=True)


def warn_unmeasured(plan: Plan, name: str) -> None:
    """Say what is known from the work areas alone."""
    device = plan.spec.profile
    work = max(_work(plan, operation) for operation in plan.spec.operations)
    if device and work > device.ram_bytes:
        click.echo(
            f"Warning: {name} does not fit the {device.name}: it needs at least "
            f"{work - device.ram_bytes:,} bytes more RAM, and its stack.",
            err=True,
        )
    elif device and may_not_fit(plan):
        click.echo(
            f"Warning: {name} may not fit the {device.name}: it leaves only "
            f"{device.ram_bytes - work:,} bytes of RAM for its stack.",
            err=True,
        )


def _work(plan: Plan, operation: str) -> int:
    return int(getattr(plan.sizes, f"{operation}_work"))
