import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.optimize import minimize

import cahr

COIL = {"turns": 10, "area_m2": 50e-6}


def test_a_sweep_is_the_grid_of_single_calls(model):
    peaks, duties, temperatures = [0.05, 0.1], [0.3, 0.4, 0.5], [25, 50, 70, 200]
    grid = model.sweep(cahr.triangle(peaks, duties), 100e3, temperature=temperatures, out_of_range="nan")
    assert grid.axes == {"peak_flux_t": peaks, "duty": duties, "temperature_c": temperatures}
    assert grid.loss_w_per_m3[1, 0, 2] == model(cahr.triangle(0.1, 0.3), 100e3, 70)[0]
    assert_array_equal(np.isnan(grid.loss_w_per_m3).mean(axis=(0, 1)), [0, 0, 0, 1])
    with pytest.raises(ValueError, match="temperature 200 °C: temperature is"):
        model.sweep(cahr.sine(0.1), 100e3, temperature=temperatures)
    with pytest.raises(ValueError, match="one number"):
        model.solve(cahr.sine(0.1), 100e3, temperature=temperatures)


def test_every_drive_of_the_same_triangle_agrees(model, tmp_path):
    seconds = np.arange(5000) * 1e-8
    volts = np.where(np.arange(5000) % 1000 < 500, 20.0, -20.0)
    np.savetxt(tmp_path / "v.csv", np.c_[seconds, volts], delimiter=",", header="time,V(sw)", comments="")
    capture = cahr.read_voltage(tmp_path / "v.csv", "V(sw)", **COIL)
    assert (capture.frequency_hz, capture.peak_flux_t) == pytest.approx((100e3, 0.1), rel=0.01)
    drives = [
        (capture, None),
        (cahr.read_voltage((seconds, volts), **COIL), None),
        (cahr.Segments([(5e-6, 20), (5e-6, -20)], **COIL), None),
        (cahr.Converter("full-bridge", input_v=20, **COIL), 100e3),
        (np.asarray(cahr.triangle(0.1)), 100e3),
    ]
    expected = model(cahr.triangle(0.1), 100e3, 60)[0]
    for drive, frequency in drives:
        found = model.solve(drive, frequency, temperature=60, volume_m3=2e-6)
        assert found.loss_w == pytest.approx(expected * 2e-6, rel=0.02)


def test_a_buck_needs_its_current(model):
    buck = cahr.Converter("buck", input_v=36, output_v=12, **COIL)
    with pytest.raises(ValueError, match="dc_current="):
        model.solve(buck, 100e3, temperature=60)
    current = cahr.Current([0.05, 0.1], turns=10, path_m=0.05, gap_m=0)
    assert_array_equal(model.sweep(buck, 100e3, temperature=60, bias=current, synchronous=True).bias_a_per_m, [10, 20])


def test_cooling_balances_the_loss(model):
    found = model.solve(cahr.sine(0.1), 100e3, temperature=cahr.Cooling(40, 30), volume_m3=2e-6)
    assert found.temperature_c == pytest.approx(40 + 30 * found.loss_w, abs=0.01)


def test_a_ranking_holds_every_material_once(model):
    ranking = cahr.rank(cahr.sine(0.1), 100e3, temperature=60)
    losses = {name: found.loss_w_per_m3 for name, found in ranking.ranked}
    assert list(losses.values()) == sorted(losses.values())
    assert losses["N87"] == model(cahr.sine(0.1), 100e3, 60)[0]
    assert sorted(name for name, _ in ranking.ranked + ranking.refused) == sorted(cahr.MATERIALS)
    too_hot = cahr.rank(cahr.sine(0.1), 100e3, temperature=150, materials=["3C95", model])
    assert [(name, "150 °C" in reason) for name, reason in too_hot.refused] == [("3C95", True), ("N87", True)]


