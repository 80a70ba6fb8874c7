"""How secrets flow through each RV32IMC instruction. What is not listed here is refused."""

from falconet.isa.flow import (
    ONE,
    ZERO,
    Access,
    Constant,
    Flow,
    Operand,
    Problem,
    UnknownInstruction,
)
from falconet.isa.flow import Operation as Op
from falconet.isa.instruction import Instruction
from falconet.isa.riscv.decoder import BRANCH, WIDTHS, base_form
from falconet.isa.riscv.facts import facts_of
from falconet.timing.facts import Kind

_BITWISE = {"and": Op.AND, "or": Op.OR, "xor": Op.XOR, "add": Op.ADD}
_SHIFTS = {"sll": Op.SHIFT_LEFT, "srl": Op.SHIFT_RIGHT, "sra": Op.SHIFT_SIGNED}
_WITH_IMMEDIATE = {f"{name}i": name for name in (*_BITWISE, *_SHIFTS, "slt")} | {"sltiu": "sltu"}
_SIGN = Constant(1 << 31)


def flow_of(instruction: Instruction, _address: int, _is_conditional: bool) -> Flow:
    flow, form, kind = Flow(), base_form(instruction), facts_of(instruction).kind
    name = form.name
    # x0 reads as zero, and what is written to it is lost.
    sources = [register or ZERO for register in form.sources]
    out = form.result or flow.temporary()
    if kind in (Kind.LOAD, Kind.STORE):
        width, stores = WIDTHS[name[1]], kind == Kind.STORE
        offset = form.immediate or 0
        access = Access(sources[-1], offset=offset, length=width, alignment=width, stores=stores)
        flow.transfer(access, [sources[0] if stores else out], signed=name in ("lb", "lh"))
    elif kind in (Kind.MULTIPLY, Kind.LONG_MULTIPLY):
        is_long = kind == Kind.LONG_MULTIPLY
        flow.forbid(sources, Problem.SECRET_LONG_MULTIPLY if is_long else Problem.SECRET_MULTIPLY)
        flow.mix(sources, [out])
    elif kind == Kind.DIVIDE:
        flow.forbid(sources, Problem.SECRET_DIVISION)
        flow.mix([], [out])
    elif name in ("jal", "jalr"):
        flow.forbid(sources, Problem.SECRET_BRANCH)
        flow.mix([], [out], 0)
    elif name in ("lui", "auipc", "fence"):
        flow.mix([], [out], 0)
    elif BRANCH.fullmatch(name):
        flow.require_public(_condition(flow, name, *sources), Problem.SECRET_BRANCH)
    elif name in _WITH_IMMEDIATE and form.immediate is not None:
        _compute(flow, _WITH_IMMEDIATE[name], sources[0], Constant(form.immediate), out)
    elif name in (*_WITH_IMMEDIATE.values(), "sub") and len(sources) == 2:
        cancels = name in ("xor", "sub") and sources[0] == sources[1]
        a, b = (ZERO, ZERO) if cancels else sources
        _compute(flow, name, a, b, out)
    else:
        raise UnknownInstruction
    return flow


def _below(flow: Flow, a: int, b: Operand, *, signed: bool, out: int | None = None) -> int:
    if signed:
        a, b = flow.compute(Op.XOR, a, _SIGN), flow.compute(Op.XOR, b, _SIGN)
    return flow.compute(Op.BELOW, a, b, out=out)


def _condition(flow: Flow, name: str, a: int, b: int) -> int:
    """A bit that decides the branch, one way or the other."""
    if name in ("beq", "bne"):
        return flow.compute(Op.BELOW, ZERO, flow.compute(Op.XOR, a, b))
    return _below(flow, a, b, signed=not name.endswith("u"))


def _compute(flow: Flow, name: str, a: int, b: Operand, out: int) -> None:
    if name in _BITWISE:
        flow.compute(_BITWISE[name], a, b, out=out)
    elif name == "sub":
        flow.compute(Op.SUBTRACT, a, b, ONE, out=out)
    elif name in _SHIFTS:
        count = b if isinstance(b, Constant) else flow.compute(Op.AND, b, Constant(31))
        flow.compute(_SHIFTS[name], a, count, out=out)
    else:
        _below(flow, a, b, signed=name == "slt", out=out)
