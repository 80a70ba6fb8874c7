"""Random programs must compute on the emulator what they compute in Python."""

import random
import struct

import pytest

from falconet.emit.assembly import render_assembly
from falconet.isa.thumb.builder import Module
from falconet.measure.machine import Machine
from support.images import link_image

WORD = 0xFFFFFFFF
PLAIN = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "rsb": lambda a, b: b - a,
    "and_": lambda a, b: a & b,
    "bic": lambda a, b: a & ~b,
    "eor": lambda a, b: a ^ b,
    "orr": lambda a, b: a | b,
    "mul": lambda a, b: a * b,
    "lsr": lambda a, b: a >> (b & 255),
}
SIMPLE = [*PLAIN, "mov", "mov", "constant", "adds", "adc", "adcs", "umaal", "swap", "lists"]
SIMPLE += ["burst"] * 4
AREA_BYTES = 16
WIDTHS = {"": 4, "h": 2, "b": 1}


def burst(rng, variables):
    """Accesses to a few bytes through bases that alias, amid other work: much to reorder."""
    steps = []
    for _ in range(rng.randrange(4, 14)):
        kind = rng.choice(["ldr"] * 5 + ["str"] * 3 + ["usub16", "sel", "adds", "adc", "swap"])
        if kind in ("ldr", "str"):
            suffix = rng.choice(list(WIDTHS))
            base = rng.choice(["frame", "pointer", "pointer", "alias", "index"])
            extra = suffix, base, rng.randrange(0, AREA_BYTES, WIDTHS[suffix])
        else:
            extra = rng.randrange(variables)
        steps.append((kind, *rng.sample(range(variables), 2), extra))
    return steps


def statements(rng, variables, depth, callable_routines):
    program = []
    for _ in range(rng.randrange(3, 12)):
        kinds = SIMPLE + ["loop", "skip"] * (depth > 0) + ["call"] * 2 * (callable_routines > 0)
        kind, (d, a) = rng.choice(kinds), rng.sample(range(variables), 2)
        if kind in ("loop", "skip"):
            extra = statements(rng, variables, depth - 1, callable_routines)
        elif kind == "burst":
            extra = burst(rng, variables)
        elif kind == "call":
            extra = rng.randrange(callable_routines)
        elif kind == "constant":
            extra = rng.getrandbits(rng.choice([3, 8, 16, 32]))
        else:
            extra = rng.randrange(variables)
        program.append((kind, d, a, extra))
    return program


