"""What a core must have to run a Thumb instruction, and what a binary says that it needs."""

import re
from collections.abc import Mapping

from falconet.isa.instruction import Instruction
from falconet.isa.interface import Attributes
from falconet.isa.thumb.decoder import ARMV8_1_M

# The only 32-bit instructions of Armv6-M.
_WIDE_IN_ARMV6_M = ("bl", "mrs", "msr", "dmb", "dsb", "isb", "udf")
_BY_MNEMONIC = {
    "thumb2": r"cbn?z|it[te]{0,3}",
    "divide": r"[su]div",
    "long-multiply": r"[su]m(?:ull|lal)",
    "dsp": r"(?:[su]h?|u?q)(?:(?:add|sub)(?:8|16)|asx|sax)|qd?(?:add|sub)|sel|pkh(?:bt|tb)"
    r"|[su]sat16|[su]xta[bh]|[su]xta?b16|usada?8|umaal|sm(?:ul|la)[btw][bt]|smlal[bt][bt]"
    r"|smm(?:ul|la|ls)r?|sm[ul][as]dx?|sml[as]ldx?",
    "fpu": r"v.*",
    "binary64": r"v.*\.f64.*",
    "fpv5": r"v(?:sel|rint|maxnm|minnm|cvt[anpm]\.).*",
    "armv8-m": r"(?:lda|stl)(?:ex)?[bh]?|sg|tta?t?|bl?xns|vl(?:ld|st)m",
}
# The values of Tag_CPU_arch, from "Addenda to the ABI for the Arm Architecture".
_ARCHITECTURES: Mapping[int | str, str] = {
    10: "v7-M",
    11: "v6-M",
    12: "v6S-M",
    13: "v7E-M",
    16: "v8-M.baseline",
    17: "v8-M.mainline",
    21: "v8.1-M.mainline",
}
_SINGLE_PRECISION_ONLY = 1


def features_of(instruction: Instruction) -> set[str]:
    if instruction.name == ARMV8_1_M:
        return {"armv8.1-m"}
    mnemonic = instruction.mnemonic.removesuffix(".w")
    needed = {feature for feature, names in _BY_MNEMONIC.items() if re.fullmatch(names, mnemonic)}
    if instruction.size == 4 and instruction.name not in _WIDE_IN_ARMV6_M:
        needed.add("thumb2")
    return needed


def attributes_of(tags: Mapping[str, int | str]) -> Attributes:
    number = tags.get("TAG_CPU_ARCH", "")
    architecture = _ARCHITECTURES.get(number, number and f"Arm architecture {number}")
    # Where GCC names no core, it repeats the architecture, as "7E-M".
    cpu = str(tags.get("TAG_CPU_NAME", "")).lower()
    features = {"dsp"} if tags.get("TAG_DSP_EXTENSION") or architecture == "v7E-M" else set()
    if tags.get("TAG_FP_ARCH"):
        is_single = tags.get("TAG_ABI_HARDFP_USE") == _SINGLE_PRECISION_ONLY
        features |= {"fpu"} if is_single else {"fpu", "binary64"}
    return Attributes(str(architecture), cpu if cpu[:1].isalpha() else "", frozenset(features))
