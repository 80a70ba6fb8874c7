"""Where a measured program's flash goes."""

from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from falconet.machine.elf import symbol_sizes


def flash_by_symbol(program: Path) -> dict[str, int]:
    """Bytes for each function and table of an Arm or a host program, largest first."""
    with program.open("rb") as file:
        elf = ELFFile(file)
        table = elf.get_section_by_name(".symtab")
        if elf["e_machine"] == "EM_ARM":
            return symbol_sizes(program)
        if not isinstance(table, SymbolTableSection):
            return {}
        stored = {
            index
            for index, section in enumerate(elf.iter_sections())
            if section.name.startswith((".text", ".rodata", ".data"))
        }
        by_address = {
            symbol["st_value"]: symbol
            for symbol in table.iter_symbols()
            if symbol["st_size"] and symbol["st_shndx"] in stored
        }
    sizes: dict[str, int] = {}
    for symbol in by_address.values():
        sizes[symbol.name] = sizes.get(symbol.name, 0) + symbol["st_size"]
    return dict(sorted(sizes.items(), key=lambda item: (-item[1], item[0])))
