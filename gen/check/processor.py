"""The core that a build is checked on: the one that it was compiled for."""

from dataclasses import dataclass, replace

from falconet.build.folder import BuildFolder
from falconet.isa.interface import Attributes, isa_of
from falconet.machine.elf import object_attributes
from falconet.machine.identify import core_of
from falconet.spec.cores import Core


@dataclass(frozen=True)
class Processor:
    """If `unknown` has a sentence, `core` only stands in for a core that Falconet does not know.

    The self-test is linked for the board of the spec's core, so no other core `has_board`.
    """

    core: Core
    has_board: bool = True
    unknown: str = ""

    def wording(self) -> dict[str, str]:
        """What the verdicts say that depends on the core."""
        core, steered, platform = self.core, ["branch", "address"], ""
        if not core.is_host:
            isa = isa_of(core)
            platform = " or ".join(isa.registers[slot].name for slot in isa.convention.platform)
            steered += ["it block"] if "thumb2" in core.features else []
            steered += sorted(core.variable_time & {"multiply", "long-multiply"})
            steered += ["division"] if "divide" in core.features else []
        return {
            "core": core.title,
            "self_test": "The self-test passes, and"
            if self.has_board
            else "The self-test has not run, since its board has another core.",
            "steered": f"{', '.join(steered[:-1])} or {steered[-1]}".replace("-", " "),
            "platform": platform,
            "unaligned": "An access would fault with the unaligned trap on."
            if "unaligned" in core.features
            else f"An access is unaligned, and the {core.title} has no such access.",
        }


def _compiled_attributes(folder: BuildFolder) -> Attributes:
    """Those that the build's command leaves in an object of C.

    A linked image would mislead. Our assembly names an architecture of its own, and GNU ld keeps
    the greatest of all its inputs, lld the first.
    """
    source, compiled = folder.home / "attributes.c", folder.home / "attributes.o"
    source.write_text("extern const int attributes;\nconst int attributes = 1;\n")
    folder.toolchain.compile(source, compiled, folder.plan.optimization, "-fno-lto")
    return object_attributes(compiled, isa_of(folder.plan.spec.core))


def processor_of(folder: BuildFolder) -> Processor:
    """The spec's core, unless the compiler was told of another."""
    expected = folder.plan.spec.core
    if expected.is_host:
        return Processor(expected)
    attributes = _compiled_attributes(folder)
    if core := core_of(attributes, expected):
        return Processor(core, has_board=core.name == expected.name)
    return Processor(
        replace(expected, emulated_as=""),
        has_board=False,
        unknown=f"The build is for {attributes}, which Falconet does not know.",
    )