def test_a_converter_means_the_same_as_its_keywords(model):
    forward = cahr.Converter("forward", input_v=24, output_v=4, secondary_turns=5, reset_ratio=2, **COIL)
    keywords = {"converter": "forward", "vin": 24, "duty": 1 / 3, "reset_turns": 5, "turns": 10, "area": "50mm2"}
    point = {"frequency": 100e3, "temperature": 60, "bias": 0}
    assert model.solve(forward, **point).loss_w_per_m3 == model.solve(**keywords, **point).loss_w_per_m3
    with pytest.raises(ValueError, match="reset_ratio= has no effect"):
        model.solve(cahr.Converter("buck", input_v=36, output_v=12, reset_ratio=2, **COIL), **point)
    with pytest.raises(ValueError, match="turns is given twice"):
        model.solve(forward, turns=12, **point)
    with pytest.raises(TypeError, match="tunrs"):
        model.solve(forward, tunrs=12, **point)


def test_materials_cores_and_turns_are_axes(model):
    bridge = cahr.Converter("half-bridge", input_v=400, turns=[40, 45, 50])
    grid = cahr.sweep(bridge, 100e3, temperature=[60, 80], materials=["3C95", model], core=["etd34", "etd39"])
    assert list(grid.axes) == ["material", "core", "turns", "temperature_c"]
    point = model.solve(converter="half-bridge", vin=400, turns=50, core="etd34", frequency="100k", temperature=80)
    assert grid.loss_w[1, 0, 2, 1] == point.loss_w
    assert cahr.cores("etd34")[0]["name"] == grid.axes["core"][0]


def test_an_optimiser_reaches_the_optimum_with_its_default_steps(model):
    bridge = {"converter": "half-bridge", "vin": 400, "frequency": 100e3, "core": "etd34", "ambient": 40}

    def total_w(turns):
        return model.solve(**bridge, turns=turns, smooth=True).loss_w + 3e-4 * turns**2

    every = np.linspace(32, 70, 381)
    least_w = (model.sweep(**bridge, turns=every).loss_w + 3e-4 * every**2).min()
    for method in ["SLSQP", "L-BFGS-B"]:
        found = minimize(lambda x: total_w(x[0]), [65], method=method, bounds=[(32, 70)])
        assert found.fun == pytest.approx(least_w, rel=1e-3)


def test_a_current_has_its_own_bias_and_a_loss_against_time(model, tmp_path):
    steps = np.arange(201)
    amperes = 1 + steps % 2 * np.where(steps < 100, 1, 0.5)
    capture = cahr.read_current((steps * 5e-6, amperes), inductance_h=50e-6, cycles="all", **COIL)
    found = model.solve(capture, temperature=60)
    assert found.bias_a_per_m > 10
    assert model.solve(pickle.loads(pickle.dumps(capture)), temperature=60).loss_w_per_m3 == found.loss_w_per_m3
    losses = model.loss_against_time(capture, temperature=60, plot=tmp_path / "loss.svg")["loss_w_per_m3"]
    assert losses.mean() == pytest.approx(found.loss_w_per_m3, rel=1e-3)
    assert losses[20] > 3 * losses[80]
    assert "against time" in (tmp_path / "loss.svg").read_text(encoding="utf-8")


def test_captures_and_data_sets_pickle(model, rows):
    seconds = np.arange(4000) * 1e-8
    capture = cahr.read_voltage((seconds, 30 * np.sin(2 * np.pi * 1e5 * seconds)), cycles="all", **COIL)
    copy = pickle.loads(pickle.dumps(capture))
    assert model.solve(copy, temperature=60).loss_w_per_m3 == model.solve(capture, temperature=60).loss_w_per_m3
    data = cahr.Dataset(*rows, *model(*rows)) + cahr.Dataset(cahr.triangle([0.05, 0.1], 0.3), 1e5, 25, [3e4, 2e5])
    found, expected = model.evaluate(pickle.loads(pickle.dumps(data))), model.evaluate(data)
    assert_array_equal(found.pop("errors_percent"), expected.pop("errors_percent"))
    assert found == expected


def test_a_script_for_mag_net_hub_may_name_its_team(model):
    theirs = cahr.loss.LossModel(material="N87", team="paderborn")
    assert theirs(cahr.sine(0.1), 100e3, 25)[0] == model(cahr.sine(0.1), 100e3, 25)[0]
