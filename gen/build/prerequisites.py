"""Finds out before any work whether the programs that it needs are installed.

`python -m falconet.build.prerequisites COMMAND...` prints, for ./run, the Debian packages that this
command of ./run needs for its cores, and that are missing.
"""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

from falconet.build import tools
from falconet.build.toolchain import Toolchain
from falconet.errors import InputError, SetupError
from falconet.spec.cores import Core, Tools, cores
from falconet.spec.files import find_spec, load_spec, ready_made_specs
from falconet.spec.model import Spec


def require_programs(
    specs: Iterable[Spec], *, measuring: bool = True, toolchain: Toolchain | None = None
) -> None:
    """Raises SetupError, whose one line names all the packages to install.

    Without `measuring`, the specs are only built and held to their known answers.
    """
    toolchains = [(toolchain or Toolchain()).for_spec(spec) for spec in specs]
    needed = [_compiler(one) for one in toolchains]
    needed += [qemu for one in toolchains if (qemu := one.core.tools.qemu)]
    if measuring:
        # The emulator's hooks are compiled for this machine, on first use.
        needed.append(_compiler(Toolchain()))
    if missing := [program for program in dict.fromkeys(needed) if not tools.find(program)]:
        raise SetupError(
            f"{', '.join(missing)} {'are' if missing[1:] else 'is'} not installed. "
            f"On Debian, install {', '.join(map(tools.packages_for, missing))}."
        )
    for usual in {one.core.tools.gcc: one.core.tools for one in toolchains if not one.cc}.values():
        if _lacks_c_library(usual):
            raise SetupError(f"{usual.gcc} has no C library. On Debian, install {usual.c_library}.")


def _lacks_c_library(usual: Tools) -> bool:
    if usual.c_library is None:
        return False
    # GCC answers with the bare name for a file that it does not have.
    question = [usual.gcc, "-print-file-name=libc.a"]
    return not tools.run(question, what=f"Asking {usual.gcc} for libc.a").startswith("/")


def _compiler(toolchain: Toolchain) -> str:
    """If there is none, the usual one, so that it is named beside whatever else is missing."""
    try:
        return toolchain.driver[0]
    except SetupError:
        if tools.find(toolchain.core.tools.gcc):
            raise
        return toolchain.core.tools.gcc


def missing_packages(words: Sequence[str]) -> list[str]:
    """`words` are the arguments of ./run."""
    packages = []
    for usual in (core.tools for core in _cores_for(words) if not core.is_host):
        packages += [name for program, name in usual.packages.items() if not tools.find(program)]
        if usual.c_library and (not tools.find(usual.gcc) or _lacks_c_library(usual)):
            packages.append(usual.c_library)
    return list(dict.fromkeys(packages))


def _cores_for(words: Sequence[str]) -> list[Core]:
    """Any word that names a spec counts. A faulty spec is left for the command to report."""
    if words[0] in ("test", "lint"):
        return list(cores().values())
    named = []
    for word in words[1:]:
        with suppress(InputError, OSError):
            # Reading a pipe would take its content from the command.
            if (path := find_spec(word)).is_file():
                named.append(load_spec(path).core)
    if words[0] == "compare" and not named:
        return [load_spec(path).core for path in ready_made_specs()]
    return named


if __name__ == "__main__":
    print(*missing_packages(sys.argv[1:]))
