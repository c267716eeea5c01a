from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from numpy.testing import assert_allclose

import cahr

VECTORS = Path(__file__).parents[3] / "tests/vectors"
TIME = np.arange(1024) / 1024


def run(model, folder, b, frequency, temperature, bias=None):
    path = folder / "model.onnx"
    model.save_onnx(path)
    onnx.checker.check_model(path, full_check=True)
    inputs = {"flux_t": b, "frequency_hz": frequency, "temperature_c": temperature, "bias_a_per_m": bias}
    feed = {name: np.asarray(x, "f4") for name, x in inputs.items() if x is not None}
    # Its threads spin while they wait, which makes these small batches slow on a busy machine.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options).run(None, feed)


def assert_same_answers(model, folder, b, frequency, temperature, bias=None):
    b = np.asarray(b, "f4")
    p, h = run(model, folder, b, frequency, temperature, bias)
    expected_p, expected_h = model(b, frequency, temperature, bias=0 if bias is None else bias, out_of_range="nan")
    valid = np.isfinite(expected_p)
    assert valid.mean() > 0.5
    assert_allclose(np.log(p[valid]), np.log(expected_p[valid]), rtol=0, atol=1e-4)
    assert np.all(abs(h - expected_h).max(axis=1)[valid] < 1e-3 * abs(expected_h).max(axis=1)[valid])


def shapes(rows):
    """Noisy and ideal shapes of peak one, among them narrow pulses, two slopes and a staircase."""
    half = TIME[:512] * 2
    volts = [half < 0.05, np.where(half < 0.04, 9.0, 1.0), (half * 6) % 1 < 0.5]
    converters = [np.cumsum(np.concatenate([1.0 * v, -1.0 * v])) for v in volts]
    b = np.concatenate([rows[0], cahr.sine([0.1] * 4), cahr.triangle(0.1, np.linspace(0.05, 0.9, 8)), converters])
    b = b - b.mean(axis=1, keepdims=True)
    return b * (2 / np.ptp(b, axis=1))[:, None]


def assert_same_everywhere(model, folder, rows):
    """Half the rows lie beyond the measurements. A third have a bias, and a third a DC offset."""
    random, b = np.random.default_rng(2), shapes(rows)

    def draw(ranges):
        peak = np.exp(random.uniform(np.log(0.002), np.log(0.2), len(b)))
        frequency = np.exp(random.uniform(*np.log(ranges["frequency_hz"]), len(b)))
        return np.stack([peak, frequency, random.uniform(*ranges["temperature_c"], len(b))])

    row = np.arange(len(b))
    peak, frequency, temperature = np.where(row % 2, draw(model.valid_range), draw(model.measured_range))
    bias = np.where(row % 3 == 1, random.uniform(-25, 25, len(b)), 0)
    offset = np.where(row % 3 == 2, random.choice([-2, 0.07, 1], len(b)), 0)
    assert_same_answers(model, folder, (b + offset[:, None]) * peak[:, None], frequency, temperature, bias)


@pytest.mark.parametrize("material", cahr.MATERIALS)
def test_onnx_runtime_agrees_across_the_valid_range(material, rows, tmp_path):
    assert_same_everywhere(cahr.LossModel(material), tmp_path, rows)


@pytest.mark.parametrize("name", ["synthetic-f32", "synthetic-f16"])
def test_it_agrees_with_gaps_a_calibration_and_a_wide_leeway(name, rows, tmp_path):
    assert_same_everywhere(cahr.LossModel.load(VECTORS / f"{name}.cahr"), tmp_path, rows)


@pytest.mark.parametrize("bias", [None, [20], np.linspace(-35, 35, 24)])
@pytest.mark.parametrize("version", [1, 2])
def test_the_bias_is_an_optional_input_in_both_versions(version, rows, tmp_path, bias):
    model = cahr.LossModel.load(VECTORS / f"version-{version}.cahr")
    assert_same_answers(model, tmp_path, *rows, bias)


def test_minor_loops_give_nan_from_one_per_cent_of_travel(model, tmp_path):
    # Slopes are taken across four samples, which cuts the corners, so the edge lies a little above 1 %.
    travel = np.array([0, 0.004, 0.008, 0.016, 0.02, 0.1, 0.5])
    corners = [0, 0.1875, 0.3125, 0.5, 1]
    b = np.array([0.1 * np.interp(TIME, corners, [-1, notch, -notch, 1, -1]) for notch in travel], "f4")
    p, h = run(model, tmp_path, b, [1e5] * len(b), [25] * len(b))
    whole = travel < 0.01
    assert np.isnan(p[~whole]).all() and np.isnan(h[~whole]).all()
    assert_same_answers(model, tmp_path, b[whole], [1e5] * 3, [25] * 3)


def test_no_flux_is_no_loss_and_a_spoiled_row_spoils_no_other(model, tmp_path):
    b = np.array(cahr.sine([0.1] * 8), "f4")
    frequency, temperature, bias = np.full(8, 1e5), np.full(8, 25.0), np.zeros(8)
    b[1], b[2], b[3, 5], b[4, 700] = 0, 0.1, np.nan, np.inf
    frequency[5] = temperature[6] = bias[7] = np.nan
    p, h = run(model, tmp_path, b, frequency, temperature, bias)
    assert p[0] == pytest.approx(model(b[0], 1e5, 25)[0], rel=1e-4)
    assert not p[1:3].any() and not h[1:3].any()
    assert np.isnan(p[3:]).all() and np.isnan(h[3:]).all()


def test_saturation_gives_nan(model, tmp_path):
    b = np.array(cahr.sine([0.3, 0.45, 0.3, 0.3, 0.45]), "f4") + np.array([0, 0, 0.15, 0, 0], "f4")[:, None]
    frequency, temperature, bias = [1e5] * 5, [100, 100, 100, 100, 25], [0, 0, 0, 50, 0]
    p, _ = run(model, tmp_path, b, frequency, temperature, bias)
    expected, _ = model(b, frequency, temperature, bias=bias, out_of_range="nan")
    assert np.isnan(p).tolist() == [False, True, True, True, False]
    assert_allclose(p, expected, rtol=1e-4)
