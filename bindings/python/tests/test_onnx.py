import numpy as np
import onnx
import onnxruntime
import pytest
from numpy.testing import assert_allclose

import cahr


def assert_same_answers(model, path, b, frequency, temperature, **bias):
    model.save_onnx(path)
    onnx.checker.check_model(path, full_check=True)
    inputs = {"flux_t": b, "frequency_hz": frequency, "temperature_c": temperature, **bias}
    p, h = onnxruntime.InferenceSession(path).run(None, {name: np.asarray(x, "f4") for name, x in inputs.items()})
    expected_p, expected_h = model(b, frequency, temperature, bias=bias.get("bias_a_per_m", 0), out_of_range="nan")
    valid = np.isfinite(expected_p)
    assert valid.mean() > 0.5
    assert_allclose(np.log(p[valid]), np.log(expected_p[valid]), rtol=0, atol=1e-4)
    assert np.all(abs(h - expected_h).max(axis=1)[valid] < 1e-3 * abs(expected_h).max(axis=1)[valid])


@pytest.mark.parametrize("material", cahr.MATERIALS)
def test_onnx_runtime_agrees_across_the_valid_range(material, rows, tmp_path):
    model, random = cahr.LossModel(material), np.random.default_rng(2)
    b = np.concatenate([rows[0], cahr.sine([0.1] * 8), cahr.triangle(0.1, np.linspace(0.1, 0.9, 8))])
    spans = [model.valid_range[name] for name in ["peak_flux_t", "frequency_hz", "temperature_c"]]
    peak, frequency, temperature = (np.exp(random.uniform(*np.log(span), len(b))) for span in spans)
    b = b * (2 * peak / np.ptp(b, axis=1))[:, None]
    assert_same_answers(model, tmp_path / "model.onnx", b, frequency, temperature)


@pytest.mark.parametrize("bias", [{}, {"bias_a_per_m": [20]}, {"bias_a_per_m": np.linspace(-35, 35, 24)}])
def test_the_bias_is_an_optional_input(biased_model, rows, tmp_path, bias):
    assert_same_answers(biased_model, tmp_path / "model.onnx", *rows, **bias)
