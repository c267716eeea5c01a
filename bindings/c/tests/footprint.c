/* Prints the stack and the instructions of one estimate on an emulated Cortex-M4F. Compile with COMPACT or NETWORK
 * defined, or with neither for the flash that is not the library's. */

#include "cahr.h"
#include <stdio.h>

/* SysTick counts down at 25 MHz, and `qemu -icount shift=0` runs one instruction in a nanosecond. */
#define SYSTICK ((volatile uint32_t *)0xe000e010)
enum { INSTRUCTIONS_PER_TICK = 40, PAINTED_WORDS = 2048 };
static const uint32_t paint = 0xcccccccc;

const CahrCore core = {8, 52.5e-6f, 3.02e-6f};
const CahrSegment bridge[] = {{1.8e-6f, 48}, {0.7e-6f, 0}, {1.8e-6f, -48}, {0.7e-6f, 0}};
/* A minor loop takes the most stack. */
const CahrSegment ringing[] = {{2e-6f, 36}, {3e-6f, -24}, {1e-6f, 8}, {1e-6f, -8}};
CahrResult result;

#if defined COMPACT
static CahrCompact model;
static const CahrCompactRequest request = {.model = &model, .temperature_c = 60, .bias_a_per_m = 20};
#define LOAD() cahr_compact_built_in(&model, "N87")
#define ESTIMATE(period) cahr_compact_segments(&request, &core, period, 4, &result)
#elif defined NETWORK
static CahrModel model;
static CahrWorkspace workspace;
static const CahrRequest request = {&model, &workspace, 60, 20, CAHR_FAST};
#define LOAD() cahr_model_built_in(&model, "N87")
#define ESTIMATE(period) cahr_estimate_segments(&request, &core, period, 4, &result)
#else
#define LOAD() 0
#define ESTIMATE(period) 0
#endif

int main(void) {
    volatile uint32_t *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (int word = 1; word <= PAINTED_WORDS; word++) top[-word] = paint;
    if (LOAD() || ESTIMATE(ringing)) return 1;

    SYSTICK[1] = 0xffffff;
    SYSTICK[0] = 5;
    const uint32_t start = SYSTICK[2];
    if (ESTIMATE(bridge)) return 1;
    const unsigned ticks = (start - SYSTICK[2]) & 0xffffff;

    int words = PAINTED_WORDS;
    while (words > 0 && top[-words] == paint) words--;
    printf("%d %u\n", 4 * words, ticks * INSTRUCTIONS_PER_TICK);
    return 0;
}
