"""Reads RV32 instructions, with Capstone. It owes nothing to the builder, and so can check it."""

import re
from dataclasses import dataclass
from functools import cache

import capstone

from falconet.isa.instruction import Instruction
from falconet.isa.riscv.registers import REGISTERS

_DISASSEMBLER = capstone.Cs(
    capstone.CS_ARCH_RISCV, capstone.CS_MODE_RISCV32 | capstone.CS_MODE_RISCVC
)

# The base instruction that each short form stands for, by mnemonic and number of operands.
_SHORT_FORMS = {
    **{
        (f"c.{name}", 2): f"{name} {{0}}, {{0}}, {{1}}"
        for name in ("add", "sub", "and", "or", "xor", "addi", "andi", "slli", "srli", "srai")
    },
    ("c.addi16sp", 2): "addi {0}, {0}, {1}",
    ("c.addi4spn", 3): "addi {0}, {1}, {2}",
    ("c.li", 2): "addi {0}, zero, {1}",
    ("c.lwsp", 2): "lw {0}, {1}",
    ("c.swsp", 2): "sw {0}, {1}",
}
# Pseudo-instructions. A compressed one of the same name means the same.
_ALIASES = {
    ("nop", 0): "addi zero, zero, 0",
    ("mv", 2): "addi {0}, {1}, 0",
    ("not", 2): "xori {0}, {1}, -1",
    ("neg", 2): "sub {0}, zero, {1}",
    ("seqz", 2): "sltiu {0}, {1}, 1",
    ("snez", 2): "sltu {0}, zero, {1}",
    ("sltz", 2): "slt {0}, {1}, zero",
    ("sgtz", 2): "slt {0}, zero, {1}",
    ("beqz", 2): "beq {0}, zero, {1}",
    ("bnez", 2): "bne {0}, zero, {1}",
    ("bltz", 2): "blt {0}, zero, {1}",
    ("bgez", 2): "bge {0}, zero, {1}",
    ("bgtz", 2): "blt zero, {0}, {1}",
    ("blez", 2): "bge zero, {0}, {1}",
    ("j", 1): "jal zero, {0}",
    ("jal", 1): "jal ra, {0}",
    ("jr", 1): "jalr zero, {0}, 0",
    ("jalr", 1): "jalr ra, {0}, 0",
    ("ret", 0): "jalr zero, ra, 0",
}
LOAD = re.compile(r"l[bhw]u?")
STORE = re.compile(r"s[bhw]")
BRANCH = re.compile(r"b(?:eq|ne|ltu?|geu?)")
WIDTHS = {"b": 1, "h": 2, "w": 4}


@cache
def decode(code: bytes, address: int = 0) -> Instruction:
    """Exactly one instruction. A branch's target is given as a distance, whatever the address."""
    for _, size, mnemonic, text in _DISASSEMBLER.disasm_lite(code, 0, 1):
        return Instruction(size, mnemonic.removeprefix("c."), mnemonic, text)
    return Instruction(len(code), "", ".inst", f"0x{code[::-1].hex()}")


@dataclass(frozen=True)
class Base:
    """An instruction as the base set spells it. A store's `sources` are its value and its base."""

    name: str
    result: int
    sources: tuple[int, ...]
    immediate: int | None


@cache
def base_form(instruction: Instruction) -> Base:
    """With compressed forms and pseudo-instructions written out. `result` is x0 if it has none."""
    name, text, operands = instruction.name, instruction.text, instruction.operands
    form = _SHORT_FORMS.get((instruction.mnemonic, len(operands)))
    if form := form or _ALIASES.get((name, len(operands))):
        name, _, text = form.format(*operands).partition(" ")
    words = re.findall(r"-?\w+", text)
    registers = [REGISTERS[word] for word in words if word in REGISTERS]
    numbers = [int(word, 0) for word in words if re.fullmatch(r"-?(0x[0-9a-f]+|\d+)", word)]
    if STORE.fullmatch(name) or BRANCH.fullmatch(name) or not registers:
        registers.insert(0, 0)
    return Base(name, registers[0], tuple(registers[1:]), numbers[-1] if numbers else None)
