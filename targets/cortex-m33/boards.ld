/*
 * Memory that QEMU's mps2-an505 and mps3-an524 both have, at its secure addresses, since they start
 * in the secure state. They share no large RAM in the SRAM region, so the variables lie above it.
 */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x10000000, LENGTH = 512K
    CODE_RAM (rx) : ORIGIN = 0x38000000, LENGTH = 1M
    RAM (rw) : ORIGIN = 0x80000000, LENGTH = 4M
}

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text .text.*) } > FLASH
    .rodata : { *(.rodata .rodata.*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH

    /* The emulator loads these straight from the ELF file, so start-up code copies nothing. */
    .ram_code : { INPUT_SECTION_FLAGS(SHF_EXECINSTR) *(*) } > CODE_RAM
    .data : { *(.data .data.*) } > RAM
    .bss : { *(.bss .bss.* COMMON) } > RAM

    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
