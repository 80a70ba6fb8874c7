"""The tutorial, followed word for word."""

import os
import re
import subprocess
import sys
from pathlib import Path

from falconet.locations import ROOT

FILES = {"c": "main.c", "cmake": "CMakeLists.txt"}


def test_it_leads_from_a_chips_name_to_a_verified_signature(tmp_path):
    page = (ROOT / "docs/tutorial.md").read_text()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "CHECKOUT": str(ROOT)}
    printed, promised = "", []

    for language, text in re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if language == "sh":
            done = subprocess.run(
                ["bash", "-euc", text],
                cwd=tmp_path,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=900,
            )
            assert done.returncode == 0, done.stdout
            printed = done.stdout
        elif language == "text":
            promised.append(text)
        else:
            (tmp_path / FILES[language]).write_text(text)

    assert promised == ["open the valve: valid\nshut the valve: refused\n"]
    assert printed.endswith(promised[0])
