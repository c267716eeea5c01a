/* The least start-up code that runs main.c under QEMU. On a board, your vendor's takes its place. */

#include <stdint.h>

extern void _start(void);

static void reset(void) {
    /* Switch the FPU on. */
    *(volatile uint32_t *)0xe000ed88 |= 0xfu << 20;
    __asm__ volatile("dsb; isb");
    _start();
}

__attribute__((section(".vectors"), used)) const struct {
    uint32_t stack_top;
    void (*reset)(void);
} vectors = {0x20008000, reset};
