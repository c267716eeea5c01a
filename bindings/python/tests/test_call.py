import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import cahr


def sine(samples, peak=0.1):
    return peak * np.sin(2 * np.pi * np.arange(samples) / samples)


def test_one_waveform_gives_mag_net_hubs_shapes():
    p, h = cahr.loss.LossModel(material="n87")(b_field=sine(1024), frequency=100e3, temperature=25)
    assert (p.shape, p.dtype, h.shape, h.dtype) == ((), "f4", (1, 1024), "f4")
    assert_allclose(100e3 * np.sum(h[0] * np.gradient(sine(1024))), p, rtol=0.1)


@pytest.mark.parametrize("samples", [100, 333, 5000])
@pytest.mark.parametrize("fast", [False, True])
def test_h_has_the_inputs_length_and_phase(model, samples, fast):
    p, h = model(sine(1024), 100e3, 25)
    other_p, other_h = model(sine(samples), 100e3, 25, fast=fast)
    assert_allclose(other_p, p, rtol=0.03)
    assert_allclose(other_h[0], np.interp(np.arange(samples) * 1024 / samples, range(1024), h[0], period=1024), atol=1)


def test_every_kind_of_array_gives_the_same_bits(model, rows):
    b, frequency, temperature = rows
    p, h = model(b, frequency, temperature)
    strided = np.repeat(b, 2, axis=1)[:, ::2]
    for same in [b.tolist(), b.astype("f8"), b.astype(">f4"), np.asfortranarray(b), strided]:
        other_p, other_h = model(same, frequency.tolist(), temperature[:, None])
        assert_array_equal(other_p, p)
        assert_array_equal(other_h, h)
    assert_array_equal([model(*row)[0] for row in zip(*rows, strict=True)], p)


def test_one_waveform_at_many_frequencies(model):
    frequency = np.linspace(60e3, 300e3, 9000)
    p, h = model(sine(64), frequency, 25, fast=True)
    assert (p.shape, h.shape) == ((9000,), (9000, 64))
    assert_array_equal(h[-1:], model(sine(64), 300e3, 25, fast=True)[1])
    assert p[-1] == model(sine(64), 300e3, 25, fast=True)[0] > p[0]


def test_no_rows(model):
    p, h = model(np.empty((0, 128)), [], 25)
    assert (p.shape, h.shape) == ((0,), (0, 128))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((sine(128), 100e3, [25, 25, 150]), "row 2: temperature is 150 °C"),
        ((sine(128), 100e3, 298), "kelvin"),
        ((sine(128), 100, 25), "kHz"),
        ((sine(128, 100), 100e3, 25), "millitesla"),
        ((sine(128) + 0.45, 100e3, 25), "550 mT"),
        (([sine(128), sine(128) * np.nan], 100e3, 25), "row 1: flux density is not a finite number"),
        (([], 100e3, 25), "number of samples"),
        ((np.zeros((2, 2, 128)), 100e3, 25), "b_field has the shape"),
        ((sine(128), [1e5, 2e5], [25, 30, 35]), "temperature has 3 rows"),
        ((cahr.triangle(0.1, [0.5, 1.5]), 100e3, 25), "row 1: duty"),
    ],
)
def test_refusals_name_the_cause(model, arguments, message):
    with pytest.raises(ValueError, match=message):
        model(*arguments)


def test_out_of_range_rows_can_be_nan_or_extrapolated(model):
    temperature = [25, model.valid_range["temperature_c"][1] + 5]
    p, h = cahr.LossModel("N87", out_of_range="nan")(sine(128), 100e3, temperature)
    assert_array_equal(np.isnan(p), [False, True])
    assert_array_equal(np.isnan(h).mean(axis=1), [0, 1])
    found = model.predict(sine(128), 100e3, temperature, out_of_range="extrapolate")
    assert_array_equal(found.extrapolated, [False, True])
    assert np.all((found.loss_low_w_per_m3 < found.loss_w_per_m3) & (found.loss_w_per_m3 < found.loss_high_w_per_m3))
    with pytest.raises(ValueError, match="out_of_range is"):
        model(sine(128), 100e3, 25, out_of_range="ignore")


def test_a_prediction_says_what_it_is_for(model):
    found = model.predict(cahr.triangle(0.125, 0.3), 100e3, 40, field=True)
    assert dataclasses.astuple(found)[3:9] == (0.125, 100e3, 40, 0, False, None)
    assert found.field_a_per_m.shape == np.asarray(cahr.triangle(0.125, 0.3)).shape == (1024,)


def test_bias(model):
    p, _ = model(cahr.sine(0.08), 120e3, 50, bias=[0, 30, -30])
    assert p[0] == model(cahr.sine(0.08), 120e3, 50)[0] < p[1] == p[2]
    offset = model.predict(sine(1024, 0.08) + 0.1, 120e3, 50)
    assert offset.loss_w_per_m3 == pytest.approx(model(sine(1024, 0.08), 120e3, 50, bias=offset.bias_a_per_m)[0], 1e-3)


def test_each_row_has_its_evidence(model):
    found = model.predict(cahr.sine(0.1), 100e3, [50, 120, 200], compact=True, out_of_range="nan")
    assert found.evidence.tolist() == ["measured", "estimated", "refused"]
    assert found.estimated_because.tolist() == [[], ["temperature"], []]
    assert model.predict(cahr.sine(0.1), 100e3, 120).estimated_because == ["temperature"]
    with pytest.raises(ValueError, match="120 °C"):
        model.predict(cahr.sine(0.1), 100e3, 120, measured_only=True)


def test_a_mesh_loses_what_its_elements_do(model):
    b = np.array([sine(128), sine(128, 0), sine(128, 1e-9) + 0.1, sine(128, 0.05) - 0.1])
    volumes, temperatures = [1e-6, 2e-6, 3e-6, 4e-6], [25, 50, 70, 90]
    mesh = model.elements(b, 100e3, temperatures, volumes, compact=True)
    assert_array_equal(mesh.elements.loss_w_per_m3, model.predict(b, 100e3, temperatures, compact=True).loss_w_per_m3)
    assert mesh.loss_low_w < mesh.loss_w == pytest.approx(mesh.elements.loss_w.sum())
    slanted = (b[:, :, None] * [0.6, 0, -0.8]).astype("f4")
    assert model.elements(slanted, 100e3, temperatures, volumes, compact=True).loss_w == pytest.approx(
        mesh.loss_w, 1e-3
    )
    assert np.isnan(model.elements(b * 6, 100e3, 25, 1e-6, out_of_range="nan").loss_w)
    with pytest.raises(ValueError, match="temperature has 2 rows"):
        model.elements(b, 100e3, [25, 50], 1e-6)


def test_names_and_files(model, tmp_path):
    assert len(cahr.MATERIALS) == 36
    with pytest.raises(ValueError, match="3C90.*N87"):
        cahr.LossModel("N99")
    with pytest.raises(FileNotFoundError):
        cahr.LossModel.load(tmp_path / "model")
    model.save(tmp_path / "model")
    assert cahr.LossModel.load(tmp_path / "model")(sine(64), 1e5, 25)[0] == model(sine(64), 1e5, 25)[0]
    (tmp_path / "model").write_text("some other file")
    with pytest.raises(ValueError, match="not a cahr model"):
        cahr.LossModel.load(tmp_path / "model")
