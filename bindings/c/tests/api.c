/* Tests the C interface. Its arguments are N87's model file, and a file of version 1. */

#include "cahr.h"
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static uint8_t file[32768];
static size_t length;
static CahrModel model;
static CahrCompact compact;
static CahrResult result;
static const CahrCore core = {8, 52.5e-6f, 3e-6f};

/* At an odd address, between guards. */
static struct {
    uint8_t before;
    CahrWorkspace workspace;
    uint8_t after;
} memory;

static const CahrRequest plain = {.model = &model, .workspace = &memory.workspace, .temperature_c = 25};

static const CahrCompactRequest alone = {.model = &compact, .temperature_c = 25};
static const CahrSegment square[] = {{5e-6f, 12}, {5e-6f, -12}};

static void read_file(const char *path) {
    FILE *stream = fopen(path, "rb");
    assert(stream);
    length = fread(file, 1, sizeof file, stream);
    fclose(stream);
}

/* Slopes from samples are rounded at the corners, which moves the loss a little. */
static const float SAMPLED = 5e-3f;

static bool is_near(float a, float b, float tolerance) { return fabsf(a / b - 1) < tolerance; }

static void loading(void) {
    assert(cahr_predict_sine(&plain, 0.1f, 1e5f, &result) == CAHR_STATUS_NOT_LOADED);
    assert(cahr_model_built_in(&model, "n87") == CAHR_STATUS_OK);
    assert(cahr_model_built_in(&model, "N99") == CAHR_STATUS_UNKNOWN_MATERIAL);
    assert(cahr_predict_sine(&plain, 0.1f, 1e5f, &result) == CAHR_STATUS_NOT_LOADED);
    assert(cahr_model_load(&model, file + 1, length - 1) == CAHR_STATUS_FOREIGN_FILE);
    assert(cahr_model_load(&model, file, length - 1) == CAHR_STATUS_TRUNCATED_FILE);
    file[1000] ^= 1;
    assert(cahr_model_load(&model, file, length) == CAHR_STATUS_CORRUPT_FILE);
    file[1000] ^= 1;
    assert(cahr_model_load(&model, file, length) == CAHR_STATUS_OK);
}

static void null_pointers(void) {
    CahrRequest no_model = plain, no_workspace = plain;
    no_model.model = NULL;
    no_workspace.workspace = NULL;
    const CahrStatus statuses[] = {
        cahr_model_load(NULL, file, length),
        cahr_model_load(&(CahrModel){0}, NULL, length),
        cahr_model_built_in(&(CahrModel){0}, NULL),
        cahr_model_range(&model, NULL),
        cahr_predict_sine(NULL, 0.1f, 1e5f, &result),
        cahr_predict_sine(&no_model, 0.1f, 1e5f, &result),
        cahr_predict_sine(&no_workspace, 0.1f, 1e5f, &result),
        cahr_predict_sine(&plain, 0.1f, 1e5f, NULL),
        cahr_predict_flux(&plain, NULL, 64, 1e5f, NULL, 0, &result),
        cahr_estimate_segments(&plain, NULL, NULL, 0, &result),
        cahr_estimate_segments(&plain, &core, NULL, 2, &result),
        cahr_compact_built_in(NULL, "N87"),
        cahr_compact_load(&(CahrCompact){0}, NULL, 100),
        cahr_compact_of_model(&(CahrCompact){0}, NULL),
        cahr_compact_segments(NULL, &core, square, 2, &result),
        cahr_compact_segments(&(CahrCompactRequest){0}, &core, square, 2, &result),
        cahr_compact_segments(&alone, &core, square, 2, NULL),
        cahr_thermal_start(NULL, 40, 120, 25, NULL),
        cahr_thermal_update(NULL, 1, 25, 1, NULL),
    };
    for (size_t at = 0; at < sizeof statuses / sizeof *statuses; at++) assert(statuses[at] == CAHR_STATUS_NULL_POINTER);
}

