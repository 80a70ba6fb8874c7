"""Links many variants of an Arm library from shared objects, without a Meson folder for each.

An object is kept under its compiler, its flags, and the text of its source and of every header
that this includes. The flags are those of meson.build, and a test holds the images to Meson's.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from falconet import locations
from falconet.build import tools
from falconet.build.toolchain import Toolchain
from falconet.cache import Store
from falconet.emit.library import firmware_sources, library_sources, public_headers
from falconet.plan.library import Plan

LINKER_SCRIPT = locations.TARGETS / "thumb" / "mps2.ld"
_INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)


class Objects:
    """The objects of one plan, laid out in an empty folder."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        spec = plan.spec
        self._plan, self._folder = plan, folder
        self._compiler = [*Toolchain().command(spec), *spec.platform.float_flags(spec.float_abi)]
        library, hooks = library_sources(plan), firmware_sources(plan)["hooks"]
        self._files = public_headers(plan) | library | hooks
        self._hooks = self._compile_all(hooks)
        self._archive = folder / "library.a"
        archiver = tools.require("arm-none-eabi-ar")
        tools.run([archiver, "csrD", self._archive, *self._compile_all(library)], what="Archiving")

    def link(self, name: str, calls: Iterable[str]) -> Path:
        """An image of just what these calls need. Their names lack the prefix."""
        image = self._folder / name
        roots = [f"-Wl,--undefined={self._plan.symbol(call)}" for call in calls]
        options = ["-nostartfiles", "-T", str(LINKER_SCRIPT), "-Wl,--gc-sections,--entry=0"]
        files = ["-o", *map(str, (image, *self._hooks, self._archive))]
        tools.run(
            [*self._compiler, *files, *options, *roots],
            what="Linking",
            env=tools.build_environment(),
        )
        return image

    def _compile_all(self, files: Mapping[str, str]) -> list[Path]:
        return [self._compile(name) for name in files if name.endswith((".c", ".S"))]

    def _compile(self, name: str) -> Path:
        command = [*self._compiler, "-ffunction-sections", "-fdata-sections"]
        if name.endswith(".c"):
            command += ["-std=c99", f"-O{self._plan.optimization}"]
        inputs = self._with_headers(name)
        output = self._folder / f"{name}.o"

        def compiled() -> bytes:
            for file, text in inputs.items():
                (self._folder / file).write_text(text, encoding="utf-8")
            arguments = [*command, "-c", str(self._folder / name), "-o", str(output)]
            tools.run(arguments, what=f"Compiling {name}", env=tools.build_environment())
            return output.read_bytes()

        key = (tools.version_of(command[0]), command, inputs)
        output.write_bytes(Store("objects").remember(key, compiled))
        return output

    def _with_headers(self, name: str) -> dict[str, str]:
        """Whatever it may include, under any #if."""
        found: dict[str, str] = {}
        waiting = [name]
        while waiting:
            file = waiting.pop()
            if file in self._files and file not in found:
                found[file] = self._files[file]
                waiting += _includes(found[file])
        return found


@cache
def _includes(text: str) -> list[str]:
    return _INCLUDE.findall(text)
