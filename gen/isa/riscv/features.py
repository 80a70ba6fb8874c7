"""What a core must have to run an RV32 instruction, and what a binary says that it needs."""

import re
from collections.abc import Mapping

from falconet.isa.instruction import Instruction
from falconet.isa.interface import Attributes
from falconet.isa.riscv.facts import facts_of
from falconet.timing.facts import Kind

_BY_KIND = {
    Kind.MULTIPLY: "long-multiply",
    Kind.LONG_MULTIPLY: "long-multiply",
    Kind.DIVIDE: "divide",
}
# Parts of I, M and C that newer tools list by themselves.
_IMPLIED = ("zicsr", "zifencei", "zmmul", "zca")


def features_of(instruction: Instruction) -> set[str]:
    name = instruction.name
    needed = {"compressed"} if instruction.size == 2 else set()
    if feature := _BY_KIND.get(facts_of(instruction).kind):
        needed.add(feature)
    if name.startswith("f") and not name.startswith("fence"):
        needed |= {"fpu", "binary64"} if re.search(r"\.d\b|^f[ls]d", name) else {"fpu"}
    if name.startswith(("amo", "lr.", "sc.")):
        needed.add("atomics")
    return needed


def attributes_of(tags: Mapping[str, int | str]) -> Attributes:
    """The architecture is given as -march takes it: "rv32i2p1_m2p0_c2p0" is "rv32imc"."""
    parts = re.sub(r"\d+p\d+", "_", str(tags.get("TAG_ARCH", ""))).split("_")
    named = [part for part in parts if part and part not in _IMPLIED]
    return Attributes("".join(f"_{part}" if part[0] in "zsx" else part for part in named))