static void every_input_gives_the_same_triangle(void) {
    static float flux_t[1024], volts[256], field[CAHR_FIELD_SAMPLES];
    const float drive_v = 4 * 0.1f * 1e5f * core.turns * core.area_m2;
    const CahrSegment segments[] = {{5e-6f, drive_v}, {5e-6f, -drive_v}};
    for (int at = 0; at < 1024; at++) flux_t[at] = 0.1f - 0.2f * fabsf(at / 512.0f - 1);
    for (int at = 0; at < 256; at++) volts[at] = at < 128 ? drive_v : -drive_v;

    assert(cahr_predict_trapezoid(&plain, 0.1f, 0.5f, 0.5f, 1e5f, &result) == CAHR_STATUS_OK && isnan(result.loss_w));
    const float loss_w_per_m3 = result.loss_w_per_m3, loss_w = loss_w_per_m3 * core.volume_m3;
    assert(cahr_predict_flux(&plain, flux_t, 1024, 1e5f, field, CAHR_FIELD_SAMPLES, &result) == CAHR_STATUS_OK);
    assert(is_near(result.loss_w_per_m3, loss_w_per_m3, SAMPLED) && field[0] != 0 && field[1023] != 0);
    assert(cahr_predict_flux(&plain, flux_t, 1024, 1e5f, field, 100, &result) == CAHR_STATUS_INVALID);
    assert(cahr_estimate_segments(&plain, &core, segments, 2, &result) == CAHR_STATUS_OK);
    assert(is_near(result.loss_w, loss_w, 1e-3f) && is_near(result.peak_flux_t, 0.1f, 1e-5f));
    assert(result.loss_low_w < result.loss_w && result.loss_w < result.loss_high_w);
    assert(cahr_estimate_voltage_samples(&plain, &core, volts, 256, 1e5f, &result) == CAHR_STATUS_OK);
    assert(is_near(result.loss_w, loss_w, SAMPLED));
    assert(cahr_estimate_flux_samples(&plain, &core, flux_t, 1024, 1e5f, &result) == CAHR_STATUS_OK);
    assert(is_near(result.loss_w, loss_w, SAMPLED));
}

static void refusals_have_details(void) {
    CahrRange range;
    CahrRequest request = plain;
    assert(cahr_model_range(&model, &range) == CAHR_STATUS_OK);
    request.temperature_c = range.temperature_c[1] + 5;
    assert(cahr_predict_sine(&request, 0.1f, 1e5f, &result) == CAHR_STATUS_OUT_OF_RANGE && isnan(result.loss_w_per_m3));
    assert(result.violation.quantity == CAHR_QUANTITY_TEMPERATURE && !strcmp(result.violation.name, "temperature"));
    assert(result.violation.value == request.temperature_c && result.violation.max == range.temperature_c[1]);
    request.flags = CAHR_EXTRAPOLATE;
    assert(cahr_predict_sine(&request, 0.1f, 1e5f, &result) == CAHR_STATUS_OK && result.extrapolated);
    request.flags = 1u << 31;
    assert(cahr_predict_sine(&request, 0.1f, 1e5f, &result) == CAHR_STATUS_UNKNOWN_FLAG);

    request.flags = CAHR_EXTRAPOLATE;
    assert(cahr_predict_sine(&request, 0.45f, 1e5f, &result) == CAHR_STATUS_SATURATED);
    assert(result.violation.quantity == CAHR_QUANTITY_TOTAL_FLUX && isnan(result.fit_high_w_per_m3));
    request.flags = CAHR_MEASURED_ONLY;
    request.temperature_c = -20;
    assert(cahr_predict_sine(&request, 0.1f, 1e5f, &result) == CAHR_STATUS_ESTIMATED);
    assert(result.estimated_because == CAHR_BECAUSE_TEMPERATURE && result.violation.value == -20);
    assert(cahr_predict_sine(&plain, 0.1f, NAN, &result) == CAHR_STATUS_NOT_FINITE);
    assert(result.violation.quantity == CAHR_QUANTITY_FREQUENCY);
    assert(!strcmp(cahr_status_text(999), "unknown status"));
}

static void the_compact_path_is_the_same_by_every_way_in(void) {
    assert(cahr_compact_built_in(&compact, "N99") == CAHR_STATUS_UNKNOWN_MATERIAL);
    assert(cahr_compact_segments(&alone, &core, square, 2, &result) == CAHR_STATUS_NOT_LOADED);
    assert(cahr_compact_load(&compact, (const uint32_t[]){1, 2, 3}, 3) == CAHR_STATUS_FOREIGN_FILE);
    assert(cahr_compact_built_in(&compact, "n87") == CAHR_STATUS_OK);
    assert(cahr_compact_segments(&alone, &core, square, 2, &result) == CAHR_STATUS_OK);
    assert(result.evidence == CAHR_EVIDENCE_MEASURED && !result.estimated_because && !result.violation.name[0]);
    assert(result.loss_low_w < result.fit_low_w && result.fit_low_w < result.loss_w);
    assert(result.loss_w < result.fit_high_w && result.fit_high_w < result.loss_high_w);
    assert(result.saturation_margin > 0.5f && result.saturation_margin < 1);
    const CahrResult expected = result;

    const CahrRequest no_workspace = {.model = &model, .temperature_c = 25, .flags = CAHR_COMPACT};
    assert(cahr_estimate_segments(&no_workspace, &core, square, 2, &result) == CAHR_STATUS_OK);
    assert(result.loss_w == expected.loss_w);
    assert(cahr_predict_trapezoid(&no_workspace, expected.peak_flux_t, 0.5f, 0.5f, 1e5f, &result) == CAHR_STATUS_OK);
    assert(is_near(result.fit_high_w_per_m3, expected.fit_high_w_per_m3, 1e-4f));
    assert(cahr_compact_of_model(&compact, &model) == CAHR_STATUS_OK);
    assert(cahr_compact_segments(&alone, &core, square, 2, &result) == CAHR_STATUS_OK);
    assert(result.loss_w == expected.loss_w);
}

