/* Tests the C interface. `api MODEL_FILE` takes a model with a bias section. */

#include "cahr.h"
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static uint8_t file[16384];
static size_t length;
static CahrModel model;
static CahrResult result;
static const CahrCore core = {8, 52.5e-6f, 3e-6f};

/* At an odd address, between guards. */
static struct {
    uint8_t before;
    CahrWorkspace workspace;
    uint8_t after;
} memory;

static const CahrRequest plain = {.model = &model, .workspace = &memory.workspace, .temperature_c = 25};

static bool is_near(float a, float b, float tolerance) { return fabsf(a / b - 1) < tolerance; }

static void loading(void) {
    assert(cahr_predict_sine(&plain, 0.1f, 1e5f, &result) == CAHR_STATUS_NOT_LOADED);
    assert(cahr_model_built_in(&model, "n87") == CAHR_STATUS_OK);
    assert(cahr_model_built_in(&model, "N88") == CAHR_STATUS_UNKNOWN_MATERIAL);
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
    assert(is_near(result.loss_w_per_m3, loss_w_per_m3, 1e-3f) && field[0] != 0 && field[1023] != 0);
    assert(cahr_predict_flux(&plain, flux_t, 1024, 1e5f, field, 100, &result) == CAHR_STATUS_INVALID);
    assert(cahr_estimate_segments(&plain, &core, segments, 2, &result) == CAHR_STATUS_OK);
    assert(is_near(result.loss_w, loss_w, 1e-3f) && is_near(result.peak_flux_t, 0.1f, 1e-5f));
    assert(result.loss_low_w < result.loss_w && result.loss_w < result.loss_high_w);
    assert(cahr_estimate_voltage_samples(&plain, &core, volts, 256, 1e5f, &result) == CAHR_STATUS_OK);
    assert(is_near(result.loss_w, loss_w, 1e-3f));
    assert(cahr_estimate_flux_samples(&plain, &core, flux_t, 1024, 1e5f, &result) == CAHR_STATUS_OK);
    assert(is_near(result.loss_w, loss_w, 1e-3f));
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
    request.flags = 4;
    assert(cahr_predict_sine(&request, 0.1f, 1e5f, &result) == CAHR_STATUS_UNKNOWN_FLAG);

    const CahrSegment lopsided[] = {{5e-6f, 12}, {5e-6f, -8}};
    assert(cahr_estimate_segments(&plain, &core, lopsided, 2, &result) == CAHR_STATUS_IMBALANCE);
    assert(is_near(result.violation.value, 0.4f, 1e-5f));
    assert(cahr_predict_sine(&plain, 0.1f, NAN, &result) == CAHR_STATUS_NOT_FINITE);
    assert(result.violation.quantity == CAHR_QUANTITY_FREQUENCY);
    assert(!strcmp(cahr_status_text(999), "unknown status"));
}

static void bias(void) {
    CahrRequest request = plain;
    assert(cahr_predict_sine(&request, 0.05f, 1e5f, &result) == CAHR_STATUS_OK);
    const float unbiased = result.loss_w_per_m3;
    request.bias_a_per_m = 20;
    assert(cahr_predict_sine(&request, 0.05f, 1e5f, &result) == CAHR_STATUS_OK);
    assert(result.loss_w_per_m3 != unbiased && result.bias_a_per_m == 20);
    assert(cahr_model_built_in(&model, "N87") == CAHR_STATUS_OK);
    assert(cahr_predict_sine(&request, 0.05f, 1e5f, &result) == CAHR_STATUS_NO_BIAS_DATA);
}

int main(int count, char **arguments) {
    FILE *stream = fopen(arguments[count - 1], "rb");
    assert(stream);
    length = fread(file, 1, sizeof file, stream);
    fclose(stream);
    memset(&memory, 0xa5, sizeof memory);

    loading();
    null_pointers();
    every_input_gives_the_same_triangle();
    refusals_have_details();
    bias();
    assert(memory.before == 0xa5 && memory.after == 0xa5);
    puts("the C interface works");
    return 0;
}
