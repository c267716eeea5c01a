import numpy as np
import pytest

import cahr


@pytest.fixture(scope="module")
def data(model, rows):
    p, h = model(*rows)
    return cahr.Dataset(*rows, p * 1.25, h)


def test_evaluating_from_arrays(model, data):
    report = model.evaluate(data + data)
    assert (report["rows"], report["out_of_range"], report["field_median_percent"]) == (48, 0, 0)
    assert report["errors_percent"] == pytest.approx(-20, abs=1e-3)
    assert report["p95_percent"] == pytest.approx(np.percentile(abs(report["errors_percent"]), 95))
    assert [found["equation"] for found in cahr.baselines(data)["equations"]] == ["SE", "MSE", "GSE", "iGSE"]


def test_fine_tuning_learns_and_reports(model, data):
    steps = []
    tuned = cahr.train(data, "lot 7", start=model, epochs=600, progress=lambda *report: steps.append(report[:2]))
    assert tuned.material == "lot 7"
    assert steps[-1][0] == steps[-1][1] > steps[0][0]
    assert tuned.evaluate(data)["mean_percent"] < 10


def test_calibrating_moves_the_level_and_reports(model, data):
    calibrated = cahr.calibrate("N87", data, "lot 8")
    assert calibrated.material == "lot 8"
    assert calibrated.report["ratio"] == pytest.approx(1.25, rel=0.02)
    assert calibrated.report["after"]["p95_percent"] < 3 < calibrated.report["before"]["p95_percent"]
    unseen = (cahr.triangle(0.07, 0.3), 150e3, 60)
    assert calibrated(*unseen)[0] == pytest.approx(1.25 * model(*unseen)[0], rel=0.03)


def test_steinmetz_coefficients_give_a_model():
    rows = cahr.steinmetz(2.0, 1.5, 2.6, frequency=(50e3, 300e3), peak=(0.03, 0.2), temperature=100)
    trained = cahr.train(rows, saturation_t={25: 0.5, 100: 0.3}, epochs=20)
    assert trained(cahr.sine(0.1), 100e3, 100)[0] == pytest.approx(2.0 * 100e3**1.5 * 0.1**2.6, rel=0.1)
    with pytest.raises(ValueError, match="satur"):
        trained(cahr.sine(0.35), 100e3, 100)


def test_an_exception_in_progress_ends_the_training(data):
    with pytest.raises(ZeroDivisionError):
        cahr.train(data, recipe="paper", epochs=10**8, progress=lambda *_: 1 / 0)


def test_bad_measurements_are_refused(rows):
    loss = np.ones(24)
    with pytest.raises(ValueError, match="loss has 3 rows"):
        cahr.Dataset(*rows, loss[:3])
    with pytest.raises(ValueError, match="row 0: H is not"):
        cahr.Dataset(*rows, loss, rows[0] * np.nan)
    loss[5] = -1
    with pytest.raises(ValueError, match="row 5: loss is -1"):
        cahr.Dataset(*rows, loss)
