/* Start-up code for QEMU's Cortex-M boards. Output and the exit status go through semihosting. */
#include "falconet_board.h"

#include <stdint.h>

#define SYS_WRITE0 0x04
#define SYS_EXIT_EXTENDED 0x20
#define APPLICATION_EXIT 0x20026

#define SYSTICK_CONTROL 0xE000E010
#define SYSTICK_RELOAD 0xE000E014
#define COPROCESSOR_ACCESS 0xE000ED88

/*
 * Under -icount shift=0 an instruction takes 1 ns, and SysTick counts at about 25 MHz. So a period
 * is about 500 million instructions, and the limit is far above what any self-test needs.
 */
#define TICKS_PER_PERIOD 12500000
#define MOST_PERIODS 16

extern uint32_t stack_top;
void falconet_reset(void);

static void set_register(uintptr_t address, uint32_t value)
{
    *(volatile uint32_t *)address = value; /* NOLINT(performance-no-int-to-ptr) */
}

static void semihost(uint32_t operation, const void *argument)
{
    __asm__ volatile("mov r0, %0\n mov r1, %1\n bkpt 0xAB"
                     :
                     : "r"(operation), "r"(argument)
                     : "r0", "r1", "memory");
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

static void on_fault(void)
{
    falconet_board_print("The core took a fault.\n");
    leave(2);
}

static void on_period(void)
{
    static unsigned periods;
    if (++periods == MOST_PERIODS) {
        falconet_board_print("The instruction limit was reached.\n");
        leave(3);
    }
}

void falconet_reset(void)
{
    /* In a soft-float build the FPU stays off, so that any use of it is a fault. */
#if defined(__ARM_FP)
    set_register(COPROCESSOR_ACCESS, UINT32_C(0xF) << 20);
    __asm__ volatile("dsb\n isb" : : : "memory");
#endif
    set_register(SYSTICK_RELOAD, TICKS_PER_PERIOD - 1);
    set_register(SYSTICK_CONTROL, 7); /* on, interrupting, from the core's clock */
    /* Through a pointer, so that no FPU instruction of main's moves above these lines. */
    int (*volatile program)(void) = main;
    leave(program());
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*handlers[15])(void);
} vectors = {
    &stack_top,
    {falconet_reset, on_fault, on_fault, on_fault, on_fault, on_fault, [14] = on_period},
};