class Interpreter:
    def __init__(self, values, routines):
        self.v, self.routines, self.carry, self.slot = list(values), routines, 1, values[0]
        self.area, self.ge = bytearray(struct.pack("<I", values[0]) * (AREA_BYTES // 4)), WORD

    def run(self, program):
        v = self.v
        for kind, d, a, extra in program:
            if kind in PLAIN:
                v[d] = PLAIN[kind](v[a], v[extra]) & WORD
            elif kind in ("mov", "constant"):
                v[d] = v[a] if kind == "mov" else extra
            elif kind in ("adds", "adc", "adcs"):
                carry, v[d] = divmod(v[a] + v[extra] + self.carry * (kind != "adds"), 1 << 32)
                self.carry = self.carry if kind == "adc" else carry
            elif kind == "umaal":
                v[a], v[d] = divmod(v[extra] ** 2 + v[d] + v[a], 1 << 32)
            elif kind == "swap":
                v[d], self.slot = self.slot, v[d]
            elif kind == "lists":
                v[d], v[a] = v[a], v[d]
            elif kind == "burst":
                self.run(extra)
            elif kind in ("ldr", "str"):
                width, start = WIDTHS[extra[0]], extra[2]
                if kind == "ldr":
                    v[d] = int.from_bytes(self.area[start : start + width], "little")
                else:
                    self.area[start : start + width] = struct.pack("<I", v[d])[:width]
            elif kind == "usub16":
                lanes = {mask: (v[a] & mask) - (v[extra] & mask) for mask in (0xFFFF, 0xFFFF0000)}
                self.ge = sum(mask for mask, lane in lanes.items() if lane >= 0)
                v[d] = sum(lane & mask for mask, lane in lanes.items())
            elif kind == "sel":
                v[d] = v[a] & self.ge | v[extra] & ~self.ge
            elif kind == "call":
                self.run(self.routines[extra])
            elif kind == "skip":
                self.carry = int(v[d] >= v[a])
                self.run([] if self.carry else extra)
            else:
                for _ in range(2):
                    self.run(extra)
                    self.carry = 1


def describe(k, variables, routines, program):
    (data,) = k.arguments("data")
    v = [k.ldr(data, 4 * i) for i in range(variables)]
    home, slot, scratch, subroutines = k.stash(data), k.stash(v[0]), k.frame(8), []
    area = k.frame(AREA_BYTES)
    for offset in range(0, AREA_BYTES, 4):
        k.str(v[0], area, offset)

    def access(kind, value, pointer, suffix, base, offset):
        if base == "alias":
            place = k.add(pointer, 4), offset - 4
        elif base == "index":
            place = pointer, k.mov(offset)
        else:
            place = area if base == "frame" else pointer, offset
        if kind == "ldr":
            getattr(k, kind + suffix)(*place, into=value)
        else:
            getattr(k, kind + suffix)(value, *place)

    def emit(program, pointer=None):
        for kind, d, a, extra in program:
            if kind in ("mov", "constant"):
                getattr(k, kind)(v[a] if kind == "mov" else extra, into=v[d])
            elif kind == "umaal":
                k.umaal(v[d], v[a], v[extra], v[extra])
            elif kind == "swap":
                old = k.unstash(slot)
                k.stash(v[d], slot)
                k.mov(old, into=v[d])
            elif kind == "lists":
                k.strd(v[a], v[d], scratch)
                for variable, value in zip((d, a), k.ldm(scratch, 2), strict=True):
                    k.mov(value, into=v[variable])
            elif kind == "burst":
                emit(extra, k.address(area))
            elif kind in ("ldr", "str"):
                access(kind, v[d], pointer, *extra)
            elif kind == "call":
                k.call(subroutines[extra])
            elif kind == "skip":
                k.cmp(v[d], v[a])
                k.branch(after := k.label(), "hs")
                emit(extra)
                k.place(after)
            elif kind == "loop":
                for _ in k.loop(2, stash_counter=d % 2 == 0):
                    emit(extra)
            else:
                getattr(k, kind)(v[a], v[extra], into=v[d])

    for body in routines:
        with k.subroutine("routine") as routine:
            emit(body)
        subroutines.append(routine)
    k.cmp(data, 0)
    k.usub16(data, data)
    emit(program)
    data = k.unstash(home)
    for i, value in enumerate(v):
        k.str(value, data, 4 * i)
    for offset in range(0, AREA_BYTES, 4):
        k.str(k.ldr(area, offset), data, 4 * variables + offset)


@pytest.mark.parametrize(
    ("optimize", "fpu_registers", "pipeline"),
    [
        *((goal, fpu, "cortex-m4") for goal in ("speed", "size") for fpu in (False, True)),
        ("speed", True, "cortex-m7"),
        ("size", False, "cortex-m33"),
    ],
)
def test_random_programs(tmp_path, long_run, optimize, fpu_registers, pipeline):
    rng = random.Random(f"{optimize} {fpu_registers}")
    module, cases = Module(fpu_registers=fpu_registers, optimize=optimize, pipeline=pipeline), {}
    for i in range(300 if long_run else 25):
        variables = rng.randrange(2, 9)
        routines = [statements(rng, variables, 0, callees) for callees in range(rng.randrange(3))]
        program = [s for _ in range(3) for s in statements(rng, variables, 2, len(routines))]
        cases[f"falconet_{i}"] = variables, routines, program
        module.function(f"falconet_{i}", describe, variables, routines, program)
    machine = Machine(link_image(tmp_path, {"random.S": render_assembly(module)}), timed=False)

    for name, (variables, routines, program) in cases.items():
        values = [rng.getrandbits(32) for _ in range(variables)]
        expected = Interpreter(values, routines)
        expected.run(program)
        data = machine.allocate(struct.pack(f"<{variables}I", *values) + bytes(AREA_BYTES))
        assert machine.call(name, data).clobbered == ()
        result = machine.read(data, 4 * variables + AREA_BYTES)
        assert result == struct.pack(f"<{variables}I", *expected.v) + expected.area
