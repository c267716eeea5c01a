/* Estimates core losses with cahr. It is the same program on a PC and on a Cortex-M4F; see docs/firmware.md. */

#include "cahr.h"
#include <stdio.h>

static CahrCompact compact;
static CahrModel model;
static CahrWorkspace workspace;

/* An E 25/13/7 core with eight turns. */
static const CahrCore core = {.turns = 8, .area_m2 = 52.5e-6f, .volume_m3 = 3.02e-6f};

static void report(const char *what, CahrStatus status, const CahrResult *result) {
    const CahrViolation *violation = &result->violation;
    if (status == CAHR_STATUS_OK) {
        printf("%s: %.9g W (%.3g to %.3g) at %.1f mT\n", what, result->loss_w, result->loss_low_w,
               result->loss_high_w, result->peak_flux_t * 1e3);
    } else if (violation->name[0]) {
        printf("%s: %s: %s is %g, valid from %g to %g %s\n", what, cahr_status_text(status), violation->name,
               violation->value, violation->min, violation->max, violation->unit);
    } else {
        printf("%s: %s\n", what, cahr_status_text(status));
    }
}

/* The compact path needs no workspace. On its own, it links neither the network nor its weights. */
static int control_loop(void) {
    CahrThermal thermal;
    CahrResult result;
    if (cahr_compact_built_in(&compact, "N87") || cahr_thermal_start(&thermal, 40, 120, -20, NULL)) return 1;

    /* A buck's inductor at 3 A, through a step of the duty and into bursts. */
    const struct {
        const char *name;
        float on_s, running_share;
    } phases[] = {{"steady", 1.25e-6f, 1}, {"duty step", 2e-6f, 1}, {"bursts", 1.25e-6f, 0.1f}};
    for (int at = 0; at < 3; at++) {
        const CahrSegment period[] = {{phases[at].on_s, 36}, {5e-6f - phases[at].on_s, -12}};
        const CahrCompactRequest request = {
            .model = &compact, .temperature_c = thermal.temperature_c, .current_a = 3, .inductance_h = 20e-6f};
        const CahrStatus status = cahr_compact_burst(&request, &core, period, 2, phases[at].running_share, &result);
        report(phases[at].name, status, &result);
        if (status != CAHR_STATUS_OK || cahr_thermal_update(&thermal, result.loss_w, -20, 60, NULL)) return 1;
    }
    return 0;
}

int main(void) {
    if (control_loop()) return 1;

    /* For your own material, pass the array from `cahr export --format c` to cahr_model_load. */
    CahrStatus status = cahr_model_built_in(&model, "N87");
    if (status != CAHR_STATUS_OK) {
        printf("N87: %s\n", cahr_status_text(status));
        return 1;
    }
    CahrRequest request = {.model = &model, .workspace = &workspace, .temperature_c = 60, .flags = CAHR_FAST};
    CahrResult result;

    /* One period of a full bridge at 200 kHz, as its timers know it. */
    const CahrSegment period[] = {{1.8e-6f, 48}, {0.7e-6f, 0}, {1.8e-6f, -48}, {0.7e-6f, 0}};
    status = cahr_estimate_segments(&request, &core, period, 4, &result);
    report("segments", status, &result);
    if (status != CAHR_STATUS_OK) return 1;

    /* The same period, as an ADC sees it. */
    float volts[100];
    for (int sample = 0; sample < 100; sample++) volts[sample] = sample % 50 >= 36 ? 0 : sample < 50 ? 48 : -48;
    status = cahr_estimate_voltage_samples(&request, &core, volts, 100, 200e3f, &result);
    report("ADC samples", status, &result);
    if (status != CAHR_STATUS_OK) return 1;

    /* A refusal says what is wrong. */
    request.temperature_c = 333.15f;
    status = cahr_estimate_segments(&request, &core, period, 4, &result);
    report("kelvin", status, &result);
    return status == CAHR_STATUS_UNIT_SLIP ? 0 : 1;
}
