import numpy as np
import pytest

import cahr

BENCH = {"turns": 10, "area": 40e-6, "path_length": 0.05, "temperature": 25}
SECONDS = np.arange(5300) * 1e-8
# 10 V across 5 kΩ, in 2 cm³.
LOSS_W_PER_M3 = 0.5 * 10**2 / 5e3 / 2e-6


def core(delay=0.0, dc=0.0):
    angle, later = 2e5 * np.pi * SECONDS, 2e5 * np.pi * (SECONDS - delay)
    return SECONDS, 10 * np.cos(angle), dc + 0.05 * np.sin(later) + 10 * np.cos(later) / 5e3


def test_arrays_and_files_give_a_data_set(tmp_path):
    np.savetxt(tmp_path / "a.csv", np.transpose(core(dc=0.1)), delimiter=",", header="t,v,i", comments="")
    seconds, volts, amperes = core()
    found = cahr.measure([core(), (seconds, volts, -amperes), tmp_path / "a.csv"], **BENCH)
    np.testing.assert_allclose(found.loss_w_per_m3, LOSS_W_PER_M3, rtol=2e-3)
    np.testing.assert_allclose(found.bias_a_per_m, [0, 20], rtol=1e-3)
    assert found.flux_t.shape == found.field_a_per_m.shape == (2, 1024)
    assert "reversed polarity" in found.left_out["record 1"]
    found.save(tmp_path / "set")
    assert len(cahr.Dataset.read(tmp_path / "set")) == len(found.dataset()) == 2


def test_a_resistor_corrects_the_delay():
    resistor = SECONDS, np.cos(2e5 * np.pi * SECONDS), np.cos(2e5 * np.pi * (SECONDS - 7e-9)) / 50
    found = cahr.measure([core(delay=7e-9)], delay_from=resistor, **BENCH)
    assert found.found_delay_s == pytest.approx(7e-9, rel=0.01)
    np.testing.assert_allclose(found.loss_w_per_m3, LOSS_W_PER_M3, rtol=2e-3)


def test_faults_raise(tmp_path):
    with pytest.raises(FileNotFoundError):
        cahr.measure(tmp_path / "none.csv", **BENCH)
    with pytest.raises(ValueError, match="three arrays"):
        cahr.measure(core(), **BENCH)
    with pytest.raises(ValueError, match="no record could be measured.*negative loss"):
        cahr.measure([core(delay=1e-7)], **BENCH)


def test_a_table_needs_its_unknown_numbers_named(tmp_path):
    (tmp_path / "t.csv").write_text(
        "material,f (kHz),B (mT),T,Pv (kW/m3),gap\nN87,100,50,25,20,1\nN49,100,50,25,30,1\n"
    )
    with pytest.raises(ValueError, match="`gap` holds numbers"):
        cahr.Dataset.read(tmp_path / "t.csv")
    assert len(cahr.Dataset.read(tmp_path / "t.csv", ignore=["gap"], rows_of="N49")) == 1
