/* Start-up code for QEMU's virt board. Output and the exit status go through semihosting. */
#include "falconet_board.h"
#include "falconet_csr.h"

#include <stdint.h>

#define SYS_WRITE0 0x04
#define SYS_EXIT_EXTENDED 0x20
#define APPLICATION_EXIT 0x20026

#define TIMER_COMPARE 0x02004000 /* mtimecmp */
#define TIMER_INTERRUPT (UINT32_C(1) << 7)
#define INTERRUPTS_ON (UINT32_C(1) << 3)

/*
 * Under -icount shift=0 an instruction takes 1 ns, and the timer counts at 10 MHz. So the limit is
 * 8 billion instructions, far above what any self-test needs.
 */
#define MOST_TICKS 80000000

void falconet_reset(void);
void falconet_start(void);

/* QEMU knows the call by these three uncompressed instructions, which must lie in one page. */
static void semihost(uint32_t operation, const void *argument)
{
    __asm__ volatile("mv a0, %0\n mv a1, %1\n .balign 16\n .option push\n .option norvc\n"
                     "slli zero, zero, 0x1F\n ebreak\n srai zero, zero, 7\n .option pop"
                     :
                     : "r"(operation), "r"(argument)
                     : "a0", "a1", "memory");
}

static void leave(int status)
{
    const uint32_t reason[2] = {APPLICATION_EXIT, (uint32_t)status};
    semihost(SYS_EXIT_EXTENDED, reason);
}

void falconet_board_print(const char *text)
{
    semihost(SYS_WRITE0, text);
}

/* The timer is the only interrupt. Neither kind of trap returns. */
__attribute__((aligned(4))) static void on_trap(void)
{
    uint32_t cause;
    FALCONET_CSR_READ(FALCONET_MCAUSE, cause);
    if (cause >> 31) {
        falconet_board_print("The instruction limit was reached.\n");
        leave(3);
    }
    falconet_board_print("The core took a fault.\n");
    leave(2);
}

__attribute__((used)) void falconet_start(void)
{
    volatile uint32_t *compare =
        (volatile uint32_t *)TIMER_COMPARE; /* NOLINT(performance-no-int-to-ptr) */
    FALCONET_CSR_WRITE(FALCONET_MTVEC, on_trap);
    compare[0] = MOST_TICKS;
    compare[1] = 0;
    FALCONET_CSR_WRITE(FALCONET_MIE, TIMER_INTERRUPT);
    FALCONET_CSR_WRITE(FALCONET_MSTATUS, INTERRUPTS_ON);
    leave(main());
}

__attribute__((naked, used, section(".vectors"))) void falconet_reset(void)
{
    __asm__("lui sp, %hi(stack_top)\n addi sp, sp, %lo(stack_top)\n tail falconet_start");
}
