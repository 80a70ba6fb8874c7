"""ELF files, the emulator and its hooks. What depends on the instruction set is in `isa`."""