static void a_running_converter_is_always_answered(void) {
    const CahrSegment idle[] = {{0, 12}, {1e-5f, 0}}, lopsided[] = {{5e-6f, 12}, {5e-6f, -8}};
    assert(cahr_estimate_segments(&plain, &core, idle, 2, &result) == CAHR_STATUS_OK && result.loss_w == 0);
    assert(cahr_estimate_segments(&plain, &core, square, 2, &result) == CAHR_STATUS_OK);
    const float running_w = result.loss_w;
    assert(cahr_estimate_burst(&plain, &core, square, 2, 0.25f, &result) == CAHR_STATUS_OK);
    assert(is_near(result.loss_w, running_w / 4, 1e-6f) && result.evidence == CAHR_EVIDENCE_ESTIMATED);
    assert(cahr_estimate_segments(&plain, &core, lopsided, 2, &result) == CAHR_STATUS_OK);
    assert(result.loss_w < running_w && result.estimated_because & CAHR_BECAUSE_SHAPE);
    assert(cahr_compact_burst(&alone, &core, square, 2, 25, &result) == CAHR_STATUS_INVALID);
    assert(result.violation.quantity == CAHR_QUANTITY_RUNNING_SHARE);

    CahrCompactRequest request = alone;
    request.temperature_c = -55;
    assert(cahr_compact_segments(&request, &core, square, 2, &result) == CAHR_STATUS_OUT_OF_RANGE);
    request.flags = CAHR_EXTRAPOLATE_TEMPERATURE;
    assert(cahr_compact_segments(&request, &core, square, 2, &result) == CAHR_STATUS_OK && result.extrapolated);
}

static void bias(void) {
    CahrCompactRequest request = alone;
    assert(cahr_compact_segments(&request, &core, square, 2, &result) == CAHR_STATUS_OK);
    const float unbiased_w = result.loss_w;
    request.current_a = 4;
    request.gap_m = 2e-4f;
    assert(cahr_compact_segments(&request, &core, square, 2, &result) == CAHR_STATUS_OK);
    assert(result.loss_w > unbiased_w && result.bias_a_per_m > 10);
    request.inductance_h = 100e-6f;
    assert(cahr_compact_segments(&request, &core, square, 2, &result) == CAHR_STATUS_SATURATED);

    CahrRequest given = plain;
    given.bias_a_per_m = 20;
    assert(cahr_estimate_segments(&given, &core, square, 2, &result) == CAHR_STATUS_OK);
    assert(result.loss_w > unbiased_w && result.bias_a_per_m == 20);
}

static void the_observer_heats_up(void) {
    CahrThermal thermal = {0};
    CahrViolation violation;
    assert(cahr_thermal_update(&thermal, 1, 25, 120, NULL) == CAHR_STATUS_NOT_LOADED);
    assert(cahr_thermal_start(&thermal, 40, -1, 25, &violation) == CAHR_STATUS_INVALID && isnan(thermal.temperature_c));
    assert(violation.quantity == CAHR_QUANTITY_TIME_CONSTANT);
    assert(cahr_thermal_start(&thermal, 40, 120, 25, NULL) == CAHR_STATUS_OK);
    assert(cahr_thermal_update(&thermal, NAN, 25, 120, NULL) == CAHR_STATUS_NOT_FINITE && thermal.temperature_c == 25);
    assert(cahr_thermal_update(&thermal, 1, 25, 120, NULL) == CAHR_STATUS_OK);
    assert(is_near(thermal.temperature_c, 25 + 40 * 0.63212f, 1e-5f));
}

static void a_version_1_file_has_the_network_alone(void) {
    assert(cahr_model_load(&model, file, length) == CAHR_STATUS_OK);
    assert(cahr_estimate_segments(&plain, &core, square, 2, &result) == CAHR_STATUS_OK && result.loss_w > 0);
    assert(isnan(result.saturation_margin));
    assert(cahr_compact_of_model(&compact, &model) == CAHR_STATUS_NEEDS_RETRAINING);
}

int main(int count, char **arguments) {
    assert(count == 3);
    read_file(arguments[1]);
    memset(&memory, 0xa5, sizeof memory);

    loading();
    null_pointers();
    every_input_gives_the_same_triangle();
    refusals_have_details();
    the_compact_path_is_the_same_by_every_way_in();
    a_running_converter_is_always_answered();
    bias();
    the_observer_heats_up();
    read_file(arguments[2]);
    a_version_1_file_has_the_network_alone();
    assert(memory.before == 0xa5 && memory.after == 0xa5);
    puts("the C interface works");
    return 0;
}
