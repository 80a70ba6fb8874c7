"""The builder's back ends, each with a way to assemble and run what it makes."""

import subprocess
from dataclasses import dataclass

from elftools.elf.elffile import ELFFile

from falconet.emit.assembly import render_assembly
from falconet.isa.riscv import builder as riscv
from falconet.isa.thumb import builder as thumb2
from falconet.isa.thumb.builder import armv6m
from falconet.machine.emulator import Emulator
from falconet.spec.cores import Core, cores

INSTRUCTION_LIMIT = 5_000_000


@dataclass(frozen=True)
class BackEnd:
    Module: type
    core: Core
    gnu: str
    clang: str
    # A function that overwrites every register that it may, and returns sp + its first argument.
    careless: str

    def built(self, describe, **options):
        module = self.Module(**options)
        module.function("falconet_f", describe)
        return module

    def listing(self, describe, **options):
        lines = self.built(describe, **options).functions[0].lines
        return [f"{line.mnemonic} {line.operands}".strip() for line in lines]

    def load(self, folder, module):
        """Both assemblers must give the same bytes, and each function the size that it states."""
        careless = (
            f".text\n.global careless\n.type careless, %function\ncareless: {self.careless}\n"
        )
        (folder / "f.S").write_text(render_assembly(module) + careless)
        images = []
        for assembler in (self.clang, self.gnu):
            link = "ld.lld -e0 -Ttext=0x10000 --section-start=.rodata=0x400800 f.o -o f.elf"
            for command in (f"{assembler} -c f.S", link):
                result = subprocess.run(command.split(), cwd=folder, capture_output=True, text=True)
                assert (result.returncode, result.stderr[:3000]) == (0, "")
            with (folder / "f.elf").open("rb") as file:
                elf = ELFFile(file)
                text = elf.get_section_by_name(".text")
                code, symbols = text.data(), elf.get_section_by_name(".symtab").iter_symbols()
                spans = {
                    s.name: ((s["st_value"] & -2) - text["sh_addr"], s["st_size"]) for s in symbols
                }
            images.append({name: code[at : at + size] for name, (at, size) in spans.items()})
        for function in module.functions:
            first, second = (image[function.name] for image in images)
            assert len(first) == len(second) == function.size, function.name
            assert first == second, function.name
        return Loaded(folder / "f.elf", self.core)


class Loaded(Emulator):
    def call(self, name, *arguments):
        self.begin_call(arguments)
        self.engine.emu_start(self.symbol(name), self.return_address, count=INSTRUCTION_LIMIT)
        result = self.end_call(name, self._fault)
        assert result.clobbered == ()
        return result


def _thumb(Module, core, cpu):
    careless = "add r0, sp; movs r1, #9; movs r2, r1; movs r3, r1; mov r12, r1; bx lr"
    flags = f"-mcpu={cpu} -mthumb"
    return BackEnd(
        Module,
        core,
        f"arm-none-eabi-gcc {flags}",
        f"clang --target=arm-none-eabi {flags}",
        careless,
    )


_RV32_FLAGS = "-march=rv32imc -mabi=ilp32"
_RV32_SCRATCH = [*(f"a{i}" for i in range(1, 8)), *(f"t{i}" for i in range(7))]
THUMB2 = _thumb(thumb2.Module, cores()["cortex-m4"], "cortex-m4")
ARMV6M = _thumb(armv6m.Module, cores()["cortex-m0plus"], "cortex-m0plus")
RV32 = BackEnd(
    riscv.Module,
    cores()["rv32imc"],
    f"riscv64-unknown-elf-gcc {_RV32_FLAGS}",
    f"clang --target=riscv32-unknown-elf {_RV32_FLAGS}",
    f"add a0, a0, sp; {''.join(f'li {name}, 9; ' for name in _RV32_SCRATCH)}ret",
)
SPILLING = {"armv6m": ARMV6M, "rv32": RV32}
BACK_ENDS = {"thumb2": THUMB2, **SPILLING}
