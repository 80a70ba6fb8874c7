"""Random programs with more values than registers must compute what they compute in Python."""

import operator
import random
import struct

import pytest

from support.back_ends import BACK_ENDS

WORD = 0xFFFFFFFF
AREA_BYTES = 16


def signed(value, bits=32):
    return (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


BINARY = {
    "add": operator.add,
    "sub": operator.sub,
    "rsb": lambda a, b: b - a,
    "and_": operator.and_,
    "orr": operator.or_,
    "eor": operator.xor,
    "bic": lambda a, b: a & ~b,
    "mul": operator.mul,
}
SHIFTS = {
    "lsl": operator.lshift,
    "lsr": operator.rshift,
    "asr": lambda a, b: signed(a) >> b,
    "ror": lambda a, b: a >> b | a << 32 - b,
}
UNARY = {
    "mov": lambda a: a,
    "mvn": operator.invert,
    "uxtb": lambda a: a & 0xFF,
    "uxth": lambda a: a & 0xFFFF,
    "sxtb": lambda a: signed(a, 8),
    "sxth": lambda a: signed(a, 16),
}
RV32_ONLY = {
    "slt": lambda a, b: signed(a) < signed(b),
    "sltu": operator.lt,
    "mulh": lambda a, b: signed(a) * signed(b) >> 32,
    "mulhu": lambda a, b: a * b >> 32,
    "mulhsu": lambda a, b: signed(a) * b >> 32,
    "divu": lambda a, b: a // b if b else -1,
    "remu": lambda a, b: a % b if b else a,
}
CONDITIONS = {
    "eq": operator.eq,
    "ne": operator.ne,
    "lo": operator.lt,
    "hs": operator.ge,
    "hi": operator.gt,
    "ls": operator.le,
    **{
        c: lambda a, b, c=c: getattr(operator, c)(signed(a), signed(b))
        for c in ("lt", "le", "gt", "ge")
    },
}
ACCESSES = {"ldr": 4, "ldrh": 2, "ldrsh": 2, "ldrb": 1, "ldrsb": 1, "str": 4, "strh": 2, "strb": 1}
CONSTANTS = [0, 1, 7, 8, 31, 32, 255, 256, 300, 510, 2047, 2048, 0xFFFF, 0x1F000, 0x20000, 1 << 31]
OWN_KINDS = {
    "thumb2": [],
    "armv6m": ["carry", "carry", "lists", "lists", "high"],
    "rv32": ["rv32"] * 3,
}


class Generator:
    """A statement is its kind, three variables by index, and whatever else its kind needs."""

    def __init__(self, rng, isa, variables):
        self.rng, self.isa, self.variables = rng, isa, variables

    def statements(self, depth, routines):
        kinds = ["binary"] * 6 + ["constant", "shift", "unary", "mla", "swap", "access", "access"]
        kinds += ["expression", *OWN_KINDS[self.isa]] + ["call"] * 2 * (routines > 0)
        kinds += ["loop", "choice", "walk", "test first", "outside"] * (depth > 0)
        count = self.rng.randrange(3, 12)
        return [self.statement(self.rng.choice(kinds), depth, routines) for _ in range(count)]

    def constant(self):
        if self.isa == "thumb2":
            return self.rng.randrange(256)
        value = self.rng.choice([*CONSTANTS, self.rng.getrandbits(32)])
        return self.rng.choice([value, value, -value]) & WORD

    def some(self, least, most):
        count = min(self.variables, self.rng.randint(least, most))
        return self.rng.sample(range(self.variables), count)

    def statement(self, kind, depth, routines):
        rng, extra = self.rng, None
        match kind:
            case "binary" | "rv32":
                name = rng.choice(list(BINARY if kind == "binary" else RV32_ONLY))
                extra = name, self.constant() if name != "mul" and rng.random() < 0.4 else None
            case "constant" | "high":
                extra = self.constant()
            case "shift":
                extra = rng.choice(list(SHIFTS)), rng.choice([None, 0, 1, 31, rng.randrange(32)])
            case "unary":
                extra = rng.choice(list(UNARY))
            case "access":
                name = rng.choice(list(ACCESSES))
                base = rng.choice(["frame", "pointer", "index", "post", "far"])
                extra = name, base, rng.randrange(0, AREA_BYTES, ACCESSES[name])
            case "expression":
                extra = self.some(2, 3 if self.isa == "thumb2" else 12)
            case "carry":
                extra = (
                    rng.choice(["add", "sub"]),
                    self.some(2, 6),
                    self.some(6, 6),
                    self.constant(),
                )
            case "lists":
                extra = (stored := self.some(1, 4)), self.some(len(stored), len(stored))
            case "call":
                extra = rng.randrange(routines)
            case "loop" | "walk" | "test first":
                extra = self.statements(depth - 1, routines)
            case "choice":
                arms = [self.statements(depth - 1, routines) for _ in range(rng.randint(1, 2))]
                extra = rng.choice(list(CONDITIONS)), rng.choice([None, None, 0, 77]), arms
        return kind, *(rng.randrange(self.variables) for _ in range(3)), extra


class Model:
    def __init__(self, values, routines):
        self.v, self.routines, self.slot = list(values), routines, values[0]
        self.area = bytearray(struct.pack("<I", values[0]) * (AREA_BYTES // 4))

    def run(self, program):
        v = self.v
        for kind, d, a, b, extra in program:
            match kind:
                case "binary" | "rv32":
                    operation = (BINARY | RV32_ONLY)[extra[0]]
                    v[d] = operation(v[a], v[b] if extra[1] is None else extra[1])
                case "constant":
                    v[d] = extra
                case "shift":
                    v[d] = SHIFTS[extra[0]](v[a], v[b] & 31 if extra[1] is None else extra[1])
                case "unary":
                    v[d] = UNARY[extra](v[a])
                case "mla":
                    v[d] += v[a] * v[b]
                case "swap":
                    v[d], self.slot = self.slot, v[d]
                case "access":
                    self.access(d, *extra)
                case "expression":
                    v[d] = sum(v[i] ^ v[a] for i in extra)
                case "high":
                    v[d] = (v[a] + v[b] + extra) ^ v[a]
                case "carry":
                    self.carry(*extra)
                case "lists":
                    for target, value in zip(extra[1], [v[i] for i in extra[0]], strict=True):
                        v[target] = value
                case "outside":
                    v[d] = v[a] & 7
                case "call":
                    self.run(self.routines[extra])
                case "loop" | "walk" | "test first":
                    self.run(extra * 2)
                case "choice":
                    condition, constant, (otherwise, *taken) = extra
                    holds = CONDITIONS[condition](v[a], v[b] if constant is None else constant)
                    self.run(sum(taken, []) if holds else otherwise)  # noqa: RUF017
            v[d] &= WORD

    def access(self, d, name, base, start):
        width = ACCESSES[name]
        if name.startswith("st"):
            self.area[start : start + width] = struct.pack("<I", self.v[d])[:width]
        else:
            self.v[d] = int.from_bytes(
                self.area[start : start + width], "little", signed="s" in name
            )

    def carry(self, name, targets, sources, constant):
        carry = 0
        for target, source in zip(targets, sources, strict=False):
            operand = (self.v[source] + constant & WORD ^ self.v[target]) + abs(carry)
            carry, self.v[target] = divmod(BINARY[name](self.v[target], operand), 1 << 32)


class Writer:
    def __init__(self, k, variables, padding):
        (data,) = k.arguments("data")
        self.k, self.v = k, [k.ldr(data, 4 * i) for i in range(variables)]
        self.data, self.slot, self.subroutines = k.stash(data), k.stash(self.v[0]), []
        k.frame(padding)
        self.scratch, self.area = k.frame(16), k.frame(AREA_BYTES)
        for offset in range(0, AREA_BYTES, 4):
            k.str(self.v[0], self.area, offset)

    def finish(self):
        k = self.k
        data = k.unstash(self.data)
        for value in self.v:
            k.str(value, data, post=4)
        for offset in range(0, AREA_BYTES, 4):
            k.str(k.ldr(self.area, offset), data, offset)

    def write(self, program):
        k, v = self.k, self.v
        for kind, d, a, b, extra in program:
            match kind:
                case "binary" | "rv32":
                    getattr(k, extra[0])(v[a], v[b] if extra[1] is None else extra[1], into=v[d])
                case "constant":
                    k.constant(extra, into=v[d])
                case "shift":
                    count = k.and_(v[b], 31) if extra[1] is None else extra[1]
                    getattr(k, extra[0])(v[a], count, into=v[d])
                case "unary":
                    getattr(k, extra)(v[a], into=v[d])
                case "mla":
                    k.mla(v[a], v[b], v[d], into=v[d])
                case "swap":
                    old = k.unstash(self.slot)
                    k.stash(v[d], self.slot)
                    k.mov(old, into=v[d])
                case "access":
                    self.access(v[d], *extra)
                case "expression":
                    total, *terms = [k.eor(v[i], v[a]) for i in extra]
                    for term in terms:
                        total = k.add(total, term)
                    k.mov(total, into=v[d])
                case "high":
                    parked = k.high(v[a])
                    k.add(k.add(parked, v[b], into=parked), extra, into=parked)
                    k.eor(parked, v[a], into=v[d])
                case "carry":
                    self.carry(*extra)
                case "lists":
                    k.stm(self.scratch, [v[i] for i in extra[0]])
                    k.ldm(k.address(self.scratch), [v[i] for i in extra[1]], writeback=d % 2)
                case "outside":
                    k.and_(*k.call("careless", v[a], results=1), 7, into=v[d])
                case "call":
                    k.call(self.subroutines[extra])
                case "loop":
                    for _ in k.loop(2, stash_counter=d % 2 == 0):
                        self.write(extra)
                case "walk":
                    at, end = k.constant(5), k.constant(11)
                    with k.repeat_while("ne", at, end):
                        self.write(extra)
                        k.add(at, 3, into=at)
                case "test first":
                    left = k.constant(2)
                    k.branch(test := k.label())
                    body = k.place(k.label())
                    self.write(extra)
                    k.sub(left, 1, into=left)
                    k.place(test)
                    k.branch(body, "ne", left)
                case "choice":
                    condition, constant, (otherwise, *taken) = extra
                    holds, end = k.label(), k.label()
                    k.branch(holds, condition, v[a], v[b] if constant is None else constant)
                    self.write(otherwise)
                    if taken:
                        k.branch(end)
                    k.place(holds)
                    self.write(*taken or [[]])
                    k.place(end)

    def access(self, value, name, base, start):
        k, how = self.k, {}
        match base:
            case "frame":
                place = self.area, start
            case "pointer":
                place = k.address(self.area), start
            case "index":
                place = k.address(self.area), k.constant(start)
            case "far":
                place = k.sub(k.address(self.area), 3000), start + 3000
            case "post":
                place, how = (k.address(self.area, start),), {"post": ACCESSES[name]}
        if name.startswith("st"):
            getattr(k, name)(value, *place, **how)
        else:
            getattr(k, name)(*place, into=value, **how)

    def carry(self, name, targets, sources, constant):
        """Between the links of the chain stands work that must leave the carry alone."""
        k, v = self.k, self.v
        mnemonics = [name + "s", *[{"add": "adcs", "sub": "sbcs"}[name]] * len(targets)]
        for mnemonic, target, source in zip(mnemonics, targets, sources, strict=False):
            operand = k.eor(k.add(v[source], constant), v[target])
            getattr(k, mnemonic)(v[target], operand, into=v[target])


def describe(k, variables, padding, pin, routines, program):
    writer = Writer(k, variables, padding)
    if pin:
        k.pin(writer.v[1], pin)
    for body in routines:
        with k.subroutine("routine") as routine:
            writer.write(body)
        writer.subroutines.append(routine)
    writer.write(program)
    writer.finish()


# Thumb-2 does not spill, and runs these to show that the shared methods mean the same there.
VARIABLES = {"thumb2": range(2, 4), "armv6m": range(2, 24), "rv32": range(4, 48)}
PINS = {"thumb2": [], "armv6m": ["r5", "r10"], "rv32": ["s1", "s7"]}


def random_module(isa, optimize, count, variables=None):
    rng = random.Random(f"{isa} {optimize}")
    module, cases = BACK_ENDS[isa].Module(optimize=optimize), {}
    choices = [variables] if variables else VARIABLES[isa]
    depth = 1 if isa == "thumb2" else 2
    for i in range(count):
        variables = rng.choice(choices)
        generator = Generator(rng, isa, variables)
        routines = [generator.statements(0, callees) for callees in range(rng.randrange(3))]
        program = [s for _ in range(2) for s in generator.statements(depth, len(routines))]
        padding = rng.choice([0, 0, 0, 200, 960, 1000, 1990, 2020, 3000])
        pin = rng.choice([None, None, *PINS[isa]])
        cases[f"falconet_{i}"] = variables, routines, program
        module.function(f"falconet_{i}", describe, variables, padding, pin, routines, program)
    return module, cases


@pytest.mark.parametrize("optimize", ["speed", "size"])
@pytest.mark.parametrize("isa", BACK_ENDS)
def test_random_programs(tmp_path, long_run, isa, optimize):
    module, cases = random_module(isa, optimize, 30 if long_run else 6)
    machine, rng = BACK_ENDS[isa].load(tmp_path, module), random.Random(0)

    for name, (variables, routines, program) in cases.items():
        for _ in range(4):
            values = [rng.getrandbits(32) for _ in range(variables)]
            expected = Model(values, routines)
            expected.run(program)
            data = machine.allocate(struct.pack(f"<{variables}I", *values) + bytes(AREA_BYTES))
            machine.call(name, data)
            result = machine.read(data, 4 * variables + AREA_BYTES)
            assert result == struct.pack(f"<{variables}I", *expected.v) + expected.area, name
