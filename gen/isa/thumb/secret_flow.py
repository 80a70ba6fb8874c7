"""How secrets flow through each Thumb instruction. What is not listed here is refused."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from falconet.isa.flow import (
    ALL_BITS,
    FLAG_C,
    FLAG_N,
    FLAG_V,
    FLAG_Z,
    FLAGS_GE,
    FLOAT_FLAGS,
    FLOAT_STATUS,
    ONE,
    ZERO,
    Access,
    Constant,
    Flow,
    Operand,
    Problem,
    Step,
    UnknownInstruction,
)
from falconet.isa.flow import Operation as Op
from falconet.isa.instruction import Instruction
from falconet.isa.thumb.decoder import number
from falconet.isa.thumb.registers import CONDITIONS, LR, PC, REGISTERS, SP, all_slots, slots_of

SHIFTS = {"lsl": Op.SHIFT_LEFT, "lsr": Op.SHIFT_RIGHT, "asr": Op.SHIFT_SIGNED, "ror": Op.ROTATE}
COMPARISONS = {"cmp": "sub", "cmn": "add", "tst": "and", "teq": "eor"}
FPSCR_EXCEPTIONS = 0x9F


@dataclass(frozen=True)
class Parsed:
    """`parts` are the groups of the pattern that matched the instruction's name."""

    flow: Flow
    parts: re.Match[str]
    operands: list[str]
    text: str
    address: int
    sets_flags: bool

    def register(self, position: int) -> int:
        return REGISTERS[self.operands[position]]


Rule = Callable[[Parsed], None]
_RULES: list[tuple[re.Pattern[str], Rule]] = []


