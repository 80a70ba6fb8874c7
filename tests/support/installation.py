"""Falconet as a user has it: in a read-only virtual environment, far from any checkout."""

import os
import subprocess
import sys
import venv
from pathlib import Path

# Root may write anywhere, unless it gives up the right to ignore a file's mode.
OBEY_MODES = ["/usr/bin/setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]


class Installation:
    """Every path has a space and an accent. `work` is the folder in which commands run."""

    def __init__(self, folder):
        self.home, self.work = folder / "mon env é", folder / "projet à moi"
        self.work.mkdir()
        venv.create(self.home, symlinks=True)
        self.python = self.home / "bin" / "python"
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder / "home ü"),
            "LANG": "C.UTF-8",
        }

    def install(self, *arguments):
        pip = [sys.executable, "-m", "pip", "--python", self.python, "--disable-pip-version-check"]
        subprocess.run([*pip, "install", "--quiet", *arguments], check=True)
        (self.package,) = self.home.glob("lib/*/site-packages/falconet")

    def borrow_packages(self, site_packages):
        """They come after its own, and their .pth files, which name the checkout, are not read."""
        (self.package.parent / "borrowed.pth").write_text(f"{site_packages}\n")

    def set_writable(self, writable):
        subprocess.run(["chmod", "-R", "u+w" if writable else "a-w", self.home], check=True)

    def run(self, *command, **environment):
        return subprocess.run(
            [*(OBEY_MODES if os.geteuid() == 0 else ()), *command],
            cwd=self.work,
            env=self.environment | environment,
            capture_output=True,
            text=True,
        )

    def falconet(self, *arguments, **environment):
        return self.run(self.home / "bin" / "falconet", *arguments, **environment)

    def path_without(self, program, *others):
        """A PATH with all of the usual programs but these."""
        folder = self.work.parent / f"without-{program}"
        if not folder.exists():
            folder.mkdir()
            for tool in Path("/usr/bin").iterdir():
                if tool.name not in (program, *others):
                    (folder / tool.name).symlink_to(tool)
        return str(folder)
