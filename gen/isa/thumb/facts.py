"""The class and the operands of each Thumb instruction, for the timing models."""

import re
from functools import cache

from falconet.isa.instruction import Instruction
from falconet.isa.thumb.registers import PC, REGISTERS
from falconet.timing.facts import NO_REGISTER, Facts, Jump, Kind

_ADDRESS = re.compile(
    r"\[(?P<base>\w+)(?:, (?:#(?P<offset>-?\w+)|(?P<index>\w+)(?:, lsl #(?P<shift>\d))?))?\]"
    r"(?P<back>!|, )?"
)
_SINGLE = re.compile(r"v?(?P<way>ld|st)r(?:ex)?s?(?P<width>[bhd]?)t?")
_MANY = re.compile(r"v?(?:push|pop|(?:ld|st)m(?:ia|db)?)")
_CONDITIONAL = re.compile(r"cbn?z|b(?:eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)")
_FLOAT_REGISTER = re.compile(r"([sd])(\d+)")
_NO_RESULT = ("cmp", "cmn", "tst", "teq")

_KINDS = {
    Kind.NOP: r"nop",
    Kind.MULTIPLY: r"muls?|ml[as]|sm(ul|la)[btw][bt]|smm(ul|la|ls)r?|sm[ul][as]dx?",
    Kind.LONG_MULTIPLY: r"[su]mull|[su]mlal\w*|umaal|smlsldx?",
    Kind.DIVIDE: r"[su]div",
    Kind.FLOAT_ADD: r"vadd|vsub",
    Kind.FLOAT_MULTIPLY: r"vn?mul",
    Kind.FLOAT_MULTIPLY_ADD: r"vn?ml[as]|vfn?m[as]",
    Kind.FLOAT_DIVIDE: r"vdiv|vsqrt",
}
_ARITHMETIC = r"add|adc|sub|sbc|rsb|and|orr|orn|eor|bic|mov|mvn"
_LANES = r"(add|sub)(8|16)|asx|sax"
_MARKS = {
    "sum": r"(add|sub|mov)[sw]?|adr",
    "shift": r"(lsl|lsr|asr|ror)s?",
    "bitfield": r"[su]bfx|bf[ic]|rbit|rev\w*|[su]xt[bh]|clz|[su]sat",
    "simd": rf"(s|u|u?q|[su]h)({_LANES})|qd?(add|sub)|sel|pkh..|[su]xt(a\w+|b16)|[su]sat16|usada?8",
    "sets_flags": rf"({_ARITHMETIC}|lsl|lsr|asr|ror|rrx|mul)s|cmp|cmn|tst|teq|[su]({_LANES})",
    "reads_flags": r"(adc|sbc|rrx)s?|sel",
}
# These take a second operand that may be shifted.
_FLEXIBLE = re.compile(rf"(?:{_ARITHMETIC})s?|cmp|cmn|tst|teq")
_READS_FLAGS = frozenset(("reads_flags",))
# These read the registers that they write. So do the short forms of `_SHORTENED`.
_UPDATES = re.compile(r"[su]mlal\w*|umaal|smlsldx?|movt|bf[ic]")
_SHORTENED = re.compile(r"(?:add|adc|sub|sbc|and|orr|eor|bic|lsl|lsr|asr|ror|mul)s?")


@cache
def facts_of(instruction: Instruction) -> Facts:
    """What the decoder does not know counts as a computation; the emulator refuses it."""
    size, name, text = instruction.size, instruction.name, instruction.text
    if re.fullmatch(r"it[te]{0,3}", name):
        return Facts(size, Kind.IF_THEN, count=len(name) - 1, marks=_READS_FLAGS)
    if _SINGLE.fullmatch(name) or name in ("tbb", "tbh"):
        return _single_access(size, name, text)
    if _MANY.fullmatch(name):
        return _multiple_access(size, name, text)
    if _CONDITIONAL.fullmatch(name):
        sources = _bits(instruction.operands)
        marks = frozenset() if sources else _READS_FLAGS
        return Facts(size, jump=Jump.CONDITIONAL, sources=sources, marks=marks)
    if name in ("b", "bl", "bx", "blx"):
        is_direct = name in ("b", "bl") or (name, text) == ("bx", "lr")
        jump = Jump.DIRECT if is_direct else Jump.REGISTER
        sources = _bits(instruction.operands)
        return Facts(size, jump=jump, links=name in ("bl", "blx"), sources=sources)
    if name.startswith("v"):
        return _float_computation(size, instruction)
    return _computation(size, name, text.split(", "))


def _bits(operands: list[str]) -> int:
    return sum({1 << REGISTERS[operand] for operand in operands if operand in REGISTERS})


def _float_bits(operands: list[str]) -> int:
    """Only random bits name d16 and above, which no Cortex-M has."""
    bits = 0
    for found in filter(None, map(_FLOAT_REGISTER.match, operands)):
        bits |= 1 << int(found[2]) if found[1] == "s" else 3 << 2 * int(found[2])
    return bits & 0xFFFFFFFF


