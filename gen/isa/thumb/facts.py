"""The class and the operands of each Thumb instruction, for the timing models."""

import re
from functools import cache

from falconet.isa.instruction import NO_REGISTER, Facts, Instruction, Jump, Kind
from falconet.isa.thumb.registers import PC, REGISTERS

_ADDRESS = re.compile(
    r"\[(?P<base>\w+)(?:, (?:#(?P<offset>-?\w+)|(?P<index>\w+)(?:, lsl #(?P<shift>\d))?))?\]"
    r"(?P<back>!|, )?"
)
_SINGLE = re.compile(r"v?(?P<way>ld|st)r(?:ex)?s?(?P<width>[bhd]?)t?")
_MANY = re.compile(r"v?(?:push|pop|(?:ld|st)m(?:ia|db)?)")
_CONDITIONAL = re.compile(r"cbn?z|b(?:eq|ne|hs|lo|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)")
_TWO_RESULTS = re.compile(r"[su]mull|[su]mlal\w*|umaal|smlsldx?")
_NO_RESULT = ("cmp", "cmn", "tst", "teq")

_MULTIPLY = re.compile(r"muls?|ml[as]|sm(?:ul|la)[btw][bt]|smm(?:ul|la|ls)r?|sm[ul][as]dx?")
# These read the registers that they write. So do the short forms of `_SHORTENED`.
_UPDATES = re.compile(r"[su]mlal\w*|umaal|smlsldx?|movt|bf[ic]")
_SHORTENED = re.compile(r"(?:add|adc|sub|sbc|and|orr|eor|bic|lsl|lsr|asr|ror|mul)s?")


@cache
def facts_of(instruction: Instruction) -> Facts:
    """What the decoder does not know counts as a computation; the emulator refuses it."""
    size, name, text = instruction.size, instruction.name, instruction.text
    if re.fullmatch(r"it[te]{0,3}", name):
        return Facts(size, Kind.IF_THEN, count=len(name) - 1)
    if _SINGLE.fullmatch(name) or name in ("tbb", "tbh"):
        return _single_access(size, name, text)
    if _MANY.fullmatch(name):
        return _multiple_access(size, name, text)
    if _CONDITIONAL.fullmatch(name):
        return Facts(size, jump=Jump.CONDITIONAL, sources=_bits(instruction.operands))
    if name in ("b", "bl", "bx", "blx"):
        is_direct = name in ("b", "bl") or (name, text) == ("bx", "lr")
        jump = Jump.DIRECT if is_direct else Jump.REGISTER
        sources = _bits(instruction.operands)
        return Facts(size, jump=jump, links=name in ("bl", "blx"), sources=sources)
    return _computation(size, name, text.split(", "))


def _bits(operands: list[str]) -> int:
    return sum({1 << REGISTERS[operand] for operand in operands if operand in REGISTERS})


def _computation(size: int, name: str, operands: list[str]) -> Facts:
    kind = Kind.ALU
    if name == "vmov" and len(operands) > 2:
        kind = Kind.MOVE_PAIR
    elif name in ("udiv", "sdiv"):
        kind = Kind.DIVIDE
    elif name in ("vdiv", "vsqrt"):
        kind = Kind.FLOAT_DIVIDE
    elif re.fullmatch(r"vn?ml[as]|vfn?m[as]", name):
        kind = Kind.FLOAT_MULTIPLY_ADD
    elif _MULTIPLY.fullmatch(name):
        kind = Kind.MULTIPLY
    elif _TWO_RESULTS.fullmatch(name):
        kind = Kind.LONG_MULTIPLY
    has_two = kind == Kind.LONG_MULTIPLY or (kind == Kind.MOVE_PAIR and operands[0] in REGISTERS)
    written = 0 if name in _NO_RESULT else 2 if has_two else 1
    updates = _UPDATES.fullmatch(name) or (len(operands) == 2 and _SHORTENED.fullmatch(name))
    results, sources = _bits(operands[:written]), _bits(operands[0 if updates else written :])
    jump = Jump.REGISTER if results >> PC else Jump.NONE
    return Facts(size, kind, jump, results=results, sources=sources)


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
        count=len(operands) * (2 if listed.startswith("d") else 1),
        base=REGISTERS[base.rstrip("!")],
        writes_back=base.endswith("!"),
        needs_alignment=True,
    )
