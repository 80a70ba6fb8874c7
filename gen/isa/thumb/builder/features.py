"""The features of a core that Thumb instructions use, and the directives that follow from them."""

import re
from collections.abc import Iterable
from dataclasses import replace

from falconet.asm.listing import Dialect, Line
from falconet.isa.thumb.builder.unwinding import PRESERVED, frame_step

# SHF_ARM_PURECODE, SHF_EXECINSTR and SHF_ALLOC. GNU as has no letter for the first. No macro tells
# of -mpure-code, so it is always set: a linker keeps it only if all the firmware's code has it.
EXECUTE_ONLY = "0x20000006"
# These have no execute-only code for Armv6-M, and most lack the relocations that it needs.
OLD_CLANG = "defined(__clang__) && __clang_major__ < 18"
MNEMONICS = {
    "dsp": re.compile(
        r"[su]xt(a.*|b16)|[su]sat16|pkh..|sel|umaal|usada?8|qd?(add|sub)|sm(?!ull$|lal$).*"
        r"|(s|u|q|uq|sh|uh)((add|sub)(8|16)|asx|sax)"
    ),
    "long-multiply": re.compile(r"[su]mull|[su]mlal.*|smlsld.?|umaal"),
    "divide": re.compile(r"[su]div"),
    "fpu": re.compile(r"v.*"),
    "binary64": re.compile(r"v.*\.f64.*"),
}


def features_of(lines: Iterable[Line]) -> frozenset[str]:
    """Armv6-M has the 16-bit instructions that the builder knows, and bl."""
    used = {(line.mnemonic, line.size) for line in lines if not line.mnemonic.startswith(".")}
    found = {name for name, kind in MNEMONICS.items() if any(kind.fullmatch(m) for m, _ in used)}
    if any(size == 4 and mnemonic != "bl" for mnemonic, size in used):
        found.add("thumb2")
    return frozenset(found)


def dialect_for(features: frozenset[str], *, execute_only: bool = False) -> Dialect:
    """Names the least architecture that will do, since a binary takes its objects' greatest."""
    arch = "armv7e-m" if "dsp" in features else "armv7-m" if "thumb2" in features else "armv6-m"
    fpu = "fpv5-d16" if "binary64" in features else "fpv4-sp-d16"
    directives = (
        "/* The file names its own instruction set: some build systems give assembly no -mcpu. */",
        ".syntax unified",
        ".thumb",
        f".arch {arch}",
        *([f".fpu {fpu}"] if "fpu" in features else []),
        ".eabi_attribute 25, 1 /* Calls keep the stack aligned to 8 bytes. */",
        ".eabi_attribute 28, 3 /* No floating-point arguments: fits every float ABI. */",
    )
    dialect = Dialect("defined(__arm__)", directives, PRESERVED, frame_step, (".thumb_func",))
    if execute_only:
        dialect = replace(dialect, condition=f"{dialect.condition} && !({OLD_CLANG})")
    elif "thumb2" not in features:
        # Armv6-M loads its constants from among its instructions, unless it is told not to.
        return dialect
    remark = (
        f"/* The flags {EXECUTE_ONLY} mark code that is never read as data, for -mpure-code. */"
    )
    return replace(dialect, directives=(*directives, remark), code_flags=EXECUTE_ONLY)