def _computation(size: int, name: str, operands: list[str]) -> Facts:
    kind = next((kind for kind, names in _KINDS.items() if re.fullmatch(names, name)), Kind.ALU)
    has_two = kind == Kind.LONG_MULTIPLY
    written = 0 if name in _NO_RESULT else 2 if has_two else 1
    updates = _UPDATES.fullmatch(name) or (len(operands) == 2 and _SHORTENED.fullmatch(name))
    results, sources = _bits(operands[:written]), _bits(operands[0 if updates else written :])
    shifted = _bits(_through_shifter(name, operands))
    marks = {mark for mark, names in _MARKS.items() if re.fullmatch(names, name)}
    if _FLEXIBLE.fullmatch(name):
        if shifted:
            marks.add("shift" if name.startswith("mov") else "shifted")
        elif size == 4 and _is_shifted_constant(operands[-1]):
            marks.add("shifted_constant")
        if marks & {"shift", "shifted", "shifted_constant"}:
            marks.discard("sum")
    accumulators = 0
    if kind == Kind.MULTIPLY and len(operands) == 4:
        accumulators = _bits(operands[3:]) & ~_bits(operands[1:3])
    elif has_two and updates:
        accumulators = results & ~_bits(operands[2:])
    return Facts(
        size,
        kind,
        Jump.REGISTER if results >> PC else Jump.NONE,
        results=results,
        sources=sources,
        shifted=0 if "shift" in marks else shifted,
        accumulators=accumulators,
        marks=frozenset(marks),
    )


def _through_shifter(name: str, operands: list[str]) -> list[str]:
    if re.fullmatch(r"[su]bfx|rbit|rev\w*|bfi", name):
        return operands[1:2]
    if name == "pkhtb":
        return operands[1:3]
    if re.fullmatch(r"pkhbt|[su]xta\w+", name):
        return operands[2:3]
    is_shifted = _FLEXIBLE.fullmatch(name) and re.match(r"lsl|lsr|asr|ror|rrx", operands[-1])
    return operands[-2:-1] if is_shifted else []


def _is_shifted_constant(operand: str) -> bool:
    """Whether it is neither a byte nor one of the patterns that repeat a byte."""
    if not operand.startswith("#"):
        return False
    value = int(operand[1:], 0) & 0xFFFFFFFF
    byte = value & 0xFF or value >> 8 & 0xFF
    return value not in (byte * pattern for pattern in (1, 0x00010001, 0x01000100, 0x01010101))


def _float_computation(size: int, instruction: Instruction) -> Facts:
    name, operands = instruction.name, instruction.operands
    kind = next((kind for kind, names in _KINDS.items() if re.fullmatch(names, name)), Kind.FLOAT)
    to_core = operands[0] in REGISTERS
    written = 0 if name.startswith("vcmp") else 1
    if name == "vmov" and len(operands) > 2:
        kind, written = Kind.MOVE_PAIR, 1 if operands[0].startswith("d") else 2
    elif name in ("vmov", "vmrs", "vmsr") and not operands[-1].startswith("#"):
        kind = Kind.MOVE_FROM_FLOAT if to_core else Kind.MOVE_TO_FLOAT
    read = operands[0 if kind == Kind.FLOAT_MULTIPLY_ADD else written :]
    holds = {
        "double": "f64" in instruction.mnemonic,
        "sets_flags": operands[0].lower() == "apsr_nzcv",
        "reads_flags": name.startswith("vsel"),
    }
    return Facts(
        size,
        kind,
        results=_bits(operands[:written]),
        sources=_bits(read),
        float_results=_float_bits(operands[:written]),
        float_sources=_float_bits(read),
        marks=frozenset(mark for mark, value in holds.items() if value),
    )


def _single_access(size: int, name: str, text: str) -> Facts:
    address = _ADDRESS.search(text)
    if address is None:
        raise ValueError(f"no address in {name} {text}")
    operands = text[: address.start()].split(", ")
    if match := _SINGLE.fullmatch(name):
        loads, width = match["way"] == "ld", {"b": 1, "h": 2, "": 4, "d": 8}[match["width"]]
        results = _bits(operands) if loads else 0
    else:
        loads, width, results = True, 1 if name == "tbb" else 2, 1 << PC
    if width == 8 or text.startswith("d"):
        kind, count, width = Kind.LOAD_MANY if loads else Kind.STORE_MANY, 2, 0
    else:
        kind, count = Kind.LOAD if loads else Kind.STORE, 1
    return Facts(
        size,
        kind,
        Jump.MEMORY if results >> PC else Jump.NONE,
        results=results,
        sources=0 if loads else _bits(operands),
        float_results=_float_bits(operands) if loads else 0,
        float_sources=0 if loads else _float_bits(operands),
        count=count,
        width=width,
        base=REGISTERS[address["base"]],
        index=REGISTERS[address["index"]] if address["index"] else NO_REGISTER,
        shift=int(address["shift"] or 0),
        offset=int(address["offset"] or "0", 0),
        writes_back=bool(address["back"]),
        needs_alignment=count == 2 or name.startswith("v"),
    )


def _multiple_access(size: int, name: str, text: str) -> Facts:
    head, _, listed = text.rstrip("}").partition("{")
    base = head.rstrip(", ") or "sp!"
    operands = listed.split(", ")
    loads = "pop" in name or "ldm" in name
    results = _bits(operands) if loads else 0
    return Facts(
        size,
        Kind.LOAD_MANY if loads else Kind.STORE_MANY,
        Jump.MEMORY if results >> PC else Jump.NONE,
        results=results,
        sources=0 if loads else _bits(operands),
        float_results=_float_bits(operands) if loads else 0,
        float_sources=0 if loads else _float_bits(operands),
        count=len(operands) * (2 if listed.startswith("d") else 1),
        base=REGISTERS[base.rstrip("!")],
        writes_back=base.endswith("!"),
        needs_alignment=True,
    )