def _rule(pattern: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        _RULES.append((re.compile(pattern), rule))
        return rule

    return register


def flow_of(instruction: Instruction, address: int, is_conditional: bool) -> Flow:
    for pattern, rule in _RULES:
        if parts := pattern.fullmatch(instruction.name):
            # Under an `it`, the short encodings leave the flags alone.
            sets_flags = bool(parts.groupdict().get("s")) and not (
                is_conditional and instruction.size == 2
            )
            flow = Flow()
            try:
                rule(
                    Parsed(flow, parts, instruction.operands, instruction.text, address, sets_flags)
                )
            except (KeyError, ValueError, IndexError) as error:
                raise UnknownInstruction from error
            if PC in flow.writes:
                flow.require_public(PC, Problem.SECRET_BRANCH)
            return flow
    raise UnknownInstruction


# ---- Control ----


@_rule(r"nop|b|dmb|dsb|isb")
def _nothing(_: Parsed) -> None:
    pass


@_rule(r"it[te]{0,3}")
def _if_then(i: Parsed) -> None:
    i.flow.condition = set(CONDITIONS[i.text])
    i.flow.conditional_count = len(i.parts[0]) - 1


@_rule(f"b({'|'.join(CONDITIONS)})")
def _conditional_branch(i: Parsed) -> None:
    i.flow.forbid(CONDITIONS[i.parts[1]], Problem.SECRET_BRANCH)


@_rule(r"cbn?z|bx|blx?")
def _branch(i: Parsed) -> None:
    i.flow.forbid(slots_of(i.operands[0]), Problem.SECRET_BRANCH)
    if i.parts[0].startswith("bl"):
        i.flow.mix([], [LR], 0)


# ---- Bit by bit ----


def _source(i: Parsed, operand: str) -> Operand:
    if operand == "pc":
        return Constant(i.address + 4)
    return Constant(number(operand)) if operand.startswith("#") else REGISTERS[operand]


def _shifted(i: Parsed, operands: list[str], *, sets_carry: bool = False) -> Operand:
    """A constant, or a register with its shift. Call it last: it may write the carry."""
    flow, source = i.flow, _source(i, operands[0])
    if len(operands) == 1:
        return source
    kind, _, amount = operands[1].partition(" ")
    if kind == "rrx":
        top = flow.compute(Op.SHIFT_LEFT, FLAG_C, Constant(31))
        result = flow.compute(Op.OR, flow.compute(Op.SHIFT_RIGHT, source, ONE), top)
        last_out = 0
    else:
        result = flow.compute(SHIFTS[kind], source, _source(i, amount))
        if not amount.startswith("#"):
            if sets_carry:
                flow.mix([FLAG_C], [FLAG_C])
            return result
        last_out = 32 - number(amount) if kind == "lsl" else number(amount) - 1
    if sets_carry and last_out < 32:
        flow.compute(Op.AND, flow.compute(Op.ROTATE, source, Constant(last_out)), ONE, out=FLAG_C)
    return result


def _inverted(flow: Flow, operand: Operand) -> Operand:
    if isinstance(operand, Constant):
        return Constant(~operand.value)
    return flow.compute(Op.XOR, operand, Constant(ALL_BITS))


def _masked(flow: Flow, operand: Operand, mask: int, out: int | None = None) -> int:
    return flow.compute(Op.AND, operand, Constant(mask), out=out)


@_rule(r"(mov|mvn)(?:w|(?P<s>s))?")
def _move(i: Parsed) -> None:
    value = _shifted(i, i.operands[1:], sets_carry=i.sets_flags)
    value = _inverted(i.flow, value) if i.parts[1] == "mvn" else value
    i.flow.compute(Op.MOVE, value, out=i.register(0), sets_nz=i.sets_flags)


@_rule(r"(lsl|lsr|asr|ror|rrx)(?P<s>s)?")
def _shift(i: Parsed) -> None:
    kind = i.parts[1]
    source, amount = (i.operands[1], "") if kind == "rrx" else i.operands[-2:]
    if kind == "rrx" or i.sets_flags:
        value = _shifted(i, [source, f"{kind} {amount}"], sets_carry=i.sets_flags)
        i.flow.compute(Op.MOVE, value, out=i.register(0), sets_nz=i.sets_flags)
    else:
        i.flow.compute(SHIFTS[kind], REGISTERS[source], _source(i, amount), out=i.register(0))


@_rule(r"(and|orr|eor|bic|orn|add|adc|sub|sbc|rsb|cmp|cmn|tst|teq)(?:w|(?P<s>s))?")
def _arithmetic(i: Parsed) -> None:
    flow, name, operands, flags = i.flow, i.parts[1], i.operands, i.sets_flags
    out = None
    if name in COMPARISONS:
        name, flags = COMPARISONS[name], True
    else:
        out, operands = i.register(0), operands[1:] if len(operands) > 2 else operands
    if name in ("eor", "sub", "sbc") and operands[1:] == operands[:1]:
        operands = ["#0", "#0"]  # The register cancels out.
    logic = {"and": Op.AND, "bic": Op.AND, "orr": Op.OR, "orn": Op.OR, "eor": Op.XOR}.get(name)
    a = _source(i, operands[0])
    b = _shifted(i, operands[1:], sets_carry=flags and logic is not None)
    if logic is not None:
        b = _inverted(flow, b) if name in ("bic", "orn") else b
        flow.compute(logic, a, b, out=out, sets_nz=flags)
        return
    a, b = (b, a) if name == "rsb" else (a, b)
    carry = {"add": ZERO, "adc": FLAG_C, "sbc": FLAG_C}.get(name, ONE)
    operation = Op.ADD if name in ("add", "adc") else Op.SUBTRACT
    flow.compute(operation, a, b, carry, out=out, sets_nz=flags, sets_cv=flags)


@_rule(r"adr")
def _address(i: Parsed) -> None:
    i.flow.mix([], [i.register(0)])


@_rule(r"movt")
def _move_top(i: Parsed) -> None:
    _masked(i.flow, i.register(0), 0xFFFF, out=i.register(0))


def _field(flow: Flow, source: Operand, low: int, width: int, sign: str, out: int | None) -> int:
    top = flow.compute(Op.SHIFT_LEFT, source, Constant(32 - low - width))
    shift = Op.SHIFT_SIGNED if sign == "s" else Op.SHIFT_RIGHT
    return flow.compute(shift, top, Constant(32 - width), out=out)


@_rule(r"([su])bfx")
def _extract(i: Parsed) -> None:
    low, width = map(number, i.operands[2:])
    _field(i.flow, i.register(1), low, width, i.parts[1], i.register(0))


@_rule(r"([su])xt(a?)([bh])")
def _extend(i: Parsed) -> None:
    sign, adds, width = i.parts[1], i.parts[2], 8 if i.parts[3] == "b" else 16
    source = _shifted(i, i.operands[2 if adds else 1 :])
    value = _field(i.flow, source, 0, width, sign, None if adds else i.register(0))
    if adds:
        i.flow.compute(Op.ADD, i.register(1), value, out=i.register(0))


@_rule(r"bf([ic])")
def _insert(i: Parsed) -> None:
    flow, (low, width) = i.flow, map(number, i.operands[-2:])
    mask = (1 << width) - 1 << low
    source = i.register(1) if i.parts[1] == "i" else ZERO
    moved = _masked(flow, flow.compute(Op.SHIFT_LEFT, source, Constant(low)), mask)
    flow.compute(Op.OR, _masked(flow, i.register(0), ~mask), moved, out=i.register(0))


@_rule(r"pkh(bt|tb)")
def _pack(i: Parsed) -> None:
    flow, mask = i.flow, 0xFFFF if i.parts[1] == "bt" else 0xFFFF0000
    second = _masked(flow, _shifted(i, i.operands[2:]), ~mask)
    flow.compute(Op.OR, _masked(flow, i.register(1), mask), second, out=i.register(0))


@_rule(r"rev(16)?")
def _reverse_bytes(i: Parsed) -> None:
    flow, turns = i.flow, (8, 24) if i.parts[1] else (24, 8)
    even, odd = (flow.compute(Op.ROTATE, i.register(1), Constant(turn)) for turn in turns)
    even, odd = _masked(flow, even, 0x00FF00FF), _masked(flow, odd, 0xFF00FF00)
    flow.compute(Op.OR, even, odd, out=i.register(0))


@_rule(r"sel")
def _select(i: Parsed) -> None:
    first = i.flow.compute(Op.AND, i.register(1), FLAGS_GE)
    second = i.flow.compute(Op.AND, i.register(2), _inverted(i.flow, FLAGS_GE))
    i.flow.compute(Op.OR, first, second, out=i.register(0))


# ---- Word by word. Only mrs could read the Q flag, and it is refused. ----


@_rule(
    r"mul(?P<s>s)?|ml[as]|sm(?:ul|la)[btw][bt]|smm(?:ul|la|ls)r?|sm[ul][as]dx?|usada?8|rbit|revsh"
    r"|[su]sat(?:16)?|qd?(?:add|sub)|[su]xta?b16|(?:u?q|[su]h)(?:(?:add|sub)(?:8|16)|asx|sax)"
)
def _one_result(i: Parsed) -> None:
    flags = [FLAG_N, FLAG_Z] if i.sets_flags else []
    if re.match(r"mul|ml[as]|sm", i.parts[0]):
        i.flow.forbid(all_slots(i.operands[1:]), Problem.SECRET_MULTIPLY)
    i.flow.mix(all_slots(i.operands[1:]), [i.register(0), *flags])


@_rule(r"[su](?:(?:add|sub)(?:8|16)|asx|sax)")
def _lanes(i: Parsed) -> None:
    i.flow.mix(all_slots(i.operands[1:]), [i.register(0), FLAGS_GE])


@_rule(r"([su]mull)|[su]mlal|umaal|smlal[bt][bt]|sml[as]ldx?")
def _two_results(i: Parsed) -> None:
    inputs = all_slots(i.operands[2 if i.parts[1] else 0 :])
    i.flow.forbid(inputs, Problem.SECRET_LONG_MULTIPLY)
    i.flow.mix(inputs, all_slots(i.operands[:2]))


@_rule(r"clz")
def _count_zeros(i: Parsed) -> None:
    i.flow.mix([i.register(1)], [i.register(0)], 0x3F)


@_rule(r"[su]div")
def _divide(i: Parsed) -> None:
    i.flow.forbid(all_slots(i.operands[1:]), Problem.SECRET_DIVISION)
    i.flow.mix([], [i.register(0)])


# ---- Memory ----

_ADDRESS = re.compile(
    r"(?:(?P<data>.*), )?\[(?P<base>\w+)"
    r"(?:, (?:#(?P<offset>-?\w+)|(?P<index>\w+)(?:, lsl #(?P<shift>\d))?))?\]"
    r"(?P<back>!|, #-?\w+)?"
)


@_rule(r"v?(?P<way>ld|st)r(?P<signed>s?)(?P<width>[bhd]?)|tb(?P<entry>[bh])")
def _single(i: Parsed) -> None:
    place = _ADDRESS.fullmatch(i.text)
    if place is None:
        raise ValueError(i.text)
    slots = [PC] if i.parts["entry"] else all_slots(place["data"].split(", "))
    width = {"b": 1, "h": 2}.get(i.parts["entry"] or i.parts["width"], 4)
    base, offset = REGISTERS[place["base"]], int(place["offset"] or "0", 0)
    if base == PC:
        base, offset = ZERO, offset + (i.address + 4 & (~0 if i.parts["entry"] else ~3))
    access = Access(
        base,
        REGISTERS[place["index"]] if place["index"] else ZERO,
        int(place["shift"] or 0),
        offset,
        length=width * len(slots),
        alignment=width,
        stores=i.parts["way"] == "st",
        writes_back=bool(place["back"]),
    )
    i.flow.transfer(access, slots, signed=bool(i.parts["signed"]))


@_rule(r"v?(?:(push|pop)|(ld|st)m(ia|db)?)")
def _multiple(i: Parsed) -> None:
    head, _, listed = i.text.rstrip("}").partition("{")
    base, slots = head.rstrip(", "), all_slots(listed.split(", "))
    descends = i.parts[1] == "push" or i.parts[3] == "db"
    access = Access(
        SP if i.parts[1] else REGISTERS[base.rstrip("!")],
        offset=-4 * len(slots) if descends else 0,
        length=4 * len(slots),
        alignment=4,
        stores=i.parts[1] == "push" or i.parts[2] == "st",
        writes_back=bool(i.parts[1]) or base.endswith("!"),
    )
    i.flow.transfer(access, slots)


# ---- The FPU ----


@_rule(r"vmov")
def _float_move(i: Parsed) -> None:
    slots = all_slots(i.operands)
    if i.operands[-1].startswith("#"):
        i.flow.mix([], slots)
        return
    half = len(slots) // 2
    for out, source in zip(slots[:half], slots[half:], strict=True):
        i.flow.compute(Op.MOVE, source, out=out)


@_rule(r"vabs|vneg")
def _float_sign(i: Parsed) -> None:
    for out, source in zip(*map(slots_of, i.operands), strict=True):
        i.flow.compute(Op.MOVE, source, out=out)


@_rule(
    r"v(?:add|sub|n?mul|div|sqrt|cvt[anpmrbt]?|rint[anpmrxz]|(?:max|min)nm"
    r"|(?P<adds>n?ml[as]|fn?m[as])|(?P<compares>cmpe?)|sel(?P<condition>eq|ge|gt|vs))"
)
def _float_arithmetic(i: Parsed) -> None:
    flow, compares = i.flow, i.parts["compares"]
    keeps = i.parts["adds"] or compares or i.parts[0] in ("vcvtb", "vcvtt")
    inputs = all_slots(i.operands[0 if keeps else 1 :]) + CONDITIONS[i.parts["condition"] or "al"]
    flow.rounds = True
    flow.forbid(inputs, Problem.SECRET_FLOAT)
    flow.mix([], [FLOAT_FLAGS] if compares else slots_of(i.operands[0]))
    # The exception flags only ever gain bits, so a public operation does not clear them.
    flow.steps.append(Step(Op.ADD_SECRET, FLOAT_STATUS, constant=FPSCR_EXCEPTIONS))


@_rule(r"vmrs")
def _read_status(i: Parsed) -> None:
    if i.operands[1] != "fpscr":
        raise ValueError(i.text)
    if i.operands[0].lower() == "apsr_nzcv":
        i.flow.mix([FLOAT_FLAGS], [FLAG_N, FLAG_Z, FLAG_C, FLAG_V])
    else:
        i.flow.mix([FLOAT_FLAGS, FLOAT_STATUS], [i.register(0)])


@_rule(r"vmsr")
def _write_status(i: Parsed) -> None:
    if i.operands[0] != "fpscr":
        raise ValueError(i.text)
    i.flow.forbid([i.register(1)], Problem.SECRET_FLOAT)
    i.flow.mix([], [FLOAT_FLAGS, FLOAT_STATUS])
