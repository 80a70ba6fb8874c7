"""The falconet command in a process of its own, on a machine that a test has set up."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

FALCONET = (sys.executable, "-P", "-m", "falconet")


def falconet(*arguments, command=FALCONET, env=None, **options):
    """`env` changes the environment, where None removes a variable."""
    changed = os.environ | (env or {})
    environment = {name: str(value) for name, value in changed.items() if value is not None}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300} | options
    result = subprocess.run([*command, *map(str, arguments)], env=environment, text=True, **options)
    for sign in ("Traceback", "This is a bug", "Exception ignored"):
        assert sign not in (result.stderr or ""), result.stderr
    return result


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def first_in_path(folder):
    return f"{folder}:{os.environ['PATH']}"


def soon(condition, seconds=60):
    """Whether the condition comes true."""
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False
