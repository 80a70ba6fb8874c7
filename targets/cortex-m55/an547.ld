/* QEMU's mps3-an547: its instruction TCM stands in for flash. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 512K
    RAM (rw) : ORIGIN = 0x21000000, LENGTH = 2M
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
