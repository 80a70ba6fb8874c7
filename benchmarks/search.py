"""Times `falconet explore` from a cold cache and again, for the table in docs/tuning.md.

    .venv/bin/python benchmarks/search.py [NAME...]

Run it on an idle machine. It takes about seven minutes on two cores.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

M4 = 'scheme = "falcon"\ntarget = "cortex-m4"\n'
VERIFIER = M4 + 'operations = ["verify"]\n'
SIGNER = M4 + 'operations = ["sign", "verify"]\n'
SEARCHES = {
    "tenth": (
        "Verifier, NTT partly pinned",
        VERIFIER + "[kernels]\nntt = {layers = 3, unroll = 2}",
    ),
    "verifier": ("Verifier", VERIFIER),
    "signer": ("Signer and verifier", SIGNER),
}
MEMORY_INTERVAL = 0.25


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    report: dict


def memory_of_session(session: int) -> int:
    """Of all its processes together, with shared pages counted once. Linux only."""
    total = 0
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if os.getsid(int(process.name)) == session:
                fields = (process / "smaps_rollup").read_text().split()
                total += int(fields[fields.index("Pss:") + 1]) << 10
        except (OSError, ValueError):
            continue
    return total


def explore(folder: Path) -> Run:
    command = [sys.executable, "-P", "-m", "falconet", "explore", "search.toml", "--json"]
    environment = os.environ | {"FALCONET_CACHE": str(folder / "cache")}
    start, peak = time.monotonic(), 0
    with (folder / "result.json").open("w") as output:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, start_new_session=True
        )
        while process.poll() is None:
            peak = max(peak, memory_of_session(process.pid))
            time.sleep(MEMORY_INTERVAL)
    if process.returncode:
        sys.exit(process.returncode)
    return Run(time.monotonic() - start, peak, json.loads((folder / "result.json").read_text()))


def main(names: list[str]) -> None:
    print("| Search | Variants | Points | Left to gain | Speed error | Cold | Again | Memory |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for title, spec in (SEARCHES[name] for name in names or SEARCHES):
        with tempfile.TemporaryDirectory() as scratch:
            (Path(scratch) / "search.toml").write_text(spec)
            cold, again = explore(Path(scratch)), explore(Path(scratch))
        search = cold.report["search"]
        print(
            f"| {title} | {search['candidates']:,} | {len(cold.report['points'])} "
            f"| {search['best_gain']:.1%} | {search['speed_error']:.2%} | {cold.seconds:.0f} s "
            f"| {again.seconds:.1f} s | {cold.peak_bytes >> 20} MiB |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:])
