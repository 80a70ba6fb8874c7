/* QEMU's MPS2 boards have 4 MiB of memory at each of these addresses, as does our micro:bit. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text .text.*) } > FLASH
    .rodata : { *(.rodata .rodata.*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH

    /* The emulator loads these straight from the ELF file, so start-up code copies nothing. */
    .ram_code : { INPUT_SECTION_FLAGS(SHF_EXECINSTR) *(*) } > RAM
    .data : { *(.data .data.*) } > RAM
    .bss : { *(.bss .bss.* COMMON) } > RAM

    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
