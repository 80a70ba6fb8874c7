"""The hardware sampler as an export: its Verilog, its driver and a page on both."""

from falconet.emit.verilog import driver_sources, instructions, verilog_sources
from falconet.plan.planner import Plan


def files(plan: Plan) -> dict[str, str]:
    """Only the scheme, degree, form and prefix matter, so any spec will do."""
    spec = plan.spec
    driver = {f"driver/{name}": text for name, text in driver_sources(spec).items()}
    return verilog_sources(spec) | driver | {"README.md": instructions(spec)}
