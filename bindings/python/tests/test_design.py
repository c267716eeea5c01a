import numpy as np
import pytest
from numpy.testing import assert_array_equal

import cahr

COIL = {"turns": 10, "area_m2": 50e-6}


def test_a_sweep_is_the_grid_of_single_calls(model):
    peaks, duties, temperatures = [0.05, 0.1], [0.3, 0.4, 0.5], [25, 50, 70, 200]
    grid = model.sweep(cahr.triangle(peaks, duties), 100e3, temperature=temperatures, out_of_range="nan")
    assert grid.axes == {"peak_flux_t": peaks, "duty": duties, "temperature_c": temperatures}
    assert grid.loss_w_per_m3[1, 0, 2] == model(cahr.triangle(0.1, 0.3), 100e3, 70)[0]
    assert_array_equal(np.isnan(grid.loss_w_per_m3).mean(axis=(0, 1)), [0, 0, 0, 1])
    with pytest.raises(ValueError, match="temperature_c = 200: temperature is"):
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


def test_a_buck_needs_its_current(biased_model):
    buck = cahr.Converter("buck", input_v=36, output_v=12, **COIL)
    with pytest.raises(ValueError, match="cahr.Current"):
        biased_model.solve(buck, 100e3, temperature=60)
    current = cahr.Current([0.05, 0.1], turns=10, path_m=0.05, gap_m=0)
    assert_array_equal(biased_model.sweep(buck, 100e3, temperature=60, bias=current).bias_a_per_m, [10, 20])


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
