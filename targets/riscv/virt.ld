/* QEMU's virt board starts at the bottom of its RAM. The first 4 MiB stand for flash. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x80000000, LENGTH = 4M
    RAM (rw) : ORIGIN = 0x80400000, LENGTH = 4M
}

SECTIONS
{
    .text : { KEEP(*(.vectors)) *(.text .text.*) } > FLASH
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > FLASH

    /* The emulator loads these straight from the ELF file, so start-up code copies nothing. */
    .ram_code : { INPUT_SECTION_FLAGS(SHF_EXECINSTR) *(*) } > RAM
    .data : { *(.data .data.* .sdata .sdata.*) } > RAM
    .bss : { *(.bss .bss.* .sbss .sbss.* COMMON) } > RAM

    stack_top = ORIGIN(RAM) + LENGTH(RAM);

    /DISCARD/ : { *(.eh_frame) }
}
