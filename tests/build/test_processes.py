"""Whatever Falconet starts ends when Falconet does."""

import signal
import subprocess
import sys

import pytest

from falconet.build import tools
from falconet.errors import BuildError
from support.processes import is_running, soon

# Notes its parent, itself and a child of its own in the file $0, and waits.
LINGERING = 'sleep 100 & echo $PPID $$ $! >>"$0"; wait'
RUN = "tools.run(['sh', '-c', sys.argv[1], sys.argv[2]], what='Lingering')"
PROGRAMS = {
    "workers": f"""
def job(_):
    {RUN}
with workers(2) as pool:
    list(pool.map(job, range(2)))
""",
    "ninja": """
folder = Path(sys.argv[2]).parent
command = shlex.join(["exec", "sh", "-c", *sys.argv[1:]]).replace("$", "$$")
(folder / "build.ninja").write_text(f"rule r\\n command = {command}\\nbuild a: r\\nbuild b: r\\n")
tools.run([tools.NINJA, "-j2"], what="Ninja", folder=folder)
""",
}
IMPORTS = """
import shlex, sys
from pathlib import Path
from falconet.build import tools
from falconet.workers import workers
"""


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("program", PROGRAMS)
def test_no_process_outlives_a_killed_parent(program, how, tmp_path):
    notes = tmp_path / "pids"
    notes.touch()
    command = [sys.executable, "-c", IMPORTS + PROGRAMS[program], LINGERING, notes]
    with subprocess.Popen(command) as parent:
        started = soon(lambda: len(notes.read_text().split()) == 6)
        parent.send_signal(how)

    assert started
    assert soon(lambda: not any(map(is_running, notes.read_text().split())), 20)


def test_a_program_that_takes_too_long_ends_with_its_children(tmp_path):
    notes = tmp_path / "pids"

    with pytest.raises(BuildError, match="did not end within 1 seconds"):
        tools.run(["sh", "-c", LINGERING, notes], what="Lingering", timeout=1)

    assert soon(lambda: not any(map(is_running, notes.read_text().split()[1:])), 20)
