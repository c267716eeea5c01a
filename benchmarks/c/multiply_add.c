/* Prints the most fused multiply-adds per second that one core does, on its widest vectors. */
#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
enum { LANES = 16 };
#elif defined(__AVX__)
enum { LANES = 8 };
#else
enum { LANES = 4 };
#endif
/* Enough independent sums to hide the latency, and few enough to stay in registers. */
enum { SUMS = 12, STEPS = 10000000 };

typedef float Vector __attribute__((vector_size(4 * LANES)));

int main(void) {
    volatile float unknown = 0.5f;
    double best = 0;
    for (int attempt = 0; attempt < 10; attempt++) {
        Vector sums[SUMS], factor = (Vector){0} + unknown;
        for (int sum = 0; sum < SUMS; sum++) sums[sum] = factor + (float)sum;
        clock_t start = clock();
        for (int step = 0; step < STEPS; step++) {
#pragma GCC unroll 12
            for (int sum = 0; sum < SUMS; sum++) sums[sum] = sums[sum] * factor + factor;
        }
        for (int sum = 1; sum < SUMS; sum++) sums[0] += sums[sum];
        for (int lane = 0; lane < LANES; lane++) unknown = sums[0][lane] / (2 * SUMS);
        double rate = (double)STEPS * SUMS * LANES * CLOCKS_PER_SEC / (clock() - start);
        if (rate > best) best = rate;
    }
    printf("%g\n", best);
}
