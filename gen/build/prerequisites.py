"""Finds out before any work whether the programs that it needs are installed."""

from collections.abc import Iterable

from falconet.build import tools
from falconet.build.toolchain import Toolchain
from falconet.errors import SetupError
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
    for one in toolchains:
        usual = one.core.tools
        if one.is_cross and usual.c_library and not one.cc and not one.gcc_file("libc.a").is_file():
            raise SetupError(f"{usual.gcc} has no C library. On Debian, install {usual.c_library}.")


def _compiler(toolchain: Toolchain) -> str:
    """If there is none, the usual one, so that it is named beside whatever else is missing."""
    try:
        return toolchain.driver[0]
    except SetupError:
        if tools.find(toolchain.core.tools.gcc):
            raise
        return toolchain.core.tools.gcc
