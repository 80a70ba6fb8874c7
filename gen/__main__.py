"""Starts the `falconet` command, without taking any module from the current folder."""

import os
import sys


def start() -> None:
    """Python looks there first under `-m`, and for an empty or relative entry of PYTHONPATH."""
    if not sys.flags.safe_path:
        del sys.path[0]
    entries = os.environ["PYTHONPATH"].split(os.pathsep) if os.environ.get("PYTHONPATH") else []
    # Not with pathlib, since even that might be imported from there.
    relative = {os.path.abspath(entry) for entry in entries if entry[:1] != os.sep}  # noqa: PTH100
    sys.path[:] = [entry for entry in sys.path if entry not in relative]

    try:
        from falconet.cli.main import main

        main()
    except Exception:
        # Only FALCONET_DEBUG or a broken installation leads here. Python's own status would be 1.
        sys.excepthook(*sys.exc_info())
        sys.exit(2)


if __name__ == "__main__":
    start()
