/* Prints the median seconds of one call to the C library, on the full and the fast path from 1024 samples of B,
 * and on the compact one from four segments. */
#include "cahr.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SAMPLES = 1024, CALLS = 10000 };

static CahrModel model;
static CahrWorkspace workspace;
static float flux_t[SAMPLES];
static double times_s[CALLS];

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_s(uint32_t flags) {
    const CahrCore core = {8, 52.5e-6f, 3.02e-6f};
    const CahrSegment bridge[] = {{1.8e-6f, 48}, {0.7e-6f, 0}, {1.8e-6f, -48}, {0.7e-6f, 0}};
    CahrCompact compact;
    cahr_compact_of_model(&compact, &model);
    CahrCompactRequest small = {.model = &compact, .temperature_c = 25};
    CahrRequest request = {.model = &model, .workspace = &workspace, .temperature_c = 25, .flags = flags};
    for (int call = 0; call < CALLS; call++) {
        struct timespec start, end;
        CahrResult result;
        clock_gettime(CLOCK_MONOTONIC, &start);
        CahrStatus status = flags == CAHR_COMPACT ? cahr_compact_segments(&small, &core, bridge, 4, &result)
                                                  : cahr_predict_flux(&request, flux_t, SAMPLES, 100e3f, NULL, 0, &result);
        if (status != CAHR_STATUS_OK) exit(1);
        clock_gettime(CLOCK_MONOTONIC, &end);
        times_s[call] = (end.tv_sec - start.tv_sec) + 1e-9 * (end.tv_nsec - start.tv_nsec);
    }
    qsort(times_s, CALLS, sizeof *times_s, ascending);
    return times_s[CALLS / 2];
}

int main(void) {
    if (cahr_model_built_in(&model, "N87") != CAHR_STATUS_OK) return 1;
    for (int sample = 0; sample < SAMPLES; sample++) flux_t[sample] = 0.1f * sinf(2 * M_PI * sample / SAMPLES);
    printf("%g %g %g\n", median_s(0), median_s(CAHR_FAST), median_s(CAHR_COMPACT));
}
