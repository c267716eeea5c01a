import pytest

import cahr


def test_source_is_written_under_its_symbol(model, tmp_path):
    model.save_c99(tmp_path / "n87.h")
    model.save_spice(tmp_path / "n87.lib", symbol="mine")
    assert "float cahr_n87_loss_w_per_m3(" in (tmp_path / "n87.h").read_text()
    with pytest.raises(ValueError, match="symbol"):
        model.save_spice(tmp_path / "n87.lib", symbol="a b")
    assert ".subckt mine a b p" in (tmp_path / "n87.lib").read_text()
    with pytest.raises(OSError, match="missing"):
        model.save_c99(tmp_path / "missing" / "n87.h")


def test_the_steinmetz_fit_is_within_its_stated_error(model):
    fit = model.fit_steinmetz(frequency=(80e3, 200e3), peak=[0.05, 0.15], temperature=(60, 100))
    loss = fit.k * 130e3**fit.alpha * 0.09**fit.beta * (fit.ct0 - fit.ct1 * 70 + fit.ct2 * 70**2)
    expected = model.predict(cahr.sine(0.09), 130e3, 70).loss_w_per_m3
    assert loss == pytest.approx(expected, rel=fit.errors["max_percent"] / 100)
    assert fit.frequency_hz == (80e3, 200e3)
    assert model.fit_steinmetz(temperature=80).temperature_c == (80, 80)


@pytest.mark.parametrize("frequency", [(80, 200), (1e5, 2e5, 3e5), float("nan")])
def test_a_wrong_range_is_refused(model, frequency):
    with pytest.raises(ValueError, match="range"):
        model.fit_steinmetz(frequency=frequency)
